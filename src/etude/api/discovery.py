"""`discover`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from etude.api import arguments
from etude.api.arguments import Preset, Targets
from etude.api.run import Run
from etude.core.checks import optional_whole, whole
from etude.core.config import Config
from etude.core.priors import MAX_SKILLS
from etude.core.settings import Engine, Method
from etude.core.trainer import Trainer
from etude.measures.evaluation import episode_count, measure
from etude.report import summary
from etude.report.display import Display
from etude.runs.folder import RunFolder
from etude.skills.base import MAX_HORIZON, Skills
from etude.tabular.objective import TabularObjective, Targeted
from etude.worlds.naming import Names
from etude.worlds.probe import probe
from etude.worlds.source import EnvLike, Source, find
from etude.worlds.spaces import Bounds, describe_actions
from etude.worlds.world import COPIES, World, processes_for, tabular_copies


def discover(
    env: EnvLike,
    method: str | Method,
    *,
    preset: Preset = "default",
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
        preset: "paper" learns as the method's paper does, which is far slower.
        observe: The variables that a skill sees. Default: the observation.
        features: The variables that tell skills apart. Default: `coverage`, else info's
            `x_position` and `y_position`, else the observation's variables.
        coverage: The variables whose coverage is measured. Default: `features`.
        targets: Under focus, the features that get skills, as names or {name: how many}.
            Default: the environment's own, or every feature that the agent can change.
        env_kwargs: Arguments for an id, a class or a factory.
        skills: How many discrete skills to learn. Without it, METRA and LSD learn continuous ones.
        steps: The budget in environment steps, over all copies. Default: the method's own.
        seed: The same seed gives the same skills.
        horizon: Episodes are cut after this many steps.
        action_bounds: (low, high) for continuous actions whose space is unbounded or too wide.
        engine: "tabular" or "neural". Default: tabular where the method and the states allow.
        out: A new run folder. Without it nothing is written.
        progress: False prints nothing.
    """
    method, folder = arguments.resolve_method(method, engine, preset), RunFolder.unused(out)
    with opened(
        find(env, env_kwargs),
        method,
        observe=observe,
        features=features,
        coverage=coverage,
        targets=targets,
        skills=skills,
        steps=steps,
        seed=seed,
        horizon=horizon,
        action_bounds=action_bounds,
        engine=engine,
    ) as (config, world):
        run = Discovery(method, config, world, Display.of(progress))
        if folder is None:
            return run.complete(None)
        with folder.create(config):
            return run.complete(folder)


@contextmanager
def opened(
    source: Source,
    method: Method,
    *,
    observe: Names | None,
    features: Names | None,
    coverage: Names | None,
    targets: Targets | None,
    skills: int | None,
    steps: int | None,
    horizon: int | None,
    action_bounds: Bounds | None,
    seed: int = 0,
    engine: Engine | None = None,
    is_trial: bool = False,
) -> Iterator[tuple[Config, World]]:
    """Check the arguments against the environment, and fill in the defaults.

    A trial opens only one copy.
    """
    wanted = arguments.wanted_targets(method, targets)
    skills = optional_whole("skills", skills, 2, MAX_SKILLS)
    steps = optional_whole("steps", steps, 1)
    horizon = optional_whole("horizon", horizon, 1, MAX_HORIZON)
    seed = whole("seed", seed, 0)
    with source.closing(source.make()) as first:
        actions = describe_actions(first.action_space, action_bounds)
        seen = probe(first, actions)
        roles = seen.catalogue.roles(observe, features, coverage, list(wanted))
        resolved = None
        if isinstance(method, Targeted):
            features_there = {variable.name for variable in roles.features}
            wanted = wanted or dict.fromkeys(n for n in seen.targets if n in features_there)
            resolved = arguments.resolve_targets(wanted, skills, seen.catalogue, roles)
        state = roles.state().variables
        engine = arguments.choose_engine(
            f"{method.name!r}{' on tables' * (len(method.engines) > 1)}",
            (engine,) if engine else method.engines,
            state,
            seen.catalogue,
            actions.dimensions,
            remedy="Use 'metra', 'lsd' or 'diayn'",
        )
        steps = steps or arguments.default_steps(
            method, engine, lambda: seen.catalogue.combinations(state) * actions.choices
        )
        seen.check(roles.layout())
        processes = processes_for(seen.step_seconds, steps, learner=engine == "neural")
        copies = tabular_copies(source, first, steps) if engine == "tabular" else COPIES
        copies = 1 if is_trial else min(copies, steps)
        with World(source, first, roles.layout(), actions, copies, processes) as world:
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
            yield config, world


class Discovery(Run[Skills]):
    def __init__(self, method: Method, config: Config, world: World, display: Display) -> None:
        super().__init__(_trainer(method, config, world), config, world, display)

    def _name(self, result: Skills) -> str:
        return str(result.header.prior)

    def _describe(self, result: Skills, folder: RunFolder) -> None:
        from etude.report.picture import draw  # Matplotlib takes a second to import

        config, episodes = self._config, episode_count(result.header, None)
        evaluation = measure(result, self._world, episodes, config.horizon, config.seed)
        folder.write_evaluation(evaluation.to_dict())
        draw(evaluation, folder.picture_of(config))
        for part in ("", summary.results(evaluation), "", summary.next_steps(folder, config)):
            self._display.result(part)


def _trainer(method: Method, config: Config, world: World) -> Trainer[Skills]:
    """Each engine is imported only when used: JAX and Numba take seconds."""
    objective = method.base
    if config.engine == "neural":
        from etude.neural.joint import JointTrainer
        from etude.neural.objective import Objective

        assert isinstance(objective, Objective)
        return JointTrainer(objective, config, world)
    from etude.tabular.q_trainer import QSkillTrainer
    from etude.tabular.trainer import TabularTrainer

    assert isinstance(objective, TabularObjective)
    trainer = QSkillTrainer if objective.q_learning else TabularTrainer
    return trainer(objective, method if isinstance(method, Targeted) else None, config, world)
