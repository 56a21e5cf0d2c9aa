"""Run skills without noise, one episode each."""

from typing import NamedTuple

import numpy as np

from etude.core.arrays import Array
from etude.core.variables import Layout
from etude.skills.base import Skills
from etude.worlds.world import World


class Rollouts(NamedTuple):
    codes: Array  # (episodes, prior.size)
    paths: Array  # (episodes, longest + 1, width): an episode that has ended repeats its last row
    lengths: Array  # (episodes,)
    terminated: Array  # (episodes,)


def roll_out(
    skills: Skills, world: World, codes: Array, seeds: Array, horizon: int, recorded: Layout
) -> Rollouts:
    """Episode i resets with `seeds[i]` and runs `codes[i]` until it stops or the episode ends."""
    inputs = world.layout.columns(skills.inputs.variables)
    kept = world.layout.columns(recorded.variables)
    lengths, terminated = np.zeros(len(codes), int), np.zeros(len(codes), bool)
    batches = []
    for first in range(0, len(codes), world.copies):
        batch = slice(first, first + world.copies)
        running = np.arange(len(codes[batch]))
        rows = world.reset(running, seeds[batch])
        memory = skills.begin(codes[batch], rows[:, inputs])
        path = [rows[:, kept]]
        for age in range(horizon):
            commands, stops = skills.behave(memory, age, rows[:, inputs])
            running = running[~stops[running]]
            if not len(running):
                break
            step = world.step(running, commands[running])
            rows[running] = step.rows
            path.append(rows[:, kept])
            lengths[first + running] += 1
            terminated[first + running] = step.terminated
            running = running[~(step.terminated | step.truncated)]
        batches.append(path)
    longest = max(len(path) for path in batches)
    padded = [np.stack(path + path[-1:] * (longest - len(path)), axis=1) for path in batches]
    return Rollouts(codes, np.concatenate(padded), lengths, terminated)
