"""Learn a group's skills in the estimated model: plan against the discriminator, refit, repeat."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from etude.core.arrays import Array
from etude.core.errors import LimitError
from etude.tabular import discriminator
from etude.tabular.factors import Factors, states_by_label
from etude.tabular.groups import Group
from etude.tabular.kernels import Dynamics, simulate, solve
from etude.tabular.objective import SideEffectCost, TabularObjective
from etude.tabular.seeding import first_outcomes

MAX_PLAN_ENTRIES = 400_000_000  # over all groups

_LANES = 32  # problems solved side by side
_SAMPLES = 40  # executions of each skill from each value of the target


class Solution(NamedTuple):
    plans: Array  # (P, S); plan 0 stops at once
    plan_of: Array  # (skills, S)
    bits: float  # the information that the target's final value has on the skill


class _Problem(NamedTuple):
    """What a plan depends on. Starts and skills that agree on it share the plan."""

    outcomes: tuple[tuple[int, float], ...]  # (value, posterior) where the posterior is not 0
    home: int  # a state that has the start's values of the guarded variables


@dataclass(frozen=True)
class Planner:
    objective: TabularObjective
    cost: SideEffectCost
    factors: Factors
    dynamics: Dynamics
    horizon: int
    most_entries: int  # for one group
    pool: Executor

    def learn(self, group: Group, rng: np.random.Generator) -> Solution:
        label = self.factors.label(group.told_by)
        values = label.max() + 1
        lowest, highest = self.objective.stop_reward(np.array([0.0, 1.0]), group.skills)

        def worth(distances: Array) -> Array:
            return np.maximum(1 - self.cost(distances) / (highest - lowest), 0, dtype=float)

        outcomes = first_outcomes(group, self.factors, self.dynamics, worth, rng)
        shares = discriminator.fit(outcomes, values)
        solved: dict[_Problem, Array] = {}
        for _ in range(1 + self.objective.tables.refits):
            problems, plan_of = self._pose(group, label, shares)
            solved = self._solve_all(problems, solved, partial(self._solve, group, label))
            plans = np.stack([np.zeros(len(label), self._entry_type), *solved.values()])
            believed = shares
            shares = discriminator.fit(self._sample(label, plans, plan_of, rng), values)
            if not (shares != believed).nnz:
                break
        return Solution(plans, plan_of, discriminator.information(shares, group.skills))

    @property
    def _entry_type(self) -> np.dtype[np.unsignedinteger]:
        return np.min_scalar_type(self.dynamics.choices)

    def _pose(
        self, group: Group, label: Array, shares: sparse.csr_array
    ) -> tuple[list[_Problem], Array]:
        """The distinct problems, and each (skill, start)'s plan: 0, or its problem's place + 1."""
        beliefs = discriminator.posterior(shares, group.skills)
        entries = list(zip(beliefs.indices.tolist(), beliefs.data.round(3).tolist(), strict=True))
        guarded = self.factors.label(group.guarded)
        homes = np.unique(guarded, return_index=True)[1][guarded]
        places: dict[_Problem, int] = {}
        plan_of = np.zeros((group.skills, len(label)), np.uint32)
        for value, starts in enumerate(states_by_label(label)):
            for skill in range(group.skills):
                row = value * group.skills + skill
                outcomes = tuple(entries[beliefs.indptr[row] : beliefs.indptr[row + 1]])
                if all(belief <= dict(outcomes).get(value, 0) for _, belief in outcomes):
                    continue  # nothing beats staying
                plan_of[skill, starts] = [
                    places.setdefault(_Problem(outcomes, home), len(places) + 1)
                    for home in homes[starts].tolist()
                ]
        if len(places) * len(label) > self.most_entries:
            raise LimitError(
                f"The skills for {group.target or 'the features'} need {len(places):,} plans over "
                f"{len(label):,} states: {len(places) * len(label):,} entries, where there is room "
                f"for {self.most_entries:,}. Name fewer variables, targets or skills."
            )
        return list(places), plan_of

    def _solve_all(
        self,
        problems: list[_Problem],
        known: dict[_Problem, Array],
        solve_some: Callable[[list[_Problem]], Array],
    ) -> dict[_Problem, Array]:
        new = [problem for problem in problems if problem not in known]
        chunks = [new[i : i + _LANES] for i in range(0, len(new), _LANES)]
        for chunk, plans in zip(chunks, self.pool.map(solve_some, chunks), strict=True):
            known.update(zip(chunk, plans, strict=True))
        return {problem: known[problem] for problem in problems}

    def _solve(self, group: Group, label: Array, problems: list[_Problem]) -> Array:
        """Plans, (problems, S)."""
        beliefs = np.zeros((len(problems), label.max() + 1))
        for belief, problem in zip(beliefs, problems, strict=True):
            for value, posterior in problem.outcomes:
                belief[value] = posterior
        homes = [problem.home for problem in problems]
        distances = self.factors.distances(group.guarded, homes, np.arange(len(label)))
        stop = self.objective.stop_reward(beliefs, group.skills)[:, label] - self.cost(distances)
        values = np.empty((len(label) + 1, len(problems)), np.float32)
        values[:-1], values[-1] = stop.T, stop.min(axis=1) - self.objective.tables.fall_penalty
        plans = solve(self.dynamics, values, self.objective.tables.step_cost)
        return plans.T.astype(self._entry_type, order="C")

    def _sample(
        self, label: Array, plans: Array, plan_of: Array, rng: np.random.Generator
    ) -> Array:
        """The values in which executions end, (U × skills, samples), or -1 where they fall."""
        by_value = states_by_label(label)
        starts = np.array([np.resize(rng.permutation(s), _SAMPLES) for s in by_value]).ravel()
        ending = np.append(label, -1).astype(np.int32)

        def run(own_plans: Array, seed: int) -> Array:
            finals = simulate(self.dynamics, plans, own_plans[starts], starts, self.horizon, seed)
            return ending[finals].reshape(len(by_value), _SAMPLES)

        outcomes = self.pool.map(run, plan_of, rng.integers(2**31, size=len(plan_of)))
        return np.stack(list(outcomes), axis=1).reshape(-1, _SAMPLES)
