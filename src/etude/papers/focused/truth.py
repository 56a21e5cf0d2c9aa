"""Measures from a grid's true table: over all its starts, and beside the best that is possible."""

from typing import Any

import gymnasium
import numpy as np

from etude.core.arrays import Array
from etude.envs.grid_batch import table_of
from etude.envs.grid_rules import Rules
from etude.measures.formulas import clean_fetch_rate
from etude.skills.table import TableSkills
from etude.tabular.episodes import Choices, Task
from etude.tabular.kernels import simulate, solve

_SAMPLES = 100  # executions of each skill from each start
_FAR = 1000.0  # values on this scale lose nothing to the solver's tolerance


class Truth:
    """The first states of the table are the starts: empty-handed, on each plain cell."""

    def __init__(self, env_id: str, **kwargs: Any) -> None:
        env: Any = gymnasium.make(env_id, task=True, **kwargs)
        self.rules: Rules = env.unwrapped.rules
        self.table = table = table_of(self.rules)
        limit = env.unwrapped.task_limit or env.spec.max_episode_steps
        self.task = Task(table.dynamics, 0, table.is_goal, limit)
        self.starts = np.arange(len(self.rules.plain))
        cells = {cell: place for place, cell in enumerate(self.rules.letters)}
        bits = self.rules.bits.values()
        # Position, then the items, then the mud.
        self._values = np.array(
            [[cells[s.cell], *(s.taken & bit > 0 for bit in bits), *s[2:]] for s in table.states]
        )
        self.broken = self._values[:, 1 + len(self.rules.wanted) : -2].sum(axis=1)

    def choices(self, skills: TableSkills | None, has_primitives: bool = False) -> Choices:
        if skills is None:
            states = len(self.table.states)
            return Choices(
                np.zeros((1, states), np.uint8), np.zeros((0, states), np.uint32), 1, True
            )
        tables = skills.over(self.table.rows(skills.inputs))
        return Choices(*tables, skills.header.horizon, has_primitives)

    def finals(self, choices: Choices, seed: int) -> Array:
        """Where the skills end, (starts, samples, skills)."""
        starts, count = self.starts.repeat(_SAMPLES * len(choices.plan_of)), len(choices.plan_of)
        plan_of = choices.plan_of[np.arange(len(starts)) % count, starts]
        finals = simulate(self.table.dynamics, choices.plans, plan_of, starts, choices.limit, seed)
        return finals.reshape(len(self.starts), _SAMPLES, count)

    def clean_fetches(self, finals: Array) -> float:
        changed = self._changed(finals).reshape(-1, finals.shape[2], self._values.shape[1])
        return clean_fetch_rate(changed, range(1, 1 + len(self.rules.wanted)))

    def best_clean_fetches(self) -> float:
        rates = []
        for name in self.rules.wanted:
            bit = self.rules.bits[self.rules.items[name]]
            fetched = [self.table.states[start]._replace(taken=bit) for start in self.starts]
            chances = self._best_chances(np.array([self.table.numbers[s] for s in fetched]))
            rates.append(chances.diagonal().mean())
        return float(np.mean(rates))

    def side_effects(self, finals: Array, skills: TableSkills) -> tuple[float, float]:
        """Of the position skills, and the least that reaching their usual ends allows."""
        finals = finals[..., np.array(skills.header.targets) == "position"]
        is_clean = finals < len(self.starts)
        ends = np.array(
            [
                [np.bincount([start, *ends[ends < len(self.starts)]]).argmax() for ends in each.T]
                for start, each in enumerate(finals)
            ]
        )
        best = np.take_along_axis(self._best_chances(self.starts)[self.starts], ends, axis=1)
        return float(1 - is_clean.mean()), float(1 - best.mean())

    def fewest_steps(self) -> float:
        """Expected, for the best policy over primitive actions."""
        values = np.append(np.where(self.table.is_goal, 0, -_FAR), -_FAR)[:, None]
        return float(-self._solved(values, step_cost=1)[self.task.start, 0])

    def _changed(self, finals: Array) -> Array:
        return self._values[finals] != self._values[self.starts, None, None]

    def _best_chances(self, goals: Array) -> Array:
        """Of ever reaching each of the states `goals`, (S, goals)."""
        values = _FAR * (np.arange(len(self.table.states) + 1)[:, None] == goals)
        return self._solved(values, step_cost=1e-3) / _FAR

    def _solved(self, values: Array, step_cost: float) -> Array:
        values, dynamics = values.astype(np.float32), self.table.dynamics
        solve(dynamics, values, np.full_like(values, step_cost), np.zeros(len(dynamics.offsets)))
        return values
