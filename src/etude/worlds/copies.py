"""Copies of an environment, stepped one after another in this process."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from etude.core.actions import Actions
from etude.core.arrays import Array
from etude.core.variables import Layout
from etude.worlds.source import Env


class Step(NamedTuple):
    rows: Array  # (n, width): the true next state, also where the episode ended
    terminated: Array  # (n,)
    truncated: Array  # (n,)


class Copies:
    """Each observation is read into a row at once, as its environment may overwrite it later."""

    def __init__(self, envs: Sequence[Env], layout: Layout, actions: Actions) -> None:
        self._envs, self._layout, self._actions = envs, layout, actions

    def reset(self, which: Array, seeds: Array) -> Step:
        """A negative seed continues that copy's own random stream."""
        result = self._blank(len(which))
        for row, index, seed in zip(result.rows, which.tolist(), seeds.tolist(), strict=True):
            obs, info = self._envs[index].reset(seed=seed if seed >= 0 else None)
            self._layout.read(obs, info, row)
        return result

    def step(self, which: Array, commands: Array) -> Step:
        result = rows, terminated, truncated = self._blank(len(which))
        actions = self._actions.decode(commands)
        for i, index in enumerate(which.tolist()):
            obs, _, terminated[i], truncated[i], info = self._envs[index].step(actions[i])
            self._layout.read(obs, info, rows[i])
        return result

    def _blank(self, n: int) -> Step:
        return Step(np.empty((n, self._layout.width)), np.zeros(n, bool), np.zeros(n, bool))
