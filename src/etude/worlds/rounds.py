"""Training runs in rounds. Each reseeds every copy, so a run can resume between them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from etude.core.arrays import Array
from etude.worlds.world import World

DEFAULT_HORIZON = 200


class Moves(NamedTuple):
    """One step of every copy."""

    before: Array  # (copies, width)
    after: Array  # (copies, width): never the next episode's first state
    fell: Array  # (copies,): terminated, and not by a hidden time limit
    ended: Array  # (copies,): terminated, truncated, or cut by the horizon or the round's end
    terminated: Array  # (copies,)
    is_whole: Array  # (copies,): ended by itself or at the horizon, in a copy that is never cut
    rewards: Array  # (copies,)


def round_rng(seed: int, steps_done: int) -> np.random.Generator:
    """All of a round's randomness. Nothing carries over, so checkpoints hold no generator."""
    return np.random.default_rng([seed, steps_done])


def evaluation_rng(seed: int) -> np.random.Generator:
    """A stream that no training uses."""
    return np.random.default_rng(seed).spawn(2)[1]


class Round:
    """A whole number of horizons in every copy, or what is left of the budget."""

    def __init__(self, world: World, horizon: int, budget: int, rng: np.random.Generator) -> None:
        self._world, self._horizon = world, horizon
        full = horizon * math.ceil(DEFAULT_HORIZON / horizon)
        self.left = min(full, (budget - world.steps) // world.copies)
        self._everyone = np.arange(world.copies)
        self._ages = np.zeros(world.copies, int)
        self._cuts = np.full(world.copies, horizon)
        self.rows = world.reset(self._everyone, rng.integers(2**31, size=world.copies))

    def cut(self, copies: Array, length: int) -> None:
        """Keep the episodes of `copies` shorter than the horizon."""
        self._cuts[copies] = min(length, self._horizon)

    def step(self, commands: Array) -> Moves:
        """Step every copy, and begin a new episode wherever one ended."""
        after, terminated, truncated, rewards = self._world.step(self._everyone, commands)
        self.left -= 1
        self._ages += 1
        is_over = terminated | truncated | (self._ages == self._cuts)
        is_whole, ended = is_over & (self._cuts == self._horizon), is_over | (self.left == 0)
        fell = self._world.time_limit.falls(self._ages, terminated)
        moves = Moves(self.rows, after, fell, ended, terminated, is_whole, rewards)
        self.rows = after
        if self.left and ended.any():
            which = np.flatnonzero(ended)
            self._ages[which] = 0
            self.rows = after.copy()
            self.rows[which] = self._world.reset(which, np.full(len(which), -1))
        return moves


def rounds(world: World, horizon: int, budget: int, rng: np.random.Generator) -> Iterator[Round]:
    """One after another, until the world has taken `budget` steps."""
    while world.steps + world.copies <= budget:
        yield Round(world, horizon, budget, rng)
