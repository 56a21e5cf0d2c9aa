"""Many copies of a grid, stepped by compiled code from a table of its rules."""

from functools import lru_cache

import numpy as np

from etude.core.actions import Actions
from etude.core.arrays import Array
from etude.core.variables import Layout
from etude.envs.grid_rules import MOVES, Rules, State
from etude.tabular.kernels import Dynamics, step_each
from etude.worlds.copies import Step

_DRAWN_AHEAD = 256


class GridTable:
    """Every state that can follow a reset. Those on plain cells, empty-handed, come first."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.states = [State(cell) for cell in rules.plain]
        self.numbers = {state: number for number, state in enumerate(self.states)}
        offsets, successors, chances = [0], [], []
        for state in self.states:  # it grows meanwhile
            for action in range(len(MOVES)):
                for after, chance in rules.outcomes(state, action).items():
                    if after not in self.numbers:
                        self.numbers[after] = len(self.states)
                        self.states.append(after)
                    successors.append(self.numbers[after])
                    chances.append(chance)
                offsets.append(len(successors))
        self.dynamics = Dynamics(
            np.array(offsets), np.array(successors), np.array(chances, np.float32), len(MOVES)
        )
        self.is_goal = np.array([rules.is_goal(state) for state in self.states])

    def rows(self, layout: Layout) -> Array:
        """(S, layout.width)"""
        rows = np.empty((len(self.states), layout.width))
        for state, row in zip(self.states, rows, strict=True):
            layout.read(self._rules.observation(state), {}, row)
        return rows


table_of = lru_cache(maxsize=4)(GridTable)


class GridBatch:
    """From the same seeds it draws the same numbers as `Grid`, and so takes the same steps."""

    def __init__(
        self,
        rules: Rules,
        task: bool,
        task_limit: int | None,
        *,
        count: int,
        layout: Layout,
        actions: Actions,
        time_limit: int | None,
        is_task: bool,
    ) -> None:
        table = table_of(rules)
        self.dynamics, self.rows = table.dynamics, table.rows(layout)
        self.is_terminal = table.is_goal & task
        self._start_count, self._reward = 1 if task else len(rules.plain), float(is_task)
        self._limit = min(task_limit or np.inf, time_limit or np.inf)
        self._states, self._ages = np.zeros((2, count), np.int64)
        self._generators: dict[int, np.random.Generator] = {}
        self._chances = np.empty((count, _DRAWN_AHEAD))
        self._used = np.zeros(count, np.int64)

    def reset(self, which: Array, seeds: Array) -> Step:
        is_seeded = seeds >= 0
        for copy, seed in zip(which[is_seeded].tolist(), seeds[is_seeded].tolist(), strict=True):
            self._generators[copy] = np.random.default_rng(seed)
        self._used[which[is_seeded]] = _DRAWN_AHEAD
        states = (self._draw(which) * self._start_count).astype(np.int64)
        self._states[which], self._ages[which] = states, 0
        goes_on = np.zeros(len(which), bool)
        return Step(self.rows[states], goes_on, goes_on, np.zeros(len(which)))

    def step(self, which: Array, commands: Array) -> Step:
        actions = commands[:, -1].astype(np.int64)
        states = step_each(self.dynamics, self._states[which], actions, self._draw(which))
        ages = self._ages[which] + 1
        self._states[which], self._ages[which] = states, ages
        ends = self.is_terminal[states]
        return Step(self.rows.take(states, axis=0), ends, ages >= self._limit, ends * self._reward)

    def _draw(self, which: Array) -> Array:
        used = self._used[which]
        for copy in which[used == _DRAWN_AHEAD].tolist():
            self._generators[copy].random(out=self._chances[copy])
        used %= _DRAWN_AHEAD
        self._used[which] = used + 1
        return self._chances.take(which * _DRAWN_AHEAD + used)
