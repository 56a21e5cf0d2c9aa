"""Q-learning on a task's reward, with a table over what the controller observes."""

import numpy as np

from etude.agents.agent import Agent
from etude.agents.decisions import Player
from etude.agents.options import Options
from etude.core.arrays import Array, Arrays
from etude.core.config import TaskConfig
from etude.core.errors import LimitError
from etude.core.trainer import Row, Tick
from etude.tabular.experience import MAX_STATES
from etude.tabular.objective import QLearning
from etude.tabular.values import Rule, Values, learn_each, meet, pick_each
from etude.worlds.rounds import Round, round_rng
from etude.worlds.world import World

_MAX_OUTCOMES = 50_000_000


class TaskTrainer:
    device = "cpu"

    def __init__(self, settings: QLearning, options: Options, config: TaskConfig, world: World):
        self._settings, self._options, self._config, self._world = settings, options, config, world
        self._rule = Rule.of(settings)
        self._index: dict[tuple[float, ...], int] = {}
        room = min(2 * config.steps, _MAX_OUTCOMES) + 2 * world.copies
        self._values = Values.blank(MAX_STATES, options.choices, room)

    def round(self, tick: Tick) -> Row:
        config, world, options = self._config, self._world, self._options
        rng = round_rng(config.seed, world.steps)
        episodes = Round(world, config.horizon, config.steps, rng)
        player = Player(options, episodes, self._settings.discount)
        epsilon = self._settings.epsilon_at(world.steps / config.steps)

        def choose(rows: Array, copies: Array) -> Array:
            states, allowed = self._number(rows), options.allowed(rows)
            chances = rng.random((len(rows), 2))
            return pick_each(self._values, self._rule, states, allowed, epsilon, chances)

        shares_steps = options.skills and options.primitives and not self._rule.step_size
        while episodes.left:
            commands, moves, done = player.step(choose)
            if shares_steps:
                # A skill's step is also a try of that primitive action.
                own = np.ones(world.copies, bool)
                own[done.copies[done.picks[:, -1] >= options.skill_choices]] = False
                choices = commands[:, -1] + options.skill_choices
                step = (moves.before, choices, moves.rewards, own, moves.after, moves.terminated)
                self._learn(*(field[own] for field in step))
            self._learn(
                done.before,
                done.picks[:, -1],
                done.rewards,
                done.durations,
                done.after,
                done.terminated,
            )
        tick()
        return player.summary() | {"states": len(self._index)}

    def state(self) -> Arrays:
        outcomes, states, _ = self._values.counters
        used = {"successor": outcomes + 1, "weight": outcomes + 1, "older": outcomes + 1}
        used["counters"] = 3
        tables = {name: a[: used.get(name, states)] for name, a in self._values._asdict().items()}
        return tables | {"states": self._states()}

    def restore(self, state: Arrays) -> None:
        self._index = {tuple(row): index for index, row in enumerate(state["states"].tolist())}
        for name, table in self._values._asdict().items():
            table[: len(state[name])] = state[name]

    def finish(self) -> tuple[Agent, Row]:
        tables = self.state()
        # An untried choice's value draws exploration, but says nothing about its worth.
        values = np.where(tables["tries"] > 0, tables["q"], np.finfo(float).min)
        controller = {"states": tables["states"], "values": values}
        return Agent.of(self._config, controller, self._options.skills), {}

    def _learn(
        self,
        before: Array,
        choices: Array,
        rewards: Array,
        durations: Array,
        after: Array,
        terminated: Array,
    ) -> None:
        if not len(before):
            return
        if self._values.counters[0] > _MAX_OUTCOMES:
            raise LimitError(
                f"The task has more than {_MAX_OUTCOMES:,} distinct transitions, the tabular "
                "engine's limit. Use engine='neural'."
            )
        states, afters = self._number(before), np.where(terminated, -1, self._number(after))
        choices, durations = choices.astype(int), durations.astype(int)
        learn_each(self._values, self._rule, states, choices, rewards, durations, afters)

    def _number(self, rows: Array) -> Array:
        """States are numbered as they are met."""
        index, known = self._index, len(self._index)
        seen = rows[:, : self._options.observe.width].tolist()
        states = np.array([index.setdefault(tuple(row), len(index)) for row in seen])
        if len(index) > MAX_STATES:
            raise LimitError(
                f"The task has more than {MAX_STATES:,} states, the tabular engine's limit. "
                "Name fewer variables in `observe`, or use engine='neural'."
            )
        if len(index) > known:
            numbers, firsts = np.unique(states, return_index=True)
            for allowed in self._options.allowed(rows[firsts[numbers >= known]]):
                meet(self._values, allowed)
        return states

    def _states(self) -> Array:
        return np.array(list(self._index)).reshape(-1, self._options.observe.width)
