"""The focused paper's schedule: Q-learning, in which a step teaches one skill about one start.

A short survey comes first, to list the states and their ranges. Its transitions teach nothing.
"""

import math
from functools import cached_property

import numpy as np

from etude.core.arrays import Array, Arrays, prefixed, section
from etude.core.config import Config
from etude.core.errors import LimitError
from etude.core.targeted import Targeted
from etude.core.trainer import Row, Tick
from etude.skills.table import TableSkills
from etude.tabular import plans, q_kernels
from etude.tabular.objective import TabularObjective
from etude.tabular.q_group import QGroup
from etude.tabular.q_kernels import Executions, Rates
from etude.tabular.trainer import Survey, TabularTrainer
from etude.worlds.rounds import Round, round_rng
from etude.worlds.world import World

_LONGEST_SURVEY = 1_000_000  # steps, and no more than a tenth of the budget
_MOST_CELLS = 100_000_000


class QSkillTrainer(TabularTrainer):
    def __init__(
        self, objective: TabularObjective, wrapper: Targeted | None, config: Config, world: World
    ) -> None:
        super().__init__(objective, wrapper, config, world)
        assert objective.q_learning is not None
        self._settings, self._rounds = objective.q_learning, 0
        survey = min(config.steps // 10, _LONGEST_SURVEY)
        self._survey_steps = max(1, survey // world.copies) * world.copies

    def round(self, tick: Tick) -> Row:
        """Each round is one group's, and the groups take turns."""
        if self._world.steps < self._survey_steps:
            return self._explore(self._survey_steps, tick)
        self._practise(self._groups[self._rounds % len(self._groups)])
        self._rounds += 1
        tick()
        return {"states": len(self._experience)}

    def state(self) -> Arrays:
        state = super().state() | {"rounds": np.array(self._rounds)}
        for place, group in enumerate(self._groups if self._rounds else ()):
            state |= prefixed(f"group-{place}", group.state())
        return state

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self._rounds = int(state["rounds"])
        for place, group in enumerate(self._groups if self._rounds else ()):
            group.restore(section(f"group-{place}", state))

    def finish(self) -> tuple[TableSkills, Row]:
        solutions = [group.solution() for group in self._groups]
        return self._skills(self._surveyed, solutions, self._settings.limit)

    @cached_property
    def _surveyed(self) -> Survey:
        return self._survey()

    @cached_property
    def _groups(self) -> list[QGroup]:
        rewards, choices = self._surveyed.rewards, self._config.actions.choices
        room, rng = plans.MAX_PLAN_ENTRIES // len(rewards), np.random.default_rng(self._config.seed)
        return [QGroup(reward, self._settings, choices, room, rng) for reward in rewards]

    @cached_property
    def _box(self) -> tuple[Array, Array, Array]:
        """See `q_kernels.number`."""
        states = self._experience.states
        low, sizes = states.min(axis=0), np.ptp(states, axis=0).astype(np.int64) + 1
        if (cells := math.prod(sizes.tolist())) > _MOST_CELLS:
            raise LimitError(
                f"The variables' ranges span {cells:,} states, and Q-learning's limit is "
                f"{_MOST_CELLS:,}. Use the default preset, or fewer variables."
            )
        numbers = np.zeros(sizes, np.int32)
        numbers[tuple((states - low).astype(int).T)] = np.arange(len(states)) + 1
        return low, sizes, numbers.ravel()

    def _practise(self, group: QGroup) -> None:
        config, world, settings = self._config, self._world, self._settings
        rng = round_rng(config.seed, world.steps)
        q_kernels.seed(int(rng.integers(2**31)))
        # Short episodes, since what has been collected comes back only with a reset.
        episodes = Round(world, min(config.horizon, 2 * settings.limit), config.steps, rng)
        rates = Rates(
            settings.discount,
            settings.step_size * (1 - 0.9 * world.steps / config.steps),
            settings.limit,
            settings.epsilon,
            settings.practice,
            settings.practice_epsilon,
        )
        skill, start, state, action, age = np.full((5, world.copies), -1)
        now = Executions(
            skill,
            start,
            state,
            action,
            age,
            is_practice=np.zeros(world.copies, bool),
            ended=np.empty((episodes.left * world.copies, 3), np.int64),
            ended_count=np.zeros(1, np.int64),
        )
        tables = (group.q, group.view, group.pay(), rates, now)
        states = borrowed = self._number(episodes.rows)
        while episodes.left:
            moves = episodes.step(q_kernels.act(*tables, states, borrowed))
            states = self._number(moves.after)
            q_kernels.learn(*tables, states, moves.fell)
            if moves.ended.any():
                now.age[moves.ended] = -1
                states = self._number(episodes.rows)
        group.remember(now.ended[: now.ended_count[0]])

    def _number(self, rows: Array) -> Array:
        return q_kernels.number(rows, self._columns, *self._box)
