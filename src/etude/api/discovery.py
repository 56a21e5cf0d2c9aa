"""`discover` and `resume`."""

import os
from collections.abc import Mapping
from typing import Any

from etude.api import arguments
from etude.api.arguments import Targets
from etude.api.reopening import reopened, source_of
from etude.api.run import Run
from etude.core.checks import optional_whole, whole
from etude.core.config import Config
from etude.core.errors import EnvError
from etude.core.priors import MAX_SKILLS
from etude.core.settings import Engine, Method
from etude.methods import table
from etude.methods.focus import Focus
from etude.report.display import Display
from etude.runs.folder import RunFolder
from etude.skills.base import MAX_HORIZON, Skills
from etude.skills.file import load
from etude.worlds.naming import Names
from etude.worlds.probe import probe
from etude.worlds.source import EnvLike, find
from etude.worlds.spaces import Bounds, describe_actions
from etude.worlds.world import COPIES, World, processes_for


def discover(
    env: EnvLike,
    method: str | Method,
    *,
    observe: Names | None = None,
    features: Names | None = None,
    coverage: Names | None = None,
    targets: Targets | None = None,
    env_kwargs: Mapping[str, Any] | None = None,
    skills: int | None = None,
    steps: int | None = None,
    seed: int = 0,
    horizon: int | None = None,
    action_bounds: Bounds | None = None,
    engine: Engine | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool | Display = True,
) -> Skills:
    """Learn skills in `env` without its reward.

    Args:
        env: A Gymnasium id, "file.py:Name", "module:Name", a factory, or one instance.
        method: A name such as "metra", or an object such as `etude.METRA(dimensions=3)`.
        observe: The variables that a skill sees. Default: the observation.
        features: The variables that tell skills apart. Default: `coverage`, else info's
            `x_position` and `y_position`, else the observation's variables.
        coverage: The variables whose coverage is measured. Default: `features`.
        targets: Under focus, the features that get skills, as names or {name: how many}.
            Default: every feature that the agent can change.
        env_kwargs: Arguments for an id, a class or a factory.
        skills: How many discrete skills to learn. Without it, METRA and LSD learn continuous ones.
        steps: The budget in environment steps, over all copies. Default: the method's own.
        seed: The same seed gives the same skills.
        horizon: Episodes are cut after this many steps.
        action_bounds: (low, high) for continuous actions whose space is unbounded or too wide.
        engine: "tabular" or "neural". Default: the method's own.
        out: A new run folder. Without it nothing is written.
        progress: False prints nothing.
    """
    method = arguments.resolve_method(method, engine)
    engine = method.base.engine
    wanted = arguments.wanted_targets(method, targets)
    skills = optional_whole("skills", skills, 2, MAX_SKILLS)
    steps = optional_whole("steps", steps, 1) or method.base.default_steps
    horizon = optional_whole("horizon", horizon, 1, MAX_HORIZON)
    seed = whole("seed", seed, 0)
    folder = None if out is None else RunFolder(out)
    if folder:
        folder.require_unused()

    source = find(env, env_kwargs)
    with source.closing(source.make()) as first:
        actions = describe_actions(first.action_space, action_bounds)
        seen = probe(first, actions)
        roles = seen.catalogue.roles(observe, features, coverage, list(wanted))
        resolved = None
        if isinstance(method, Focus):
            resolved = arguments.resolve_targets(wanted, skills, seen.catalogue, roles)
        if engine == "tabular":
            arguments.require_tabular(method, roles, seen.catalogue, actions.dimensions)
        seen.check(roles.layout())
        processes = processes_for(seen.step_seconds, steps, learner=engine == "neural")
        with World(source, first, roles.layout(), actions, min(COPIES, steps), processes) as world:
            config = Config(
                env=source.name,
                reference=source.reference,
                method=method.name,
                settings=method.model_dump(mode="json"),
                engine=engine,
                roles=roles,
                actions=actions,
                targets=resolved,
                skills=skills,
                steps=steps - steps % world.copies,
                seed=seed,
                horizon=horizon or arguments.default_horizon(engine, seen.time_limit),
                copies=world.copies,
            )
            run = Run(method, config, world, _display(progress), folder)
            if folder is None:
                return run.complete()
            with folder.create(config):
                return run.complete()


def resume(
    out: str | os.PathLike[str], env: EnvLike | None = None, *, progress: bool | Display = True
) -> Skills:
    """Finish the run in the folder `out`, with the same result as if it had never stopped.

    `env` is needed only if the run was given a lambda, an instance, or something defined in the
    main script, since those cannot be found again.
    """
    folder, display = RunFolder(out), _display(progress)
    config = folder.read_config()
    if folder.is_finished:
        display.result(f"The run in {folder.path} is already finished.")
        return load(folder.path)
    with folder.locked():
        method = table.build(config.method, config.settings)
        source, layout = source_of(config, env), config.roles.layout()
        learner = config.engine == "neural"
        with reopened(
            source, layout, config.actions, config.copies, config.steps, learner=learner
        ) as world:
            if world.copies != config.copies:
                raise EnvError(
                    f"The run steps {config.copies} copies. Pass a factory, not one instance."
                )
            return Run(method, config, world, display, folder).complete()


def _display(progress: bool | Display) -> Display:
    return progress if isinstance(progress, Display) else Display(quiet=not progress)
