"""Gymnasium's Pusher and Ant."""

from pathlib import Path
from typing import Any

import numpy as np

from etude.api.evaluation import evaluate
from etude.core.settings import Method
from etude.methods.metra import METRA
from etude.papers.continual.plan import ANT
from etude.papers.extensions.jobs import EVALUATION_SEED, Experiment, Job
from etude.papers.paper import Result

_OBJECT = "obs[17:19]"
_FAR = 0.1  # metres
_PUSHES = 200
_PUSHERS: dict[str, tuple[str, dict[str, Any]]] = {
    "focused-metra": ("focused-metra", {"features": [_OBJECT], "targets": [_OBJECT]}),
    "METRA": ("metra", {"features": ["obs"], "coverage": [_OBJECT]}),
    "METRA on the object": ("metra", {"features": [_OBJECT]}),
}


def _push(job: Job, folder: Path) -> Result:
    method, roles = _PUSHERS[job.label]
    skills = job.discover(folder, "Pusher-v5", method, **roles)
    paths = evaluate(skills, "Pusher-v5", episodes=_PUSHES, seed=EVALUATION_SEED).rollouts.paths
    moves = paths[:, -1, :2] - paths[:, 0, :2]
    far = moves[np.linalg.norm(moves, axis=1) >= _FAR]
    counts = np.bincount((far > 0) @ [1, 2], minlength=4)
    # One lucky knock is no skill.
    return {"quadrants": int((counts >= _PUSHES / 20).sum()), "moved 0.1 m": len(far) / _PUSHES}


def _as_published() -> Method:
    published = METRA().paper()
    return published.changed(width=256, learner=published.learner.changed(width=256))


_WALKERS = {"METRA as published": _as_published, "METRA": METRA}


def _walk(job: Job, folder: Path) -> Result:
    kwargs = dict(ANT.kwargs)
    skills = job.discover(folder, ANT.env, _WALKERS[job.label](), env_kwargs=kwargs)
    scores = evaluate(skills, ANT.env, env_kwargs=kwargs, seed=EVALUATION_SEED).trained
    return {"cells": scores.cells, "reach, m": scores.reach}


PUSHER = Experiment(
    "pusher",
    "Pusher-v5",
    tuple(_PUSHERS),
    400_000,
    _push,
    (("quadrants", ".1f"), ("moved 0.1 m", ".0%")),
    f"A quadrant counts if a twentieth of {_PUSHES} episodes move the object 0.1 m into it.",
)
WALKING = Experiment(
    "ant",
    "Ant-v5",
    tuple(_WALKERS),
    3_000_000,
    _walk,
    (("cells", ",.0f"), ("reach, m", ".1f")),
    "Cells of 1 m in 48 episodes of 200 steps.",
)
