"""Which skills happen to do a task, with no more training."""

import os
from typing import Any, NamedTuple

import numpy as np

from etude.agents.file import as_skills
from etude.core.checks import optional_whole, whole
from etude.skills.base import Skills
from etude.tasks.skill_env import SkillEnv
from etude.worlds.source import EnvLike, find


class Ranked(NamedTuple):
    skill: Any
    mean_return: float


def rank(
    skills: Skills | str | os.PathLike[str],
    task: EnvLike,
    *,
    episodes: int = 5,
    candidates: int = 16,
    horizon: int | None = None,
    seed: int = 0,
) -> list[Ranked]:
    """Run each skill once from the same `episodes` starts, and sort by return, best first.

    Of continuous skills, `candidates` random ones are tried. An episode ends with its skill, or
    for skills with no ending after `horizon` steps (default: as in training).
    """
    skills = as_skills(skills)
    rng, prior = np.random.default_rng(whole("seed", seed, 0)), skills.header.prior
    seeds = rng.integers(2**31, size=whole("episodes", episodes, 1, 10**6)).tolist()
    hold = optional_whole("horizon", horizon, 1) or skills.header.horizon
    tried: list[Any] = list(range(prior.size))
    if prior.kind != "discrete":
        codes = prior.sample(rng, whole("candidates", candidates, 1, 10**6))
        tried = [prior.skill(code) for code in np.unique(codes, axis=0)]
    source = find(task)
    with source.closing(source.make()) as inner:
        env = SkillEnv(inner, skills, hold, observe=[v.name for v in skills.inputs.variables])

        def earned(z: Any, seed: int) -> float:
            env.reset(seed=seed)
            return env.step(z)[1]

        ranked = [Ranked(z, float(np.mean([earned(z, s) for s in seeds]))) for z in tried]
    return sorted(ranked, key=lambda entry: -entry.mean_return)
