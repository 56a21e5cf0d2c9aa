"""`evaluate`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from etude.api.reopening import reopened, source_of
from etude.core.checks import optional_whole, whole
from etude.core.errors import LimitError, SettingError
from etude.core.variables import Layout
from etude.measures.evaluation import Evaluation, episode_count, measure
from etude.runs.folder import RunFolder
from etude.skills.base import MAX_HORIZON, Skills
from etude.skills.file import load
from etude.worlds.source import EnvLike
from etude.worlds.world import COPIES

_MOST_RECORDED = 500_000_000  # numbers in the paths


def evaluate(
    skills: Skills | str | os.PathLike[str],
    env: EnvLike | None = None,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    episodes: int | None = None,
    horizon: int | None = None,
    seed: int = 0,
    picture: str | os.PathLike[str] | None = None,
) -> Evaluation:
    """Measure skills on fresh, noise-free episodes, beside untrained skills from the same starts.

    Args:
        skills: A skill set, a skill file or a run folder.
        env: As for `discover`. Default: the run folder's own.
        env_kwargs: Arguments for an id, a class or a factory.
        episodes: Default: 48, or 8 for each discrete skill if that is more.
        horizon: Episodes are cut after this many steps. Default: as in training.
        seed: Chooses the starts and the continuous skills.
        picture: A PNG, PDF or SVG file to draw the skills in.
    """
    if picture is not None and Path(picture).suffix.lower() not in (".png", ".pdf", ".svg"):
        raise SettingError(f"`picture` must end in .png, .pdf or .svg, unlike {picture}.")
    config = None
    if not isinstance(skills, Skills):
        folder, skills = RunFolder(skills), load(skills)
        if env is None and folder.path.is_dir():
            config = folder.read_config()
    header = skills.header
    episodes = episode_count(header, optional_whole("episodes", episodes, 1))
    horizon = optional_whole("horizon", horizon, 1, MAX_HORIZON) or header.horizon
    seed = whole("seed", seed, 0)
    recorded = episodes * horizon * Layout(header.roles.coverage + header.roles.features).width
    if recorded > _MOST_RECORDED:
        raise LimitError(
            f"{episodes:,} episodes of {horizon:,} steps would record {recorded:,} numbers; "
            f"the limit is {_MOST_RECORDED:,}. Lower `episodes` or `horizon`."
        )
    source, layout = source_of(config, env, env_kwargs), header.roles.layout()
    steps = 2 * episodes * horizon
    with reopened(source, layout, header.actions, COPIES, steps, learner=False) as world:
        evaluation = measure(skills, world, episodes, horizon, seed)
    if picture is not None:
        from etude.report.picture import draw  # Matplotlib takes a second to import

        draw(evaluation, Path(picture).expanduser())
    return evaluation
