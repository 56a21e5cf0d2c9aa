"""Skills as look-up tables."""

from collections.abc import Sequence

import numpy as np

from etude.core.arrays import Array, Arrays
from etude.skills.base import Header, Skills, require

STOP = 0  # in a plan; action a is written a + 1


class StateIndex:
    """Rows (n, width) -> their places among `states`, or -1."""

    def __init__(self, states: Array) -> None:
        self._places = {tuple(state): place for place, state in enumerate(states.tolist())}

    def __call__(self, rows: Array) -> Array:
        return np.array([self._places.get(tuple(row), -1) for row in rows.tolist()], int)


class TableSkills(Skills):
    """Arrays: `states` (S, inputs.width), `plans` (P, S) and `plan_of` (skills, S).

    Skill z, started in state s0, follows `plans[plan_of[z, s0]]`: starts that pose the same
    problem share a plan. A skill also stops at the horizon, and in a state it has never seen.
    """

    can_stop = can_refuse = True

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
        self._look_up = StateIndex(states)

    def begin(self, codes: Array, starts: Array) -> Array:
        origins = self._look_up(starts)
        plans = self._plan_of[codes.argmax(axis=1), origins].astype(int)
        return np.where(origins < 0, -1, plans)[:, None]

    def behave(self, memory: Array, ages: Array | int, rows: Array) -> tuple[Array, Array]:
        plans, states = memory[:, 0], self._look_up(rows)
        entries = self._plans[plans, states]
        stops = (entries == STOP) | (plans < 0) | (states < 0) | (ages >= self.header.horizon)
        return entries[:, None] - 1.0, stops

    def would_move(self, rows: Array) -> Array:
        states = self._look_up(rows)
        return ((self._plans[self._plan_of[:, states], states] != STOP) & (states >= 0)).T

    def over(self, rows: Array) -> tuple[Array, Array]:
        """`plans` and `plan_of` for other states (S, inputs.width), which need not be known."""
        states = self._look_up(rows)
        plans = np.zeros((len(self._plans) + 1, len(rows)), self._plans.dtype)
        self._plans.take(states, axis=1, out=plans[:-1], mode="wrap")
        plans[:, states < 0] = STOP
        plan_of = np.where(states < 0, len(self._plans), self._plan_of[:, states])
        return plans, np.ascontiguousarray(plan_of, np.uint32)

    def only(self, kept: Sequence[int]) -> TableSkills:
        used, plan_of = np.unique(self._plan_of[list(kept)], return_inverse=True)
        arrays = {"plans": self._plans[used], "plan_of": plan_of.astype(self._plan_of.dtype)}
        return TableSkills(self.header.only(kept), self.arrays | arrays)

    def untrained(self, rng: np.random.Generator) -> TableSkills:
        count, states = self._plan_of.shape
        plans = rng.integers(self.header.actions.choices + 1, size=(count, states), dtype=np.uint16)
        plan_of = np.arange(count, dtype=np.uint32)[:, None].repeat(states, axis=1)
        return TableSkills(self.header, self.arrays | {"plans": plans, "plan_of": plan_of})
