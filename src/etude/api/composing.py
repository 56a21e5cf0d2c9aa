"""`compose`."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from etude.agents.agent import Agent, AgentHeader
from etude.agents.file import as_skills
from etude.agents.options import Options
from etude.api.reopening import reopened
from etude.core.checks import optional_whole, whole
from etude.core.errors import SettingError
from etude.neural.incremental.composing import train_master
from etude.neural.incremental.mappings import Named
from etude.neural.incremental.master import MasterLearner
from etude.neural.incremental.settings import Master
from etude.neural.moments import Moments
from etude.report.display import Display
from etude.skills.base import MAX_HORIZON, Skills
from etude.worlds.source import EnvLike, find
from etude.worlds.world import COPIES


def compose(
    env: EnvLike,
    skills: Skills | str | os.PathLike[str],
    *,
    hold: int = 10,
    env_kwargs: Mapping[str, Any] | None = None,
    steps: int = 100_000,
    seed: int = 0,
    horizon: int | None = None,
    master: Master | None = None,
    progress: bool | Display = True,
) -> Agent:
    """Train a master to chain frozen skills so that they cover `env`. No reward is read.

    Args:
        env: A Gymnasium id, "file.py:Name", "module:Name", a factory, or one instance.
        skills: Discrete neural skills: a skill set, a skill file or a run folder.
        hold: The steps that each pick lasts.
        env_kwargs: Arguments for an id, a class or a factory.
        steps: The budget in primitive steps, over all copies.
        seed: The same seed gives the same master.
        horizon: Episodes are cut after this many steps. Default: as in the skills' training.
        master: Its hyperparameters, as `etude.Master(...)`.
        progress: False prints nothing.
    """
    skills = as_skills(skills)
    header = skills.header
    if header.prior.kind != "discrete" or skills.can_refuse:
        raise SettingError(f"A master picks among discrete neural skills, unlike {skills!r}.")
    if not isinstance(master, Master | None):
        raise SettingError(f"`master` must be etude.Master(...), not {master!r}.")
    hold, steps = whole("hold", hold, 1), whole("steps", steps, COPIES)
    horizon = optional_whole("horizon", horizon, 1, MAX_HORIZON) or header.horizon
    rng, layout = np.random.default_rng(whole("seed", seed, 0)), header.roles.layout()
    options = Options(layout.variables, header.actions, skills, hold, primitives=False)
    with (
        reopened(
            find(env, env_kwargs), layout, header.actions, COPIES, steps, learner=True
        ) as world,
        Display.of(progress).progress(steps) as show,
        threadpool_limits(1, user_api="blas"),
    ):
        moments, mapping = Moments(layout), Named.of(header)
        learner = MasterLearner(master or Master(), world, moments, mapping, options.choices, rng)
        train_master(
            learner, options, world, moments, horizon, steps, rng, lambda: show(world.steps, {})
        )
    described = AgentHeader(
        engine="neural",
        observe=layout.variables,
        actions=header.actions,
        horizon=horizon,
        hold=hold,
        primitives=False,
        skills=header,
    )
    return Agent(described, learner.controller(), skills)
