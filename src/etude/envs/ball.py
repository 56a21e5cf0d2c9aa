"""The physics of D4RL's maze2d: a ball that is pushed among boxes, without friction.

Contacts follow MuJoCo's soft constraints at their default stiffness, so the steps are MuJoCo's.
"""

import math

import numpy as np
from numba import njit

from etude.core.arrays import Array

SECONDS, RADIUS, TOP_SPEED = 0.01, 0.1, 5.0
MASS = 1000 * 4 / 3 * math.pi * RADIUS**3
GEAR, DAMPING, MARGIN = 100.0, 1.0, 0.002
OFFSET = 0.2  # cell (i, j) is centred at (i − OFFSET, j − OFFSET)

_SOFTEST, _HARDEST, _RAMP = 0.9, 0.95, 0.001  # the impedance, and the depth over which it rises
_FRICTION = 2 / (_HARDEST * 0.02)  # against the speed of approach
_STIFFNESS = 1 / (_HARDEST * 0.02) ** 2
_SWEEPS = 500


@njit(cache=True)
def push(walls: Array, states: Array, which: Array, actions: Array) -> None:
    """One step of `states[which]`, rows of (position, velocity). `walls` is a grid of booleans."""
    for place, copy in enumerate(which):
        position, velocity = states[copy, :2], states[copy, 2:]
        velocity[:] = velocity.clip(-TOP_SPEED, TOP_SPEED)
        free = (GEAR * actions[place].clip(-1.0, 1.0) - DAMPING * velocity) / MASS
        acceleration = _constrained(free, _contacts(walls, position, velocity))
        velocity += SECONDS * MASS * acceleration / (MASS + SECONDS * DAMPING)
        position += SECONDS * velocity


@njit(cache=True)
def _contacts(walls: Array, position: Array, velocity: Array) -> Array:
    """A row for each box touched: its normal (2), the acceleration it asks for, its softness."""
    contacts, count = np.empty((4, 4)), 0
    top, left = int(position[0] + OFFSET), int(position[1] + OFFSET)
    for row in range(top, top + 2):
        for column in range(left, left + 2):
            x, y = position[0] + OFFSET - row, position[1] + OFFSET - column
            x, y = x - min(max(x, -0.5), 0.5), y - min(max(y, -0.5), 0.5)
            distance = math.hypot(x, y)
            depth = RADIUS + MARGIN - distance
            if walls[row, column] and depth > 0 and distance > 0:
                x, y = x / distance, y / distance
                ramp = min(depth / _RAMP, 1.0)
                ramp = 2 * ramp**2 if ramp < 0.5 else 1 - 2 * (1 - ramp) ** 2
                impedance = _SOFTEST + ramp * (_HARDEST - _SOFTEST)
                approach = x * velocity[0] + y * velocity[1]
                wanted = _STIFFNESS * impedance * depth - _FRICTION * approach
                contacts[count] = x, y, wanted, (1 - impedance) / impedance
                count += 1
    return contacts[:count]


@njit(cache=True)
def _constrained(acceleration: Array, contacts: Array) -> Array:
    """Projected Gauss-Seidel: each contact pushes, and never pulls."""
    forces = np.zeros(len(contacts))
    for _ in range(_SWEEPS if len(contacts) > 1 else 1):
        for i in range(len(contacts)):
            x, y, wanted, softness = contacts[i]
            lack = wanted - x * acceleration[0] - y * acceleration[1] - softness * forces[i]
            change = max(lack / (1 + softness), -forces[i])
            forces[i] += change
            acceleration[0] += change * x
            acceleration[1] += change * y
    return acceleration
