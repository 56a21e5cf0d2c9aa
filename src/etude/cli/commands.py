"""The commands. Their imports are deferred, so that `--help` answers at once."""

import json as json_format
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from tyro.conf import UseAppendAction, arg

import etude
from etude.cli import values

if TYPE_CHECKING:
    from etude.report.display import Display

# A flag that is given twice adds to its words, where the default would drop the first ones.
Words = UseAppendAction[tuple[tuple[str, ...], ...]]
Variables = Annotated[Words, arg(metavar="NAME ...", help_behavior_hint="")]
Assignments = Annotated[Words, arg(metavar="NAME=VALUE ...", help_behavior_hint="")]
Count = Annotated[int | None, arg(metavar="N", help_behavior_hint="")]
Env = Annotated[str | None, arg(metavar="ENV", help_behavior_hint="")]


def discover(
    env: Annotated[str, arg(metavar="ENV")],
    /,
    method: Annotated[str, arg(metavar="NAME")],
    observe: Variables = (),
    features: Variables = (),
    coverage: Variables = (),
    targets: Variables = (),
    env_kwargs: Assignments = (),
    skills: Count = None,
    steps: Annotated[str | None, arg(metavar="N", help_behavior_hint="")] = None,
    seed: int = 0,
    horizon: Count = None,
    action_bounds: Annotated[
        tuple[float, float] | None, arg(metavar="LOW HIGH", help_behavior_hint="")
    ] = None,
    engine: Literal["tabular", "neural"] | None = None,
    settings: Assignments = (),
    out: Annotated[Path | None, arg(metavar="DIR", help_behavior_hint="")] = None,
    json: bool = False,
) -> None:
    """Learn skills in an environment, without its reward.

    Args:
        env: A Gymnasium id, file.py:Name or module:Name.
        method: One of those that `etude list` shows.
        observe: The variables that a skill sees. Default: the observation.
        features: The variables that tell skills apart, such as obs[0:2], a key or info.x_position.
        coverage: The variables whose coverage is measured. Default: the features.
        targets: Under focus, the features that get skills, as NAME or NAME=COUNT.
        env_kwargs: Arguments for the environment.
        skills: How many discrete skills to learn.
        steps: The budget in environment steps, such as 200k or 2M. Default: the method's own.
        seed: The same seed gives the same skills.
        horizon: Episodes are cut after this many steps.
        action_bounds: For continuous actions whose space is unbounded or too wide.
        engine: The method's own, unless given.
        settings: The method's hyperparameters, such as dimensions=3 learner.width=256.
        out: The run folder. Default: a new one under runs/.
        json: Print the result as JSON.
    """
    from etude.methods.table import build

    folder = out or values.new_folder(env, method)
    with _running(folder, json) as display:
        etude.discover(
            env,
            env_kwargs=values.assignments("--env-kwargs", sum(env_kwargs, ())),
            steps=None if steps is None else values.step_count(steps),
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
            progress=display,
        )


def resume(
    out: Annotated[Path, arg(metavar="DIR")], env: Env = None, /, json: bool = False
) -> None:
    """Finish a run that was stopped, with the same result as an unbroken one.

    Args:
        out: The run folder.
        env: Only for a run that Python began with a lambda or an instance.
        json: Print the result as JSON.
    """
    with _running(out, json) as display:
        etude.resume(out, env, progress=display)


def evaluate(
    skills: Annotated[Path, arg(metavar="SKILLS")],
    env: Env = None,
    /,
    env_kwargs: Assignments = (),
    episodes: Count = None,
    horizon: Count = None,
    seed: int = 0,
    picture: Annotated[Path | None, arg(metavar="FILE", help_behavior_hint="")] = None,
    json: bool = False,
) -> None:
    """Measure skills on fresh episodes, beside untrained ones.

    Args:
        skills: A run folder or a skill file.
        env: A Gymnasium id, file.py:Name or module:Name. Default: the run folder's own.
        env_kwargs: Arguments for the environment.
        episodes: Default: 48, or 8 for each discrete skill if that is more.
        horizon: Episodes are cut after this many steps. Default: as in training.
        seed: Chooses the starts and the continuous skills.
        picture: A PNG, PDF or SVG file to draw the skills in.
        json: Print the result as JSON.
    """
    from etude.report import summary

    with _output(json) as display:
        evaluation = etude.evaluate(
            skills,
            env,
            env_kwargs=values.assignments("--env-kwargs", sum(env_kwargs, ())),
            episodes=episodes,
            horizon=horizon,
            seed=seed,
            picture=picture,
        )
        display.result(summary.results(evaluation))
    if json:
        print(json_format.dumps(evaluation.to_dict()))


def list_methods(json: bool = False) -> None:
    """Show the methods.

    Args:
        json: Print them as JSON.
    """
    from etude.methods.table import METHODS

    rows = [{"method": n, "engine": e.engine, "summary": e.summary} for n, e in METHODS.items()]
    lines = ["{method:<13}{engine:<9}{summary}".format(**row) for row in rows]
    print(json_format.dumps(rows) if json else "\n".join(["method       engine   skills", *lines]))


@contextmanager
def _output(json: bool) -> Iterator["Display"]:
    """With --json, nothing else reaches standard output, not even the environment's prints."""
    from rich.console import Console

    from etude.report.display import Display

    with redirect_stdout(sys.stderr) if json else nullcontext():
        yield Display(results=Console())


@contextmanager
def _running(path: Path, json: bool) -> Iterator["Display"]:
    from etude.runs.folder import RunFolder

    folder = RunFolder(path)
    try:
        with _output(json) as display:
            yield display
    except KeyboardInterrupt:
        if folder.config_file.exists():
            print(f"Stopped. To go on: etude resume {shlex.quote(str(path))}", file=sys.stderr)
        raise
    if json:
        files = {"out": path, "skills": folder.skills_file, "picture": folder.picture_file}
        result = {name: str(file) for name, file in files.items()}
        print(json_format.dumps({**result, "evaluation": folder.read_evaluation()}))
