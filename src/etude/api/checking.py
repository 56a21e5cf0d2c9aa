"""`check`."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from etude.api.discovery import opened
from etude.core.config import Config
from etude.core.errors import EtudeError
from etude.core.variables import Layout, Variable
from etude.measures.checkup import Checkup, examine
from etude.methods import table
from etude.report import checkup as words
from etude.report.display import Display
from etude.worlds.probe import probe
from etude.worlds.rounds import DEFAULT_HORIZON
from etude.worlds.source import EnvLike, Source, find
from etude.worlds.spaces import Bounds, describe_actions
from etude.worlds.world import World

_LONGEST, _EPISODE_SECONDS = 1000, 0.7
# On the machine of docs/results.md, as seconds: to start, for each step besides the environment's
# own, and the least that a step takes because the learner must keep up.
_COSTS = {"tabular": (4.0, 0.0, 0.0), "neural": (12.0, 2e-5, 1.6e-4)}


@dataclass(frozen=True)
class Check:
    seen: Checkup
    time_limit: int | None
    unusable: list[str]  # why each such member of the observation is
    command: str  # a first `discover`
    seconds: float  # that it should take

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def check(
    env: EnvLike,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    action_bounds: Bounds | None = None,
    progress: bool | Display = True,
) -> Check:
    """Take random actions in one copy of `env` for about two seconds, and suggest a first run.

    Args:
        env: A Gymnasium id, "file.py:Name", "module:Name", a factory, or one instance.
        env_kwargs: Arguments for an id, a class or a factory.
        action_bounds: (low, high) for continuous actions whose space is unbounded or too wide.
        progress: False prints nothing.
    """
    source = find(env, env_kwargs)
    with source.closing(source.make()) as first:
        actions = describe_actions(first.action_space, action_bounds)
        probed = probe(first, actions)
        usable, unusable = probed.catalogue.sorted_members()
        layout = Layout((usable or probed.catalogue.observation()) + probed.catalogue.info())
        affordable = int(_EPISODE_SECONDS / max(probed.step_seconds, 1e-6))
        horizon = max(min(probed.time_limit or DEFAULT_HORIZON, _LONGEST, affordable), 10)
        with World(source, first, layout, actions, copies=1) as world:
            seen = examine(world, horizon)
    options = {"observe": [v.name for v in usable] if unusable else None, "features": None}
    config = _first_that_fits(source, options, action_bounds)
    if features := _controlled(config.roles.features, seen):
        config = _first_that_fits(
            source, options := options | {"features": features}, action_bounds
        )
    start, overhead, least = _COSTS[config.engine]
    result = Check(
        seen=seen,
        time_limit=probed.time_limit,
        unusable=unusable,
        command=_command(env, config.method, env_kwargs, options, action_bounds),
        seconds=start + config.steps * max(probed.step_seconds + overhead, least),
    )
    shown = words.findings(source.name, seen, probed.time_limit, unusable)
    Display.of(progress).result(words.with_suggestion(shown, result.command, result.seconds))
    return result


def _first_that_fits(source: Source, options: Mapping[str, Any], bounds: Bounds | None) -> Config:
    def config_of(name: str) -> Config:
        unset: dict[str, Any] = dict.fromkeys(("coverage", "targets", "skills", "steps", "horizon"))
        trial = opened(
            source, table.build(name), **options, **unset, action_bounds=bounds, is_trial=True
        )
        with trial as (config, _):
            return config

    try:
        config = config_of("vic")
        if config.engine == "tabular":
            return config_of("focused-vic") if len(config.roles.features) > 1 else config
    except EtudeError:
        pass  # if the cause is not the method, METRA meets it too
    return config_of("metra")


def _controlled(features: Sequence[Variable], seen: Checkup) -> list[str] | None:
    """The default features less noise, clocks and goals; None if that leaves all, or nothing.

    Constants stay, since random actions may simply not have got to them.
    """
    noise = {n.name for n in seen.numbers if n.is_affected is False and not n.is_constant}
    names = []
    for variable in features:
        rest = [label for label in variable.labels if label not in noise]
        names += [variable.name] if len(rest) == variable.size else rest
    return names if names and names != [variable.name for variable in features] else None


def _command(
    env: EnvLike,
    method: str,
    env_kwargs: Mapping[str, Any] | None,
    options: Mapping[str, list[str] | None],
    bounds: Bounds | None,
) -> str:
    kwargs = [f"{name}={value!r}" for name, value in (env_kwargs or {}).items()]
    flags = {**options, "env-kwargs": kwargs, "action-bounds": [str(end) for end in bounds or ()]}
    command = [
        "etude",
        "discover",
        env if isinstance(env, str) else "file.py:Name",
        "--method",
        method,
    ]
    return shlex.join(command + [w for name, ws in flags.items() if ws for w in (f"--{name}", *ws)])
