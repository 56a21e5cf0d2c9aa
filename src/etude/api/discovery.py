"""`discover`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from etude.agents.file import as_skills
from etude.api import arguments, growth
from etude.api.arguments import Preset, Targets
from etude.api.reopening import checked, later_phases
from etude.api.run import Run
from etude.core.arrays import write_atomically
from etude.core.checks import optional_whole, whole
from etude.core.config import Config
from etude.core.priors import MAX_SKILLS
from etude.core.settings import Engine, IncrementalMethod, Method
from etude.core.targeted import Targeted
from etude.core.trainer import Row, Trainer
from etude.measures.evaluation import episode_count, measure
from etude.measures.portrait import portray
from etude.methods import table
from etude.report import summary
from etude.report.display import Display
from etude.runs.folder import RunFolder
from etude.runs.tensorboard import checked_tensorboard
from etude.skills.base import MAX_HORIZON, Skills
from etude.skills.separate import SeparateSkills
from etude.tabular.objective import TabularObjective
from etude.worlds.naming import Names
from etude.worlds.probe import probe
from etude.worlds.source import EnvLike, Kwargs, Source, find_phases
from etude.worlds.spaces import Bounds, describe_actions
from etude.worlds.world import COPIES, World, processes_for, tabular_copies


def discover(
    env: EnvLike | Sequence[EnvLike],
    method: str | Method,
    *,
    preset: Preset = "default",
    observe: Names | None = None,
    features: Names | None = None,
    coverage: Names | None = None,
    targets: Targets | None = None,
    env_kwargs: Kwargs | Sequence[Kwargs] | None = None,
    extend: Skills | str | os.PathLike[str] | None = None,
    skills: int | None = None,
    steps: int | None = None,
    seed: int = 0,
    horizon: int | None = None,
    action_bounds: Bounds | None = None,
    engine: Engine | None = None,
    out: str | os.PathLike[str] | None = None,
    tensorboard: bool = False,
    progress: bool | Display = True,
    callback: Callable[[Row], object] | None = None,
) -> Skills:
    """Learn skills in `env` without its reward.

    Args:
        env: A Gymnasium id, "file.py:Name", "module:Name", a factory, or one instance. A list of
            them is a changing world, whose phases share the budget evenly.
        method: A name such as "metra", an object such as `etude.METRA(dimensions=3)`, or
            "file.py:Name" for a method of your own.
        preset: "paper" learns as the method's paper does, which is far slower.
        observe: The variables that a skill sees. Default: the observation.
        features: The variables that tell skills apart. Default: `coverage`, else info's
            `x_position` and `y_position`, else the observation's variables. For "continual" and
            "disk": the step-to-step change of `coverage`.
        coverage: The variables whose coverage is measured. Default: `features`.
        targets: Under focus, the features that get skills, as names or {name: how many}.
            Default: the environment's own, or every feature that the agent can change.
        env_kwargs: Arguments for an id, a class or a factory; or a list with each phase's.
        extend: For "continual" and "disk": a skill set, file or run folder to add skills to.
        skills: How many discrete skills to learn. Without it, METRA and LSD learn continuous ones.
            For "continual" and "disk": how many to try in each phase; 3 by default.
        steps: The budget in environment steps, over all copies and phases. Default: the
            method's own.
        seed: The same seed gives the same skills.
        horizon: Episodes are cut after this many steps.
        action_bounds: (low, high) for continuous actions whose space is unbounded or too wide.
        engine: "tabular" or "neural". Default: tabular where the method and the states allow.
        out: A new run folder. Without it nothing is written.
        tensorboard: Also write the log for TensorBoard, in the run folder.
        progress: False prints nothing.
        callback: Called with each new row of the log.
    """
    method, folder = arguments.resolve_method(method, engine, preset), RunFolder.unused(out)
    extended = None if extend is None else growth.extendable(method, as_skills(extend))
    tensorboard = checked_tensorboard(tensorboard, out)
    first, *later = find_phases(env, env_kwargs)
    with opened(
        first,
        method,
        later=later,
        extended=extended,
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
        config = config.model_copy(update={"tensorboard": tensorboard})
        run = Discovery(method, config, world, Display.of(progress), extended, callback)
        if folder is None:
            return run.complete(None)
        with folder.create(config, extended.save if extended else None):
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
    later: Sequence[Source] = (),
    extended: Skills | None = None,
    is_trial: bool = False,
) -> Iterator[tuple[Config, World]]:
    """Check the arguments against the environment, and fill in the defaults.

    A trial opens only one copy.
    """
    wanted = arguments.wanted_targets(method, targets)
    is_incremental, phases = isinstance(method.base, IncrementalMethod), 1 + len(later)
    skills = optional_whole("skills", skills, 1 if is_incremental else 2, MAX_SKILLS)
    engine = growth.engine_for(method, engine, phases)
    steps = optional_whole("steps", steps, 1)
    horizon = optional_whole("horizon", horizon, 1, MAX_HORIZON)
    seed = whole("seed", seed, 0)
    with source.closing(source.make()) as first:
        if extended:
            actions, roles = extended.header.actions, extended.header.roles
            seen = checked(first, roles.layout(), actions)
            given = {"observe": observe, "features": features, "coverage": coverage}
            growth.require_same(extended, seen.catalogue, given, action_bounds)
        else:
            actions = describe_actions(first.action_space, action_bounds)
            seen = probe(first, actions)
            roles = seen.catalogue.roles(observe, features, coverage, list(wanted))
        resolved = None
        counts: dict[str, int | None] = {}
        if isinstance(method, Targeted):
            features_there = {variable.name for variable in roles.features}
            wanted = wanted or dict.fromkeys(n for n in seen.targets if n in features_there)
            resolved = arguments.resolve_targets(wanted, skills, seen.catalogue, roles)
            counts = resolved or dict.fromkeys(features_there)
        skills, parts = growth.attempts(method, skills, counts, phases, extended)
        state = roles.state().variables
        engine = arguments.choose_engine(
            f"{method.name!r}{' on tables' * (len(method.engines) > 1)}",
            (engine,) if engine else method.engines,
            state,
            seen.catalogue,
            actions.dimensions,
            remedy="Use 'metra', 'lsd' or 'diayn'",
            prefers_tables=method.prefers_tables,
        )
        steps = steps or parts * arguments.default_steps(
            method, engine, lambda: seen.catalogue.combinations(state) * actions.choices
        )
        seen.check(roles.layout())
        processes = processes_for(seen.step_seconds, steps, learner=engine == "neural")
        copies = tabular_copies(source, first, steps) if engine == "tabular" else COPIES
        copies = min(1 if is_trial else copies, growth.most_copies(method, steps, parts))
        sources = [source, *later]
        with (
            later_phases(later, roles.layout(), actions) as others,
            World(source, first, roles.layout(), actions, copies, processes, later=others) as world,
        ):
            config = Config(
                env=", ".join(dict.fromkeys(each.name for each in sources)),
                reference=sources[-1].reference,
                earlier=tuple(each.reference for each in sources[:-1]),
                extends=extended is not None,
                feature_steps=(
                    extended.header.feature_steps
                    if extended
                    else is_incremental and (features is None or bool(counts))
                ),
                method=method.name,
                method_reference=table.reference(method),
                settings=method.model_dump(mode="json"),
                engine=engine,
                roles=roles,
                actions=actions,
                targets=resolved,
                skills=skills,
                steps=steps - steps % world.copies,
                seed=seed,
                horizon=horizon or arguments.default_horizon(method, engine, seen.time_limit),
                copies=world.copies,
            )
            yield config, world


class Discovery(Run[Skills]):
    _config: Config

    def __init__(
        self,
        method: Method,
        config: Config,
        world: World,
        display: Display,
        extended: Skills | None,
        callback: Callable[[Row], object] | None,
    ) -> None:
        super().__init__(_trainer(method, config, world, extended), config, world, display)
        self._callback = callback

    def _after_round(self, row: Row) -> None:
        if "kept" in row:
            self._display.note(summary.decision(row))
        if self._callback:
            self._callback(dict(row))

    def _name(self, result: Skills) -> str:
        return str(result.header.prior)

    def _describe(self, result: Skills, folder: RunFolder) -> None:
        from etude.report.picture import draw  # Matplotlib takes a second to import

        config, episodes = self._config, episode_count(result.header, None)
        self._world.enter(config.phases - 1)
        evaluation = measure(result, self._world, episodes, config.horizon, config.seed)
        folder.write_evaluation(evaluation.to_dict())
        write_atomically(folder.portrait_file, portray(evaluation).model_dump_json().encode())
        draw(evaluation, folder.picture_of(config))
        for part in ("", summary.results(evaluation), "", summary.next_steps(folder, config)):
            self._display.result(part)


def _trainer(
    method: Method, config: Config, world: World, extended: Skills | None
) -> Trainer[Skills]:
    """Each engine is imported only when used: JAX and Numba take seconds."""
    objective, wrapper = method.base, method if isinstance(method, Targeted) else None
    if isinstance(objective, IncrementalMethod):
        from etude.neural.incremental.focused import FocusedIncrementalTrainer
        from etude.neural.incremental.objective import Incremental
        from etude.neural.incremental.trainer import IncrementalTrainer

        assert isinstance(objective, Incremental) and isinstance(extended, SeparateSkills | None)
        if wrapper:
            return FocusedIncrementalTrainer(wrapper, objective, config, world, extended)
        return IncrementalTrainer(objective, config, world, extended)
    if config.engine == "neural":
        from etude.neural.focused import FocusedTrainer
        from etude.neural.joint import JointTrainer
        from etude.neural.objective import Objective
        from etude.neural.separate import SeparateTrainer

        assert isinstance(objective, Objective)
        if wrapper:
            return FocusedTrainer(wrapper, objective, config, world)
        is_shared = objective.networks == "shared"
        return (JointTrainer if is_shared else SeparateTrainer)(objective, config, world)
    from etude.tabular.q_trainer import QSkillTrainer
    from etude.tabular.trainer import TabularTrainer

    assert isinstance(objective, TabularObjective)
    trainer = QSkillTrainer if objective.q_learning else TabularTrainer
    return trainer(objective, wrapper, config, world)
