"""What random actions show of an environment."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from etude.core.arrays import Array
from etude.measures import formulas
from etude.worlds.world import World

_MOST_STEPS, _SECONDS = 6000, 2.0  # whichever is spent first, but at least one set of episodes
_HOLD = 5  # steps of one random action; ever new ones would cancel out


class Episode(NamedTuple):
    rows: Array  # (steps + 1, width)
    terminated: bool
    truncated: bool


@dataclass(frozen=True)
class Number:
    """One number of a variable."""

    name: str
    kind: str
    low: float
    high: float
    is_affected: bool | None  # by actions; None where seeding fails, so that nobody can tell

    @property
    def is_constant(self) -> bool:
        return self.low == self.high


@dataclass(frozen=True)
class Checkup:
    numbers: list[Number]
    is_seeded: bool  # the same seed and actions gave the same episode
    episodes: int
    terminated: int
    truncated: int  # by the environment; the other episodes were cut short
    shortest: int
    longest: int
    steps_per_second: float


def examine(world: World, horizon: int) -> Checkup:
    """From each seed, three episodes in the world's one copy: two alike, one with other actions."""
    began, seeds = time.perf_counter(), 0
    sets: list[list[Episode]] = []
    while not sets or (world.steps < _MOST_STEPS and time.perf_counter() - began < _SECONDS):
        sets.append([_episode(world, seeds, 2 * seeds + other, horizon) for other in (0, 0, 1)])
        seeds += 1
    speed = world.steps / (time.perf_counter() - began)
    is_seeded = all(np.array_equal(first.rows, twin.rows) for first, twin, _ in sets)
    affected = np.any([_differences(first, other) for first, _, other in sets], axis=0)
    episodes = [episode for first, _, other in sets for episode in (first, other)]
    rows, layout = np.concatenate([episode.rows for episode in episodes]), world.layout
    kinds = [variable.kind for variable in layout.variables for _ in variable.picks]
    columns = layout.labels, kinds, rows.min(axis=0).tolist(), rows.max(axis=0).tolist()
    lengths = [len(episode.rows) - 1 for episode in episodes]
    return Checkup(
        numbers=[
            Number(name, kind, low, high, is_affected if is_seeded else None)
            for name, kind, low, high, is_affected in zip(*columns, affected.tolist(), strict=True)
        ],
        is_seeded=is_seeded,
        episodes=len(episodes),
        terminated=sum(episode.terminated for episode in episodes),
        truncated=sum(episode.truncated and not episode.terminated for episode in episodes),
        shortest=min(lengths),
        longest=max(lengths),
        steps_per_second=speed,
    )


def _episode(world: World, seed: int, actions_seed: int, horizon: int) -> Episode:
    only, rng = np.arange(1), np.random.default_rng(actions_seed)
    rows = [world.reset(only, np.array([seed]))]
    for command in world.actions.random(rng, -(-horizon // _HOLD)).repeat(_HOLD, axis=0)[:horizon]:
        step = world.step(only, command[None])
        rows.append(step.rows)
        if step.terminated[0] or step.truncated[0]:
            break
    return Episode(np.concatenate(rows), bool(step.terminated[0]), bool(step.truncated[0]))


def _differences(first: Episode, other: Episode) -> Array:
    length = min(len(first.rows), len(other.rows))
    paths = np.stack([first.rows[:length], other.rows[:length]])[None]
    return formulas.affected(paths, np.full((1, 2), length))
