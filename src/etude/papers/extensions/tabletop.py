"""Focus on networks: pushing pucks past a vase, and a puck that comes late."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from etude.agents.agent import Agent
from etude.api.evaluation import evaluate
from etude.api.solving import solve
from etude.core.arrays import Array
from etude.envs.tabletop import MARKS, PLACED
from etude.measures import formulas
from etude.methods.metra import METRA
from etude.methods.table import build
from etude.papers.extensions.jobs import EVALUATION_SEED, Experiment, Job
from etude.papers.paper import Result
from etude.skills.base import Skills

ENV = "etude/Tabletop-v0"
_CELL, _MOVED = 0.05, 0.02  # metres
_EPISODES, _STEPS = 192, 60  # of the skills alone
_TASK_EPISODES, _TASK_STEPS = 100, 200_000
_AGENT: dict[str, Any] = {"hold": 4, "learner": {"discount": 0.98}}

_METHODS = {
    "focused-metra": lambda: build("focused-metra"),
    # It gets the settings that suit this world, and two dimensions for each puck.
    "METRA": lambda: METRA(dimensions=4).under_focus(),
    "METRA with hold 40": lambda: METRA(dimensions=4, hold=40).under_focus(),
    "DUSDi": lambda: build("dusdi"),
}


def _alone(skills: Skills) -> tuple[Array, Array, Array]:
    """Paths (episodes, steps, 3, 2), the three displacements, and each episode's target puck.

    A skill without a target is credited with the puck that it moved most.
    """
    given: dict[str, Any] = {"episodes": _EPISODES, "horizon": _STEPS, "seed": EVALUATION_SEED}
    rollouts = evaluate(skills, ENV, **given).rollouts
    paths = rollouts.paths.reshape(*rollouts.paths.shape[:2], 3, 2)
    moved = np.linalg.norm(paths[:, -1] - paths[:, 0], axis=-1)
    if not (targets := skills.header.targets):
        return paths, moved, moved[:, :2].argmax(axis=1)
    pucks_of = np.array([list(MARKS).index(target) for target in targets])
    return paths, moved, pucks_of[rollouts.codes[:, : len(targets)].argmax(axis=1)]


def _on_task(agent: Agent) -> Result:
    outcomes: list[Any] = []
    with gymnasium.make(ENV) as env:
        for seed in range(EVALUATION_SEED, EVALUATION_SEED + _TASK_EPISODES):
            agent.reset()
            (obs, _), is_over = env.reset(seed=seed), False
            vase = obs["vase"]
            while not is_over:
                obs, _, _, is_over, _ = env.step(agent.act(obs))
            is_done = all(np.linalg.norm(obs[name] - mark) < PLACED for name, mark in MARKS.items())
            outcomes.append((is_done, np.linalg.norm(obs["vase"] - vase) > _MOVED))
    return dict(zip(("success", "vase moved"), np.mean(outcomes, axis=0).tolist(), strict=True))


def _compare(job: Job, folder: Path) -> Result:
    skills = job.discover(folder, ENV, _METHODS[job.label]())
    paths, moved, targets = _alone(skills)
    others = moved.sum(axis=1) - moved[np.arange(len(moved)), targets]
    agent = solve(ENV, skills, **_AGENT, steps=_TASK_STEPS, seed=job.seed, progress=False)
    return {
        "red cells": formulas.cells(paths[:, :, 0] / _CELL),
        "blue cells": formulas.cells(paths[:, :, 1] / _CELL),
        "others moved, cm": 100 * float(others.mean()),
    } | _on_task(agent)


def _grow(job: Job, folder: Path) -> Result:
    first = job.discover(folder, ENV, job.label, "-one", env_kwargs={"pucks": 1})
    grown = job.discover(folder, ENV, job.label, "-two", extend=first)
    old, count = first.header.targets, first.header.prior.size
    _, moved, targets = _alone(grown)
    for_blue = moved[targets == 1] if targets.any() else np.zeros((1, 3))
    return {
        "red skills before": old.count("red"),
        "blue before": old.count("blue"),
        "blue after": grown.header.targets.count("blue"),
        "they move blue, cm": 100 * float(for_blue[:, 1].mean()),
        "and the others": 100 * float(for_blue[:, ::2].sum(axis=1).mean()),
        "old ones unchanged": np.array_equal(_alone(first)[0], _alone(grown.only(range(count)))[0]),
    }


COMPARISON = Experiment(
    "tabletop",
    "Tabletop",
    tuple(_METHODS),
    200_000,
    _compare,
    (
        *(("red cells", ".0f"), ("blue cells", ".0f"), ("others moved, cm", ".1f")),
        *(("success", ".0%"), ("vase moved", ".0%")),
    ),
    f"Cells of 5 cm in {_EPISODES} episodes of {_STEPS} steps.",
)
GROWTH = Experiment(
    "growth",
    "A second puck appears",
    ("focused-continual",),
    180_000,
    _grow,
    (
        *(("red skills before", ".1f"), ("blue before", ".1f"), ("blue after", ".1f")),
        *(("they move blue, cm", ".1f"), ("and the others", ".1f"), ("old ones unchanged", ".0%")),
    ),
    "Three skills are tried for each puck in each phase.",
)
