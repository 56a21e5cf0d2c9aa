"""`prune`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from etude.agents.file import as_skills
from etude.api.evaluation import require_room
from etude.api.reopening import reopened, saved_config, source_of
from etude.core.checks import optional_whole, share, whole
from etude.core.errors import FileError, SettingError
from etude.measures.redundancy import STARTS, redundant
from etude.report import summary
from etude.report.display import Display
from etude.skills.base import MAX_HORIZON, Skills
from etude.worlds.source import EnvLike
from etude.worlds.world import COPIES


def prune(
    skills: Skills | str | os.PathLike[str],
    env: EnvLike | None = None,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    margin: float = 0.1,
    similarity: float = 0.98,
    horizon: int | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    progress: bool | Display = True,
) -> Skills:
    """A new set without the skills that are idle, duplicates or superseded in `env`.

    The others keep their order and their actions. `header.origins` has their old numbers.

    Args:
        skills: Discrete skills: a skill set, a skill file or a run folder.
        env: As for `discover`. Default: the run folder's own.
        env_kwargs: Arguments for an id, a class or a factory.
        margin: A skill goes if no more than this share of what it reaches is its own.
        similarity: Of two skills whose successor features have this cosine, one goes.
        horizon: Episodes are cut after this many steps. Default: as in training.
        seed: Chooses the starts.
        out: A new skill file. Without it nothing is written.
        progress: False prints nothing.
    """
    source, skills = source_of(saved_config(skills, env), env, env_kwargs), as_skills(skills)
    header, count = skills.header, skills.header.prior.size
    if header.prior.kind != "discrete":
        raise SettingError(f"Only discrete skills can be pruned, unlike {skills!r}.")
    if out is not None and Path(out).expanduser().exists():
        raise FileError(f"{out} already exists. Choose another name.")
    limits = share("margin", margin), share("similarity", similarity)
    horizon = optional_whole("horizon", horizon, 1, MAX_HORIZON) or header.horizon
    layout, seed = header.roles.layout(), whole("seed", seed, 0)
    require_room(STARTS * count, horizon, layout, remedy="Lower `horizon`.")
    steps = STARTS * count * horizon
    with reopened(source, layout, header.actions, COPIES, steps, learner=False) as world:
        removed = redundant(skills, world, horizon, *limits, seed)
    pruned = skills.only(sorted(set(range(count)) - {removal.skill for removal in removed}))
    Display.of(progress).result(summary.pruning(removed, pruned.header))
    if out is not None:
        pruned.save(out)
    return pruned
