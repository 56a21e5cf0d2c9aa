"""The commands on saved skills."""

import json as json_format
from pathlib import Path
from typing import Annotated

from tyro.conf import arg

import etude
from etude.cli import flags, values
from etude.cli.output import output


def evaluate(
    skills: Annotated[Path, arg(metavar="SKILLS")],
    env: flags.Env = None,
    /,
    env_kwargs: flags.Assignments = (),
    episodes: flags.Count = None,
    horizon: flags.Count = None,
    seed: int = 0,
    picture: flags.File = None,
    chains: bool = True,
    json: bool = False,
) -> None:
    """Measure skills beside untrained ones, or an agent, on fresh episodes.

    Args:
        skills: A run folder, a skill file or an agent's file.
        env: A Gymnasium id, file.py:Name or module:Name. Default: the run folder's own.
        env_kwargs: Arguments for the environment.
        episodes: Default: 48, or 8 for each discrete skill if that is more.
        horizon: Episodes are cut after this many steps. Default: as in training.
        seed: Chooses the starts and the continuous skills.
        picture: A PNG, PDF or SVG file to draw the skills in.
        chains: Leave out tabular skills' chain coverage, which explores the environment afresh.
        json: Print the result as JSON.
    """
    from etude.report import summary

    with output(json) as display:
        evaluation = etude.evaluate(
            skills,
            env,
            env_kwargs=values.assignments("--env-kwargs", sum(env_kwargs, ())),
            episodes=episodes,
            horizon=horizon,
            seed=seed,
            picture=picture,
            chains=None if chains else False,
        )
        is_agent = isinstance(evaluation, etude.Returns)
        display.result((summary.returns if is_agent else summary.results)(evaluation))
    if json:
        print(json_format.dumps(evaluation.to_dict()))


def report(
    folder: Annotated[Path, arg(metavar="DIR")],
    env: flags.Env = None,
    /,
    out: flags.File = None,
    videos: bool = True,
    json: bool = False,
) -> None:
    """Write one HTML page about a run or a study, which opens offline.

    Args:
        folder: Of discover, solve or compare.
        env: For a run's map and videos. Default: the run's own, if it can be found.
        out: The file. Default: report.html in the folder.
        videos: Animate the skills' paths instead of filming them, which is quicker.
        json: Print the path as JSON.
    """
    with output(json) as display:
        path = etude.write_report(folder, env, out=out, videos=videos)
        display.result(f"Wrote {path}")
    if json:
        print(json_format.dumps({"report": str(path)}))


def prune(
    skills: Annotated[Path, arg(metavar="SKILLS")],
    env: flags.Env = None,
    /,
    *,
    out: Annotated[Path, arg(metavar="FILE")],
    env_kwargs: flags.Assignments = (),
    margin: float = 0.1,
    similarity: float = 0.98,
    horizon: flags.Count = None,
    seed: int = 0,
    json: bool = False,
) -> None:
    """Write a copy of discrete skills without the idle, duplicate and superseded ones.

    Args:
        skills: A run folder or a skill file.
        env: A Gymnasium id, file.py:Name or module:Name. Default: the run folder's own.
        out: The new skill file.
        env_kwargs: Arguments for the environment.
        margin: A skill goes if no more than this share of what it reaches is its own.
        similarity: Of two skills whose successor features have this cosine, one goes.
        horizon: Episodes are cut after this many steps. Default: as in training.
        seed: Chooses the starts.
        json: Print the file and the kept skills' old numbers as JSON.
    """
    with output(json) as display:
        pruned = etude.prune(
            skills,
            env,
            env_kwargs=values.assignments("--env-kwargs", sum(env_kwargs, ())),
            margin=margin,
            similarity=similarity,
            horizon=horizon,
            seed=seed,
            out=out,
            progress=display,
        )
    if json:
        print(json_format.dumps({"skills": str(out), "origins": pruned.header.origins}))


def export(
    skills: Annotated[Path, arg(metavar="SKILLS")],
    env: flags.Env = None,
    /,
    onnx: flags.File = None,
    minari: flags.Text = None,
    video: flags.File = None,
    env_kwargs: flags.Assignments = (),
    episodes: int = 100,
    horizon: flags.Count = None,
    seed: int = 0,
    json: bool = False,
) -> None:
    """Write skills as an ONNX model, their rollouts as a Minari data set, or a video of them.

    Args:
        skills: A run folder or a skill file.
        env: For the rollouts and the video. Default: the run folder's own.
        onnx: The model's file.
        minari: The new data set's id, such as point/metra-v0.
        video: An MP4, GIF or WebP file, with the skills side by side.
        env_kwargs: Arguments for the environment.
        episodes: How many executions to record.
        horizon: Each is cut after this many steps. Default: as in training.
        seed: Chooses the starts and the continuous skills.
        json: Print the paths as JSON.
    """
    with output(json) as display:
        written = etude.export(
            skills,
            env,
            onnx=onnx,
            minari=minari,
            video=video,
            env_kwargs=values.assignments("--env-kwargs", sum(env_kwargs, ())),
            episodes=episodes,
            horizon=horizon,
            seed=seed,
        )
        for path in written.values():
            display.result(f"Wrote {path}")
    if json:
        print(json_format.dumps(written, default=str))
