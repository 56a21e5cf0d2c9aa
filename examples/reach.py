"""A sparse task for the point.

etude solve examples/reach.py:Reach --skills runs/point
"""

import numpy as np
from point import Point


class Reach(Point):
    """Reward 1, and the end of the episode, within 1 of (3, -3)."""

    def step(self, action):
        obs, _, _, truncated, info = super().step(action)
        arrived = bool(np.linalg.norm(obs - [3, -3]) < 1)
        return obs, float(arrived), arrived, truncated, info
