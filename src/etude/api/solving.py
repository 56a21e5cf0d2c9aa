"""`solve`."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from etude.agents.agent import Agent
from etude.agents.file import as_skills
from etude.agents.options import Options
from etude.api import arguments
from etude.api.run import Run
from etude.core.checks import optional_whole, whole
from etude.core.config import TaskConfig
from etude.core.errors import SettingError
from etude.core.settings import Engine, Settings
from etude.core.trainer import Row, Trainer
from etude.measures.returns import TASK_EPISODES, measure_agent
from etude.neural.settings import SAC, SKILL_TASK_DEFAULTS, TASK_DEFAULTS
from etude.report import summary
from etude.report.curves import draw_learning
from etude.report.display import Display
from etude.runs.folder import RunFolder
from etude.runs.tensorboard import checked_tensorboard
from etude.skills.base import MAX_HORIZON, Skills
from etude.tabular.objective import QLearning
from etude.worlds.naming import Names
from etude.worlds.probe import probe
from etude.worlds.source import EnvLike, find
from etude.worlds.spaces import Bounds, describe_actions, require_actions
from etude.worlds.world import COPIES, World, processes_for

type Callback = Callable[[Row, Agent], object]

DEFAULT_STEPS = 200_000
_HORIZON_WITHOUT_LIMIT = 1000
_NEURAL_COPIES = 8  # a task's episodes are long, and with more copies few would end early in a run


def solve(
    task: EnvLike,
    skills: Skills | str | os.PathLike[str] | None = None,
    *,
    observe: Names | None = None,
    hold: int = 10,
    primitives: bool = False,
    env_kwargs: Mapping[str, Any] | None = None,
    steps: int | None = None,
    seed: int = 0,
    horizon: int | None = None,
    action_bounds: Bounds | None = None,
    engine: Engine | None = None,
    learner: SAC | QLearning | Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    tensorboard: bool = False,
    progress: bool | Display = True,
    callback: Callback | None = None,
) -> Agent:
    """Learn to earn `task`'s reward by choosing among frozen skills.

    Args:
        task: A Gymnasium id, "file.py:Name", "module:Name", a factory, or one instance.
        skills: A skill set, a skill file or a run folder. None: primitive actions only.
        observe: The variables that the controller sees. Default: the task's observation, and the
            skills' coverage variables.
        hold: The steps after which a skill with no ending of its own is ended.
        primitives: Offer the task's own actions beside the skills.
        env_kwargs: Arguments for an id, a class or a factory.
        steps: The budget in primitive steps, over all copies. Default: 200,000.
        seed: The same seed gives the same agent.
        horizon: Episodes are cut after this many steps. Default: the time limit, or 1,000.
        action_bounds: Without skills: (low, high) for actions whose space is unbounded or too wide.
        engine: "tabular" or "neural". Default: tabular where all is discrete and the states fit.
        learner: `etude.SAC(...)` or `etude.QLearning(...)`, or their fields by name. Fields that
            you leave out keep the defaults for tasks.
        out: A new run folder. Without it nothing is written.
        tensorboard: Also write the log for TensorBoard, in the run folder.
        progress: False prints nothing.
        callback: Called after each round with the log's new row and the agent so far.
    """
    skills = None if skills is None else as_skills(skills)
    steps = optional_whole("steps", steps, 1) or DEFAULT_STEPS
    horizon = optional_whole("horizon", horizon, 1, MAX_HORIZON)
    hold, seed = whole("hold", hold, 1), whole("seed", seed, 0)
    engine = _engine_for(learner, arguments.checked_engine(engine))
    if skills and action_bounds is not None:
        raise SettingError("Skills bring their own `action_bounds`. Leave the argument out.")
    folder, tensorboard = RunFolder.unused(out), checked_tensorboard(tensorboard, out)

    source = find(task, env_kwargs)
    with source.closing(source.make()) as first:
        if skills:
            actions = skills.header.actions
            require_actions(first.action_space, actions)
        else:
            actions = describe_actions(first.action_space, action_bounds)
        seen = probe(first, actions)
        seen.catalogue.require(skills.inputs.variables if skills else ())
        coverage = skills.header.roles.coverage if skills else ()
        variables = seen.catalogue.for_controller(observe, coverage)
        options = Options(variables, actions, skills, hold, bool(primitives))
        seen.check(options.layout)
        engine = arguments.choose_engine(
            "A tabular agent",
            ("tabular", "neural") if engine is None else (engine,),
            variables,
            seen.catalogue,
            options.dimensions,
            remedy="Use engine='neural'",
        )
        processes = processes_for(seen.step_seconds, steps, learner=engine == "neural")
        copies = min(_NEURAL_COPIES if engine == "neural" else COPIES, steps)
        with World(
            source, first, options.layout, actions, copies, processes, is_task=True
        ) as world:
            config = TaskConfig(
                env=source.name,
                reference=source.reference,
                method=skills.header.method if skills else None,
                settings=_settings(engine, learner, skills).model_dump(mode="json"),
                engine=engine,
                observe=options.observe.variables,
                actions=actions,
                hold=hold,
                primitives=options.primitives,
                steps=steps - steps % world.copies,
                seed=seed,
                horizon=horizon or min(seen.time_limit or _HORIZON_WITHOUT_LIMIT, MAX_HORIZON),
                copies=world.copies,
                tensorboard=tensorboard,
            )
            run = Solving(options, config, world, Display.of(progress), callback)
            if folder is None:
                return run.complete(None)
            with folder.create(config, skills.save if skills else None):
                return run.complete(folder)


def options_of(config: TaskConfig, skills: Skills | None) -> Options:
    return Options(config.observe, config.actions, skills, config.hold, config.primitives)


class Solving(Run[Agent]):
    def __init__(
        self,
        options: Options,
        config: TaskConfig,
        world: World,
        display: Display,
        callback: Callback | None = None,
    ) -> None:
        trainer: Trainer[Agent]
        # Each engine is imported only when used: JAX and Numba take seconds.
        if config.engine == "neural":
            from etude.neural import task

            trainer = task.TaskTrainer(SAC(**config.settings), options, config, world)
        else:
            from etude.tabular.task import TaskTrainer

            trainer = TaskTrainer(QLearning(**config.settings), options, config, world)
        super().__init__(trainer, config, world, display)
        self._callback = callback

    def _name(self, result: Agent) -> str:
        return "an agent"

    def _after_round(self, row: Row) -> None:
        if self._callback:
            self._callback(dict(row), self._trainer.finish()[0])

    def _describe(self, result: Agent, folder: RunFolder) -> None:
        config = self._config
        returns = measure_agent(result, self._world, TASK_EPISODES, config.horizon, config.seed)
        folder.write_evaluation(returns.to_dict())
        draw_learning(config.env, folder.read_log(), folder.picture_of(config))
        for part in ("", summary.returns(returns), "", summary.next_steps(folder, config)):
            self._display.result(part)


def _engine_for(learner: object, engine: Engine | None) -> Engine | None:
    """A learner object belongs to one engine."""
    if learner is None or isinstance(learner, Mapping):
        return engine
    own: Engine = "tabular" if isinstance(learner, QLearning) else "neural"
    if not isinstance(learner, SAC | QLearning):
        raise SettingError(f"`learner` must be etude.SAC() or etude.QLearning(), not {learner!r}.")
    if engine not in (None, own):
        raise SettingError(f"{type(learner).__name__} is for the {own} engine, not {engine!r}.")
    return own


def _settings(
    engine: Engine, learner: Settings | Mapping[str, Any] | None, skills: Skills | None
) -> Settings:
    defaults = SKILL_TASK_DEFAULTS if skills else TASK_DEFAULTS
    return (QLearning() if engine == "tabular" else defaults).overlaid(learner or {})
