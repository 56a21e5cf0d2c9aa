"""Run skills without noise, one episode each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from etude.core.arrays import Array
from etude.core.variables import Layout
from etude.skills.base import Skills
from etude.worlds.copies import Step
from etude.worlds.world import World


class Rollouts(NamedTuple):
    codes: Array  # (episodes, prior.width)
    paths: Array  # (episodes, longest + 1, width): an episode that has ended repeats its last row
    lengths: Array  # (episodes,)
    terminated: Array  # (episodes,)


class Lead(NamedTuple):
    """Another skill that runs first, unrecorded, to bring each episode somewhere else."""

    codes: Array  # (episodes, prior.width)
    steps: Array  # (episodes,): at most


def roll_out(
    skills: Skills,
    world: World,
    codes: Array,
    seeds: Array,
    horizon: int,
    recorded: Layout,
    lead: Lead | None = None,
) -> Rollouts:
    """Episode i resets with `seeds[i]` and runs `codes[i]` until it stops or the episode ends."""
    kept = world.layout.columns(recorded.variables)
    lengths, terminated = np.zeros(len(codes), int), np.zeros(len(codes), bool)
    batches = []
    for first in range(0, len(codes), world.copies):
        batch = slice(first, first + world.copies)
        rows = world.reset(np.arange(len(codes[batch])), seeds[batch])
        limits = np.full(len(rows), horizon)
        if lead:
            for running, step in _execute(
                skills, world, rows, lead.codes[batch], lead.steps[batch]
            ):
                limits[running] = np.where(step.terminated | step.truncated, 0, limits[running] - 1)
        path = [rows[:, kept]]
        for running, step in _execute(skills, world, rows, codes[batch], limits):
            path.append(rows[:, kept])
            lengths[first + running] += 1
            terminated[first + running] = step.terminated
        batches.append(path)
    longest = max(len(path) for path in batches)
    padded = [np.stack(path + path[-1:] * (longest - len(path)), axis=1) for path in batches]
    return Rollouts(codes, np.concatenate(padded), lengths, terminated)


def _execute(
    skills: Skills, world: World, rows: Array, codes: Array, limits: Array
) -> Iterator[tuple[Array, Step]]:
    """One execution in each copy. It updates `rows`, and yields the copies that stepped."""
    inputs, running = world.layout.columns(skills.inputs.variables), np.arange(len(rows))
    memory = skills.begin(codes, rows[:, inputs])
    for age in range(limits.max()):
        commands, stops = skills.behave(memory, age, rows[:, inputs])
        running = running[~stops[running] & (age < limits[running])]
        if not len(running):
            return
        step = world.step(running, commands[running])
        rows[running] = step.rows
        yield running, step
        running = running[~(step.terminated | step.truncated)]
