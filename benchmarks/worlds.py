"""Environments that stress one thing each."""

import time

import gymnasium
import numpy as np
from gymnasium import spaces


class Slow(gymnasium.Wrapper):
    """Pendulum, with 2 ms of work in Python at every step."""

    def __init__(self):
        super().__init__(gymnasium.make("Pendulum-v1"))

    def step(self, action):
        until = time.thread_time() + 0.002
        while time.thread_time() < until:
            pass
        return super().step(action)


class Field(gymnasium.Env):
    """A slippery square with an item near each corner: 16 × side² states, less a few."""

    MOVES = ((-1, 0), (1, 0), (0, -1), (0, 1))
    action_space = spaces.Discrete(4)

    def __init__(self, side=10):
        self.side = side
        self.items = {
            f"item_{i}": (1 + i // 2 * (side - 3), 1 + i % 2 * (side - 3)) for i in range(4)
        }
        held = {name: spaces.Discrete(2) for name in self.items}
        self.observation_space = spaces.Dict(position=spaces.MultiDiscrete([side, side]), **held)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = tuple(self.np_random.integers(self.side, size=2).tolist())
        self.held = dict.fromkeys(self.items, 0)
        return self._observe(), {}

    def step(self, action):
        if self.np_random.random() < 0.1:
            action = self.np_random.integers(4)
        moved = zip(self.position, self.MOVES[action], strict=True)
        self.position = tuple(min(max(at + by, 0), self.side - 1) for at, by in moved)
        return self._observe(), 0.0, False, False, {}

    def _observe(self):
        self.held |= {name: 1 for name, cell in self.items.items() if cell == self.position}
        return {"position": np.array(self.position), **self.held}
