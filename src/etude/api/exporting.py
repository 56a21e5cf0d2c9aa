"""`export`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from etude.agents.file import as_skills
from etude.api.reopening import saved_config, source_of
from etude.core.arrays import new_file
from etude.core.checks import optional_whole, whole
from etude.core.errors import SettingError
from etude.core.importing import import_extra
from etude.skills.base import MAX_HORIZON, Skills
from etude.worlds.probe import probe
from etude.worlds.source import EnvLike
from etude.worlds.spaces import require_actions

_MOST_EPISODES = 1_000_000


def export(
    skills: Skills | str | os.PathLike[str],
    env: EnvLike | None = None,
    *,
    onnx: str | os.PathLike[str] | None = None,
    minari: str | None = None,
    env_kwargs: Mapping[str, Any] | None = None,
    episodes: int = 100,
    horizon: int | None = None,
    seed: int = 0,
) -> dict[str, Path]:
    """Write skills as an ONNX model, their rollouts as a Minari data set, or both.

    Returns where each went, under "onnx" and "minari".

    Args:
        skills: A skill set, a skill file or a run folder.
        env: For the rollouts. Default: the run folder's own.
        onnx: The file to write, ending in .onnx.
        minari: The new data set's id, such as "point/metra-v0".
        env_kwargs: Arguments for an id, a class or a factory.
        episodes: How many executions to record.
        horizon: Each is cut after this many steps. Default: as in training.
        seed: Chooses the starts and the continuous skills.
    """
    if onnx is None and minari is None:
        raise SettingError("Say what to write: `onnx` (a file), `minari` (an id), or both.")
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
        source = source_of(saved_config(given, env), env, env_kwargs)
        with source.closing(source.make()) as first:
            require_actions(first.action_space, skills.header.actions)
            probe(first, skills.header.actions).check(skills.header.roles.layout())
            data_set.write(skills, first, minari, episodes, horizon, seed)
    if model and onnx:
        written["onnx"] = new_file(onnx)
        model.write(skills, written["onnx"])
    return written
