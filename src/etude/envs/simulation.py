"""A fast batch for environments whose observation and info are slices of one state vector."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from etude.core.actions import Actions
from etude.core.arrays import Array
from etude.core.variables import Layout
from etude.worlds.copies import Step


class Simulation(Protocol):
    """Copies of a world. Its Gymnasium environment is the same code with one copy."""

    states: Array  # (copies, S)

    def describe(self, state: Array) -> tuple[dict[str, Array], dict[str, Any]]:
        """(S,) -> the observation and the info. It may only index `state`."""

    def reset(self, copy: int, rng: np.random.Generator) -> None: ...

    def step(self, which: Array, actions: Array) -> Array:
        """The rewards, (n,)."""


class SimulationBatch:
    """See `worlds.native`. Only the time limit ends an episode."""

    def __init__(
        self,
        make: Callable[[int], Simulation],
        *,
        count: int,
        layout: Layout,
        actions: Actions,
        time_limit: int | None,
        is_task: bool,
    ) -> None:
        self._simulation, self._actions, self._is_task = make(count), actions, is_task
        places = np.arange(self._simulation.states.shape[1])
        self._columns = layout.row(*self._simulation.describe(places), "in a batch")[0].astype(int)
        self._limit, self._ages = time_limit or np.inf, np.zeros(count, int)
        self._generators: dict[int, np.random.Generator] = {}

    def reset(self, which: Array, seeds: Array) -> Step:
        for copy, seed in zip(which.tolist(), seeds.tolist(), strict=True):
            if seed >= 0:
                self._generators[copy] = np.random.default_rng(seed)
            self._simulation.reset(copy, self._generators[copy])
        self._ages[which] = 0
        return self._outcome(which, np.zeros(len(which)))

    def step(self, which: Array, commands: Array) -> Step:
        rewards = self._simulation.step(which, np.array(self._actions.decode(commands), float))
        self._ages[which] += 1
        return self._outcome(which, rewards if self._is_task else np.zeros(len(which)))

    def _outcome(self, which: Array, rewards: Array) -> Step:
        rows = self._simulation.states[which[:, None], self._columns]
        return Step(rows, np.zeros(len(which), bool), self._ages[which] >= self._limit, rewards)
