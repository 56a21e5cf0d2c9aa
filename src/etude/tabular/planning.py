"""Learn a group's skills in the estimated model: plan against the reward, refit it, repeat."""

from collections.abc import Collection
from concurrent.futures import Executor
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from etude.core.arrays import Array
from etude.core.variables import Variable
from etude.tabular.factors import combine, first_of_each, states_by_label
from etude.tabular.kernels import Dynamics, simulate, solve
from etude.tabular.outcomes import Outcomes
from etude.tabular.plans import Solution, entry_type, require_room
from etude.tabular.rewards import GroupReward, Tally, Term
from etude.tabular.seeding import first_outcomes

_LANES = 32  # problems solved side by side
_SAMPLES = 40  # executions of each skill from each value of the target
# The weight of "no skill". It pays more for an outcome that a skill reaches reliably than for one
# that it meets now and then, such as the start where it sometimes has to give up.
_DOUBT = 0.5


class _Problem(NamedTuple):
    """What a plan depends on. Starts and skills that agree on it share the plan."""

    gains: tuple[bytes, ...]  # each term's row
    home: int  # the start's values of the guarded variables that can be put back


class Planner:
    """A change to a `one_way` variable is charged as it happens, since it cannot be undone.

    The plan then need not know where such variables began, so far more starts share it.
    """

    def __init__(
        self,
        reward: GroupReward,
        dynamics: Dynamics,
        one_way: Collection[Variable],
        horizon: int,
        pool: Executor,
    ) -> None:
        self._reward, self._dynamics, self._horizon, self._pool = reward, dynamics, horizon, pool
        self._group, self._factors, self._label = reward.group, reward.factors, reward.label
        self._restorable = [v for v in self._group.guarded if v not in one_way]
        self._homes = self._factors.label(self._restorable)
        pairs = dynamics.pairs()
        states = pairs // dynamics.choices
        successors = np.where(dynamics.successors < len(self._label), dynamics.successors, states)
        lasting = [v for v in self._group.guarded if v in one_way]
        harm = reward.cost(self._factors.changes(lasting, states, successors))
        self._harm = np.bincount(pairs, harm * dynamics.probabilities, len(dynamics.offsets) - 1)

    def learn(self, rng: np.random.Generator, most_entries: int) -> Solution:
        seeded = self._reward.tally(*first_outcomes(self._reward, self._dynamics, rng))
        told, others = self._fit(seeded._replace(others=sparse.csr_array(seeded.others.shape)))
        solved: dict[_Problem, Array] = {}
        for _ in range(1 + self._reward.objective.tables.refits):
            terms = self._reward.terms(told, others)
            examples, plan_of = self._pose(terms)
            require_room(self._group, len(examples), len(self._label), most_entries)
            solved = {problem: solved[problem] for problem in examples if problem in solved}
            new = [problem for problem in examples if problem not in solved]
            chunks = [new[i : i + _LANES] for i in range(0, len(new), _LANES)]
            posed = [np.array([examples[problem] for problem in chunk]) for chunk in chunks]
            answers = self._pool.map(partial(self._solve, terms), posed)
            for chunk, answer in zip(chunks, answers, strict=True):
                solved.update(zip(chunk, answer, strict=True))
            stop = np.zeros(len(self._label), entry_type(self._dynamics.choices))
            plans = np.stack([stop, *(solved[problem] for problem in examples)])
            believed = told.shares
            told, others = self._fit(self._sample(plans, plan_of, rng))
            if len(terms) == 1 and not (told.shares != believed).nnz:
                break
        return Solution(plans, plan_of, told.bits())

    def _fit(self, tally: Tally) -> tuple[Outcomes, Outcomes]:
        told, others = self._reward.outcomes(tally)
        # Rounded, so that sampling noise does not split starts that pose the same problem.
        told.shares.data = told.shares.data.round(1)
        told.shares.eliminate_zeros()
        return told._replace(doubt=_DOUBT), others

    def _rows(self, term: Term, skills: Array, starts: Array) -> Array:
        return (self._label[starts] * self._group.skills + skills) % term.payoff.gains.shape[0]

    def _pose(self, terms: list[Term]) -> tuple[dict[_Problem, tuple[int, int]], Array]:
        """A (skill, start) for each distinct problem, and everyone's plan: 0, or its place + 1."""
        plan_of = np.zeros((self._group.skills, len(self._label)), np.uint32)
        skills, starts = np.indices(plan_of.shape).reshape(2, -1)
        if len(terms) == 1:  # nothing beats staying on the best value
            gains, rows = terms[0].payoff.gains, self._rows(terms[0], skills, starts)
            moves = gains[rows, self._label[starts]] < gains.max(axis=1).toarray().ravel()[rows]
            skills, starts = skills[moves], starts[moves]
        kinds, contents = self._homes[starts], []
        for term in terms:
            texts, kind_of = _distinct_rows(term.payoff.gains)
            kind = kind_of[self._rows(term, skills, starts)]
            kinds = combine(kinds, kind)
            contents.append((texts, kind))
        plan_of[skills, starts] = kinds + 1
        examples = {}
        for first in first_of_each(kinds).tolist():
            rows_there = tuple(texts[kind[first]] for texts, kind in contents)
            examples[_Problem(rows_there, self._homes[starts[first]])] = (
                skills[first],
                starts[first],
            )
        return examples, plan_of

    def _solve(self, terms: list[Term], examples: Array) -> Array:
        """Plans, (problems, S), for skills and starts (problems, 2)."""
        objective, (skills, starts) = self._reward.objective, examples.T
        pay = sum(
            t.payoff.gains[self._rows(t, skills, starts)].toarray()[:, t.label] for t in terms
        )
        assert isinstance(pay, np.ndarray)
        distances = self._factors.distances(self._restorable, starts, np.arange(pay.shape[1]))
        stop = pay - self._reward.cost(distances)
        values = np.empty((pay.shape[1] + 1, len(pay)), np.float32)
        values[:-1], values[-1] = stop.T, stop.min(axis=1) - objective.tables.fall_penalty
        step_costs = np.full(values.shape, objective.tables.step_cost, np.float32)
        if objective.paid == "visit":
            # A stopped skill stays put, so a step on the way loses only its share of the horizon.
            step_costs[:-1] += (pay.max(axis=1) - pay.T) / self._horizon
        plans = solve(self._dynamics, values, step_costs, self._harm)
        return plans.T.astype(entry_type(self._dynamics.choices), order="C")

    def _sample(self, plans: Array, plan_of: Array, rng: np.random.Generator) -> Tally:
        by_value = states_by_label(self._label)
        starts = np.array([np.resize(rng.permutation(s), _SAMPLES) for s in by_value]).ravel()

        def run(own_plans: Array, seed: int) -> Array:
            return simulate(self._dynamics, plans, own_plans[starts], starts, self._horizon, seed)

        count = len(plan_of)
        finals = np.concatenate(list(self._pool.map(run, plan_of, rng.integers(2**31, size=count))))
        skills = np.arange(count).repeat(len(starts))
        return self._reward.tally(skills, np.tile(starts, count), finals)


def _distinct_rows(matrix: sparse.csr_array) -> tuple[list[bytes], Array]:
    """The different rows' contents, and each row's place among them."""
    places: dict[bytes, int] = {}
    ends = matrix.indptr.tolist()
    contents = (
        matrix.indices[a:b].tobytes() + matrix.data[a:b].tobytes() for a, b in pairwise(ends)
    )
    place_of = np.array([places.setdefault(content, len(places)) for content in contents])
    return list(places), place_of
