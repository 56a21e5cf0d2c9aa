"""`export`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from etude.agents.file import as_skills
from etude.api.reopening import checked, saved_config, source_of
from etude.core.arrays import new_file
from etude.core.checks import optional_whole, whole
from etude.core.errors import SettingError
from etude.core.importing import import_extra
from etude.measures.portrait import examples, label
from etude.report import film
from etude.skills.base import MAX_HORIZON, Skills
from etude.worlds.source import EnvLike

_MOST_EPISODES = 1_000_000
_FILMS, _PIXELS, _FRAMES = 32, 240, 200


def export(
    skills: Skills | str | os.PathLike[str],
    env: EnvLike | None = None,
    *,
    onnx: str | os.PathLike[str] | None = None,
    minari: str | None = None,
    video: str | os.PathLike[str] | None = None,
    env_kwargs: Mapping[str, Any] | None = None,
    episodes: int = 100,
    horizon: int | None = None,
    seed: int = 0,
) -> dict[str, Path]:
    """Write skills as an ONNX model, their rollouts as a Minari data set, or a video of them.

    Returns where each went, under "onnx", "minari" and "video".

    Args:
        skills: A skill set, a skill file or a run folder.
        env: For the rollouts and the video. Default: the run folder's own.
        onnx: The file to write, ending in .onnx.
        minari: The new data set's id, such as "point/metra-v0".
        video: A file ending in .mp4, .gif or .webp, with up to 32 skills side by side.
        env_kwargs: Arguments for an id, a class or a factory.
        episodes: How many executions to record.
        horizon: Each is cut after this many steps. Default: as in training.
        seed: Chooses the starts and the continuous skills.
    """
    if onnx is None and minari is None and video is None:
        raise SettingError("Say what to write: `onnx` or `video` (a file), or `minari` (an id).")
    video = None if video is None else film.checked_video(video)
    if onnx is not None and Path(onnx).suffix.lower() != ".onnx":
        raise SettingError(f"`onnx` must end in .onnx, unlike {onnx}.")
    given, skills = skills, as_skills(skills)
    episodes, seed = whole("episodes", episodes, 1, _MOST_EPISODES), whole("seed", seed, 0)
    horizon = optional_whole("horizon", horizon, 1, MAX_HORIZON) or skills.header.horizon
    model = None if onnx is None else import_extra("onnx", "etude.exports.onnx_file")
    written = {}
    if minari is not None:
        data_set = import_extra("minari", "etude.exports.minari_set")
        written["minari"] = data_set.place_of(minari)
    if minari is not None or video:
        source, header = source_of(saved_config(given, env), env, env_kwargs), skills.header
        with source.closing(source.make()) as first:
            checked(first, header.roles.layout(), header.actions)
            if video:
                codes, written["video"] = examples(header.prior)[:_FILMS], new_file(video)
                shot = film.shoot(
                    skills,
                    first,
                    codes,
                    horizon,
                    seed,
                    pixels=_PIXELS,
                    frames=_FRAMES,
                    is_borrowed=source.borrowed,
                )
                labels = [f"{number} {label(header, code)}" for number, code in enumerate(codes)]
                film.write(film.side_by_side(shot, labels), written["video"])
            if minari is not None:
                data_set.write(skills, first, minari, episodes, horizon, seed)
    if model and onnx:
        written["onnx"] = new_file(onnx)
        model.write(skills, written["onnx"])
    return written
