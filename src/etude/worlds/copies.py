"""Copies of an environment, stepped one after another in this process."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np

from etude.core.actions import Actions
from etude.core.arrays import Array
from etude.core.errors import EnvError
from etude.core.variables import Layout
from etude.worlds.source import Env, Source


class Step(NamedTuple):
    rows: Array  # (n, width): the true next state, also where the episode ended
    terminated: Array  # (n,)
    truncated: Array  # (n,)
    rewards: Array  # (n,): zeros, unless the copies are a task


class Copies:
    """Each observation is read into a row at once, as its environment may overwrite it later.

    Only a task's reward is read, so discovery cannot depend on one.
    """

    def __init__(
        self, envs: Sequence[Env], layout: Layout, actions: Actions, is_task: bool
    ) -> None:
        self._envs, self._layout, self._actions, self._is_task = envs, layout, actions, is_task

    def reset(self, which: Array, seeds: Array) -> Step:
        """A negative seed continues that copy's own random stream."""
        result = self._blank(len(which))
        for row, index, seed in zip(result.rows, which.tolist(), seeds.tolist(), strict=True):
            obs, info = self._envs[index].reset(seed=seed if seed >= 0 else None)
            self._layout.read(obs, info, row)
        return result

    def step(self, which: Array, commands: Array) -> Step:
        result = rows, terminated, truncated, rewards = self._blank(len(which))
        actions = self._actions.decode(commands)
        for i, index in enumerate(which.tolist()):
            obs, reward, terminated[i], truncated[i], info = self._envs[index].step(actions[i])
            self._layout.read(obs, info, rows[i])
            if self._is_task:
                rewards[i] = _number(reward)
        return result

    def _blank(self, n: int) -> Step:
        rows = np.empty((n, self._layout.width))
        return Step(rows, np.zeros(n, bool), np.zeros(n, bool), np.zeros(n))


@contextmanager
def open_copies(
    source: Source, count: int, layout: Layout, actions: Actions, is_task: bool
) -> Iterator[Copies]:
    with ExitStack() as cleanup:
        envs = [cleanup.enter_context(source.closing(source.make())) for _ in range(count)]
        yield Copies(envs, layout, actions, is_task)


def _number(reward: Any) -> float:
    try:
        return float(np.asarray(reward).item())
    except TypeError, ValueError:
        raise EnvError(f"A task's reward must be one number, not {reward!r:.60}.") from None
