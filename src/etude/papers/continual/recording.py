"""Noise-free episodes, as the figures and the tables need them."""

from typing import Any

import numpy as np

from etude.agents.agent import Agent
from etude.api.reopening import reopened
from etude.core.arrays import Array
from etude.core.variables import Layout
from etude.measures import formulas
from etude.measures.returns import play_agent
from etude.papers.continual import plan
from etude.papers.paper import Result
from etude.skills.base import Skills
from etude.skills.rollouts import roll_out
from etude.worlds.rounds import evaluation_rng
from etude.worlds.source import find

EPISODES = 16
EVERY = 5  # steps between the points of a saved path
CHEETAH_STEPS = 500

_STARTS = 4  # of each skill alone
_SHOWN = 6  # episodes
_BODY = 8  # numbers of the cheetah's pose, besides x


def _steps(skills: Skills, place: plan.Place) -> int:
    return CHEETAH_STEPS if place == plan.MIXED else skills.header.horizon


def composed(agent: Agent, place: plan.Place, steps: int | None = None) -> Result:
    """Where each episode went, and which skills took it there. No episode here ends early."""
    skills, layout = agent.skills, agent.options.layout
    assert skills is not None
    steps, source = steps or _steps(skills, place), find(place.env, dict(place.kwargs))
    with reopened(source, layout, agent.header.actions, EPISODES, steps, learner=False) as world:
        played = list(play_agent(agent, world, EPISODES, steps, seed=0))
    rows = np.stack([each.step.rows for each in played], axis=1)
    picks = np.stack([each.picks[:, -1] for each in played], axis=1).astype(int)
    paths = rows[..., layout.columns(skills.header.roles.coverage)]
    result = {
        "count": skills.header.prior.size,
        "cells": formulas.cells(paths),
        "paths": _listed(paths[:_SHOWN, ::EVERY]),
        "skills": picks[:_SHOWN, ::EVERY].tolist(),
        "farthest": _listed(paths[..., 0].max(axis=1)),
    }
    if place in plan.MAZES:
        with source.closing(source.make()) as env:
            gaps = np.abs(paths[..., :2] - env.get_wrapper_attr("goal")).max(axis=-1)
        result["arrivals"] = float((gaps < 0.5).any(axis=1).mean())
    if place == plan.MIXED:
        median = np.argsort(paths[..., 0].max(axis=1))[EPISODES // 2]
        result["poses"] = _listed(np.hstack([paths[median], rows[median, :, :_BODY]]))
        result["pose_skills"] = picks[median].tolist()
    return result


def alone(skills: Skills, place: plan.Place) -> list[list[list[list[float]]]]:
    """(starts, skills, points, coverage)"""
    header, steps, source = (
        skills.header,
        _steps(skills, place),
        find(place.env, dict(place.kwargs)),
    )
    count, roles = header.prior.size, header.roles
    seeds = evaluation_rng(0).integers(2**31, size=_STARTS).repeat(count)
    codes = np.tile(np.eye(count, dtype=np.float32), (_STARTS, 1))
    with reopened(source, roles.layout(), header.actions, EPISODES, steps, learner=False) as world:
        paths = roll_out(skills, world, codes, seeds, steps, Layout(roles.coverage)).paths
    return _listed(paths.reshape(_STARTS, count, *paths.shape[1:])[:, :, ::EVERY])


def _listed(array: Array) -> list[Any]:
    return array.round(2).tolist()
