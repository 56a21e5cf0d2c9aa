"""What stands in the cheetah's way."""

from typing import NamedTuple

import numpy as np

from etude.core.arrays import Array
from etude.core.errors import SettingError, suggest

END = 500  # no episode gets this far
_SPACING, _SECTION = 4, 8
_TOO_HIGH = 10.0  # to climb


class Obstacle(NamedTuple):
    near: float
    far: float
    bottom: float
    top: float


WALL = Obstacle(-2.0, -1.0, 0.0, _TOO_HIGH)


def _tunnel(near: int, far: int) -> list[Obstacle]:
    return [Obstacle(near, far, 0.9, _TOO_HIGH)]


def _hurdles(first: int, last: int) -> list[Obstacle]:
    return [Obstacle(x - 0.05, x + 0.05, 0.0, 0.3) for x in range(first, last + 1, _SPACING)]


def _sequence(is_tunnel_first: bool) -> list[Obstacle]:
    kinds = (_tunnel, _hurdles) if is_tunnel_first else (_hurdles, _tunnel)
    starts = range(_SPACING, END, _SECTION + _SPACING)
    return [each for i, x in enumerate(starts) for each in kinds[i % 2](x, x + _SECTION)]


COURSES = {
    "flat": [],
    "tunnel": _tunnel(4, END),
    "hurdles": _hurdles(4, END),
    "tunnel-hurdles": _tunnel(4, 12) + _hurdles(16, END),
    "tunnel-hurdle-sequence": _sequence(is_tunnel_first=True),
    "hurdle-tunnel-sequence": _sequence(is_tunnel_first=False),
}


class Course:
    SIGHT = float(_SPACING)

    def __init__(self, name: str) -> None:
        if not isinstance(name, str) or name not in COURSES:
            raise SettingError(f"There is no course {name!r}. {suggest(str(name), COURSES)}")
        self.obstacles = COURSES[name]
        self._nears = np.array([*(obstacle.near for obstacle in self.obstacles), np.inf])
        self._fars = np.array([obstacle.far for obstacle in self.obstacles])

    def distance(self, x: Array) -> Array:
        """To the next obstacle: 0 while over or under one, and at most `SIGHT`."""
        return (self._nears[self._fars.searchsorted(x)] - x).clip(0, self.SIGHT)
