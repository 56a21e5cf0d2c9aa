"""The commands that make many runs."""

from pathlib import Path
from typing import Annotated

from tyro.conf import arg

import etude
from etude.cli import flags, values
from etude.cli.output import conclude, output


def compare(
    env: Annotated[str, arg(metavar="ENV")],
    /,
    methods: flags.Names = (),
    seeds: flags.Count = None,
    steps: flags.Steps = None,
    observe: flags.Names = (),
    features: flags.Names = (),
    coverage: flags.Names = (),
    targets: flags.Names = (),
    env_kwargs: flags.Assignments = (),
    skills: flags.Count = None,
    horizon: flags.Count = None,
    action_bounds: flags.Bounds = None,
    task: flags.Env = None,
    task_kwargs: flags.Assignments = (),
    task_steps: flags.Steps = None,
    hold: flags.Count = None,
    primitives: bool = False,
    cluster: Annotated[str | None, arg(metavar="ADDRESS", help_behavior_hint="")] = None,
    out: flags.Folder = None,
    json: bool = False,
) -> None:
    """Run methods on several seeds with equal budgets, and tabulate them.

    Args:
        env: A Gymnasium id, file.py:Name, module:Name, or a study's TOML file.
        methods: Some of those that `etude list` shows.
        seeds: How many. Default: 5.
        steps: Each discovery's budget. Default: the largest of the methods' own.
        observe: As for discover.
        features: As for discover.
        coverage: As for discover.
        targets: For the focused methods.
        env_kwargs: Arguments for the environment.
        skills: How many discrete skills each method learns.
        horizon: As for discover.
        action_bounds: As for discover.
        task: Also solve this task with each set, trained and untrained, and with no skills.
        task_kwargs: Arguments for the task.
        task_steps: Each agent's budget. Default: 200k.
        hold: As for solve.
        primitives: As for solve.
        cluster: Run the jobs on this Dask scheduler's workers.
        out: The study's folder; a rerun does only what it lacks. Default: one under runs/.
        json: Print the result as JSON.
    """
    from etude.study import file

    if out is None and not (file.is_study(env) and "out" in file.read(Path(env))):
        out = values.study_folder(env)
    with output(json) as display:
        study = etude.compare(
            env,
            sum(methods, ()) or None,
            seeds=seeds,
            steps=values.steps("--steps", steps),
            observe=sum(observe, ()) or None,
            features=sum(features, ()) or None,
            coverage=sum(coverage, ()) or None,
            targets=values.targets(sum(targets, ())),
            env_kwargs=values.assignments("--env-kwargs", sum(env_kwargs, ())) or None,
            skills=skills,
            horizon=horizon,
            action_bounds=action_bounds,
            task=task,
            task_kwargs=values.assignments("--task-kwargs", sum(task_kwargs, ())) or None,
            task_steps=values.steps("--task-steps", task_steps),
            hold=hold,
            primitives=primitives or None,
            cluster=cluster,
            out=out,
            progress=display,
        )
    conclude(study, json)


def reproduce(
    name: Annotated[str, arg(metavar="NAME")],
    /,
    parts: flags.Names = (),
    seeds: int = 5,
    out: flags.Folder = None,
    json: bool = False,
) -> None:
    """Repeat a paper's experiments, and show our figures beside the published ones.

    Args:
        name: The paper: focused, continual, or extensions for etude's own.
        parts: Of continual: maze, cheetah, gate and ant, all by default; or quick. Of
            extensions: tabletop, pusher, ant, growth, prune and mapping.
        seeds: How many discovery seeds.
        out: The folder; a rerun does only what it lacks. Default: runs/NAME-reproduction.
        json: Print the tables as JSON.
    """
    with output(json) as display:
        tables = etude.reproduce(name, parts=sum(parts, ()), seeds=seeds, out=out, progress=display)
    conclude(tables, json)
