"""Skills as look-up tables."""

import itertools

import numpy as np

from etude.core.arrays import Array, Arrays
from etude.skills.base import Behaviour, Header, Skills, require

STOP = 0  # in a plan; action a is written a + 1


class TableSkills(Skills):
    """Arrays: `states` (S, inputs.width), `plans` (P, S) and `plan_of` (skills, S).

    Skill z, started in state s0, follows `plans[plan_of[z, s0]]`: starts that pose the same
    problem share a plan. A skill also stops at the horizon, and in a state it has never seen.
    """

    def __init__(self, header: Header, arrays: Arrays) -> None:
        super().__init__(header, arrays)
        self.inputs = header.roles.state()
        states, self._plans, self._plan_of = arrays["states"], arrays["plans"], arrays["plan_of"]
        require(header.prior.kind == "discrete", "tabular skills must be discrete")
        require(header.actions.dimensions == 0, "tabular skills need discrete actions")
        require(states.shape[1:] == (self.inputs.width,), "the states do not fit the variables")
        require(self._plans.shape[1:] == (len(states),), "the plans do not fit the states")
        require(self._plan_of.shape == (header.prior.size, len(states)), "a skill has no plans")
        require(self._plans.dtype.kind == self._plan_of.dtype.kind == "u", "a table is not whole")
        require(self._plans.max() <= header.actions.choices, "a plan has an unknown action")
        require(self._plan_of.max() < len(self._plans), "a skill has an unknown plan")
        self._index = {tuple(state): index for index, state in enumerate(states.tolist())}

    def begin(self, codes: Array, starts: Array) -> Behaviour:
        origins = self._look_up(starts)
        plans = self._plan_of[codes.argmax(axis=1), origins]
        ages = itertools.count()

        def behave(rows: Array) -> tuple[Array, Array]:
            states = self._look_up(rows)
            entries = self._plans[plans, states]
            too_old = next(ages) >= self.header.horizon
            stops = (entries == STOP) | (origins < 0) | (states < 0) | too_old
            return entries[:, None] - 1.0, stops

        return behave

    def untrained(self, rng: np.random.Generator) -> "TableSkills":
        count, states = self._plan_of.shape
        plans = rng.integers(self.header.actions.choices + 1, size=(count, states), dtype=np.uint16)
        plan_of = np.arange(count, dtype=np.uint32)[:, None].repeat(states, axis=1)
        return TableSkills(self.header, self.arrays | {"plans": plans, "plan_of": plan_of})

    def _look_up(self, rows: Array) -> Array:
        return np.array([self._index.get(tuple(row), -1) for row in rows.tolist()])
