"""A point on a plane: the smallest environment that you might bring.

etude discover examples/point.py:Point --method diayn --skills 8
"""

import gymnasium
import numpy as np
from gymnasium import spaces


class Point(gymnasium.Env):
    """Starts near the origin and moves by 0.1 × the action, for 50 steps. It has no reward."""

    observation_space = spaces.Box(-np.inf, np.inf, (2,), np.float64)
    action_space = spaces.Box(-1, 1, (2,), np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = self.np_random.uniform(-0.05, 0.05, 2)
        self.steps = 0
        return self.position, {}

    def step(self, action):
        self.position = self.position + 0.1 * action
        self.steps += 1
        return self.position, 0.0, False, self.steps == 50, {}
