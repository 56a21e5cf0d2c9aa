"""Chain coverage: how many states the chains of l skills end in (Colaço Carr et al., 2025)."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from etude.core.arrays import Array
from etude.core.machine import cores
from etude.skills.table import StateIndex, TableSkills
from etude.tabular.experience import Experience
from etude.tabular.exploration import explore
from etude.tabular.factors import Factors
from etude.tabular.kernels import Dynamics, simulate
from etude.worlds.native import TabledBatch
from etude.worlds.rounds import Round, evaluation_rng
from etude.worlds.world import World

LONGEST = 5
STARTS = 10

_MOST_CHAINS = 16**LONGEST
_TRIES, _MOST_STEPS = 30, 400_000  # for a model that has to be estimated


class Model(NamedTuple):
    """A million chains cannot be run in the environment itself, so they run in this."""

    rows: Array  # (S, inputs.width)
    dynamics: Dynamics


def measure_chains(skills: TableSkills, world: World, limit: int, seed: int) -> list[float]:
    rng = evaluation_rng(seed)
    columns = world.layout.columns(skills.inputs.variables)
    model = _model(skills, world, columns, rng)
    copy = np.zeros(1, int)
    firsts = np.vstack([world.reset(copy, s) for s in rng.integers(2**31, size=(STARTS, 1))])
    starts = StateIndex(model.rows)(firsts[:, columns])
    return chain_coverage(skills, model, starts[starts >= 0], limit, rng)


def chain_coverage(
    skills: TableSkills, model: Model, starts: Array, limit: int, rng: np.random.Generator
) -> list[float]:
    """For l = 1 and up, as a share of all combinations of the controlled features' values.

    Each chain runs once, and goes on from where its first l − 1 skills ended. Falls do not count.
    """
    header, (plans, plan_of) = skills.header, skills.over(model.rows)
    factors, count = Factors(skills.inputs, model.rows), len(plan_of)
    features = [v for v in header.roles.features if v.name not in header.uncontrolled]
    label, limit = factors.label(features), min(limit, header.horizon)
    lengths = [length for length in range(1, LONGEST + 1) if count**length <= _MOST_CHAINS]

    def distinct_ends(start: int, rng: np.random.Generator) -> list[int]:
        states, found = np.array([start]), []
        for _ in lengths:
            arrivals = np.zeros(len(label) + 1, np.int64)
            for own in plan_of:
                seed = int(rng.integers(2**31))
                finals = simulate(model.dynamics, plans, own[states], states, limit, seed)
                arrivals += np.bincount(finals, minlength=len(arrivals))
            states = np.arange(len(label)).repeat(arrivals[:-1])
            found.append(len(np.unique(label[arrivals[:-1] > 0])))
        return found

    if not len(starts):
        return []
    with ThreadPoolExecutor(cores()) as pool:
        ends = list(pool.map(distinct_ends, starts, rng.spawn(len(starts))))
    return (np.mean(ends, axis=0) / math.prod(map(factors.value_count, features))).tolist()


def area(coverage: list[float]) -> float | None:
    """Under the curve from l = 1 to 5, by the trapezoid rule."""
    return float(np.trapezoid(coverage)) if len(coverage) == LONGEST else None


def _model(skills: TableSkills, world: World, columns: Array, rng: np.random.Generator) -> Model:
    """A built-in world's true table, or counts from fresh exploration."""
    if isinstance(batch := world.batch, TabledBatch):
        ends = batch.is_terminal[batch.dynamics.successors]
        successors = np.where(ends, len(batch.rows), batch.dynamics.successors)
        return Model(batch.rows[:, columns], batch.dynamics._replace(successors=successors))
    header = skills.header
    experience = Experience(len(columns), header.actions.choices)
    steps = min(_TRIES * len(skills.arrays["states"]) * experience.choices, _MOST_STEPS)
    budget = world.steps + max(steps, world.copies)
    while budget - world.steps >= world.copies:
        explore(experience, Round(world, header.horizon, budget, rng), columns, rng, lambda: None)
    return Model(experience.states, experience.dynamics())
