"""The commands for an environment. Their imports are deferred, so that `--help` answers at once."""

import json as json_format
from pathlib import Path
from typing import Annotated, Literal

from tyro.conf import arg

import etude
from etude.cli import flags, values
from etude.cli.output import conclude, output, running


def check(
    env: Annotated[str, arg(metavar="ENV")],
    /,
    env_kwargs: flags.Assignments = (),
    action_bounds: flags.Bounds = None,
    json: bool = False,
) -> None:
    """Show in seconds what etude sees in an environment, and suggest a first run.

    Args:
        env: A Gymnasium id, file.py:Name or module:Name.
        env_kwargs: Arguments for the environment.
        action_bounds: For continuous actions whose space is unbounded or too wide.
        json: Print the result as JSON.
    """
    with output(json) as display:
        kwargs = values.assignments("--env-kwargs", sum(env_kwargs, ()))
        found = etude.check(env, env_kwargs=kwargs, action_bounds=action_bounds, progress=display)
    if json:
        print(json_format.dumps(found.to_dict()))


def discover(
    env: Annotated[tuple[str, ...], arg(metavar="ENV")],
    /,
    method: Annotated[str, arg(metavar="NAME")],
    preset: Literal["default", "paper"] = "default",
    observe: flags.Names = (),
    features: flags.Names = (),
    coverage: flags.Names = (),
    targets: flags.Names = (),
    env_kwargs: flags.Assignments = (),
    phase: flags.Assignments = (),
    extend: flags.Saved = None,
    skills: flags.Count = None,
    steps: flags.Steps = None,
    seed: int = 0,
    horizon: flags.Count = None,
    action_bounds: flags.Bounds = None,
    engine: flags.Engine = None,
    settings: flags.Assignments = (),
    out: flags.Folder = None,
    tensorboard: bool = False,
    json: bool = False,
) -> None:
    """Learn skills in an environment, without its reward.

    Args:
        env: A Gymnasium id, file.py:Name or module:Name. Several are a changing world.
        method: One of those that `etude list` shows, or file.py:Name for your own.
        preset: With paper, it learns as the method's paper does, which is far slower.
        observe: The variables that a skill sees. Default: the observation.
        features: The variables that tell skills apart, such as obs[0:2], a key or info.x_position.
        coverage: The variables whose coverage is measured. Default: the features.
        targets: Under focus, the features that get skills, as NAME or NAME=COUNT.
        env_kwargs: Arguments for the environment.
        phase: More arguments, for one phase of a changing world. Give it once for each phase.
        extend: For continual and disk: a run folder or a skill file to add skills to.
        skills: How many discrete skills to learn; for continual and disk, to try in each phase.
        steps: The budget in environment steps, such as 200k or 2M. Default: the method's own.
        seed: The same seed gives the same skills.
        horizon: Episodes are cut after this many steps.
        action_bounds: For continuous actions whose space is unbounded or too wide.
        engine: By default tabular, where the method and the states allow.
        settings: The method's hyperparameters, such as dimensions=3 learner.width=256.
        out: The run folder. Default: a new one under runs/.
        tensorboard: Also write the log for TensorBoard, in the run folder.
        json: Print the result as JSON.
    """
    from etude.methods.table import build

    folder = out or values.new_folder(env[-1] if env else "", method.rpartition(":")[2])
    with running(folder, json) as display:
        shared = values.assignments("--env-kwargs", sum(env_kwargs, ()))
        etude.discover(
            env,
            env_kwargs=values.phases(phase, shared),
            extend=extend,
            steps=values.steps("--steps", steps),
            preset=preset,
            targets=values.targets(sum(targets, ())),
            method=build(
                method, values.nested(values.assignments("--settings", sum(settings, ())))
            ),
            observe=sum(observe, ()) or None,
            features=sum(features, ()) or None,
            coverage=sum(coverage, ()) or None,
            skills=skills,
            seed=seed,
            horizon=horizon,
            action_bounds=action_bounds,
            engine=engine,
            out=folder,
            tensorboard=tensorboard,
            progress=display,
        )


def resume(
    out: Annotated[Path, arg(metavar="DIR")],
    env: Annotated[tuple[str, ...], arg(metavar="ENV", help_behavior_hint="")] = (),
    /,
    json: bool = False,
) -> None:
    """Finish a stopped run, study or reproduction, with the same result as an unbroken one.

    Args:
        out: Its folder.
        env: Only for a run that Python began with a lambda or an instance; one for each phase.
        json: Print the result as JSON.
    """
    from etude.runs.folder import RunFolder

    is_run = RunFolder(out).config_file.exists()
    with running(out, json) if is_run else output(json) as display:
        result = etude.resume(out, env or None, progress=display)
    if not is_run:
        conclude(result, json)


def list_methods(json: bool = False) -> None:
    """Show the methods.

    Args:
        json: Print them as JSON.
    """
    from etude.methods.table import METHODS

    rows = [{"method": n, "engines": e.engines, "summary": e.summary} for n, e in METHODS.items()]
    lines = ["{method:<19}{engines:<17}{summary}".format(**row) for row in rows]
    heading = f"{'method':<19}{'engines':<17}skills"
    print(json_format.dumps(rows) if json else "\n".join([heading, *lines]))


def solve(
    task: Annotated[str, arg(metavar="TASK")],
    /,
    skills: flags.Saved = None,
    observe: flags.Names = (),
    hold: int = 10,
    primitives: bool = False,
    env_kwargs: flags.Assignments = (),
    steps: flags.Steps = None,
    seed: int = 0,
    horizon: flags.Count = None,
    action_bounds: flags.Bounds = None,
    engine: flags.Engine = None,
    learner: flags.Assignments = (),
    out: flags.Folder = None,
    tensorboard: bool = False,
    json: bool = False,
) -> None:
    """Learn to earn a task's reward by choosing among frozen skills.

    Args:
        task: A Gymnasium id, file.py:Name or module:Name.
        skills: A run folder or a skill file. Without it, primitive actions only.
        observe: The variables that the controller sees. Default: the observation and the coverage.
        hold: The steps after which a skill with no ending of its own is ended.
        primitives: Offer the task's own actions beside the skills.
        env_kwargs: Arguments for the task.
        steps: The budget in primitive steps, such as 500k. Default: 200k.
        seed: The same seed gives the same agent.
        horizon: Episodes are cut after this many steps. Default: the time limit, or 1000.
        action_bounds: Without skills: for actions whose space is unbounded or too wide.
        engine: By default tabular, where all is discrete and the states fit.
        learner: The learner's hyperparameters, such as discount=0.99.
        out: The run folder. Default: a new one under runs/.
        tensorboard: Also write the log for TensorBoard, in the run folder.
        json: Print the result as JSON.
    """
    folder = out or values.new_folder(task, "agent")
    with running(folder, json) as display:
        etude.solve(
            task,
            skills,
            observe=sum(observe, ()) or None,
            hold=hold,
            primitives=primitives,
            env_kwargs=values.assignments("--env-kwargs", sum(env_kwargs, ())),
            steps=values.steps("--steps", steps),
            seed=seed,
            horizon=horizon,
            action_bounds=action_bounds,
            engine=engine,
            learner=values.assignments("--learner", sum(learner, ())),
            out=folder,
            tensorboard=tensorboard,
            progress=display,
        )
