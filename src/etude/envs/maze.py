"""The point mazes as Gymnasium environments."""

from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces

from etude.core.arrays import Array
from etude.core.errors import SettingError, suggest
from etude.envs import ball
from etude.envs.simulated import Simulated

# Rows from the top. `B` is a box, and `E` the end of the open passage.
LAYOUTS = {
    "topleft": "####### #...B.# #E#.#.# ###.### #.#B#.# #...B.# #######",
    "topright": "####### #.B...# #.#.#E# ###.### #.#B#.# #.B...# #######",
    "bottomleft": "####### #...B.# #.#B#.# ###.### #E#.#.# #...B.# #######",
    "bottomright": "####### #.B...# #.#B#.# ###.### #.#.#E# #.B...# #######",
}
MEDIUM = "######## #..##..# #..#...# ##...### #..#...# #.#..#.# #...#..# ########"

_SPAWN = (3, 3)
_NOISE = 0.1  # of the first position and velocity
_COLOURS = {"#": (70, 70, 70), "B": (150, 110, 190), ".": (255, 255, 255), "E": (255, 255, 255)}
_CELL_PIXELS = 40


class Balls:
    """A `Simulation`. Its reward is exp(−distance to `goal`), or 0 without one."""

    def __init__(self, walls: Array, starts: Array, goal: Array | None, count: int) -> None:
        self._walls, self._starts, self._goal = walls, starts, goal
        self.states = np.tile([*starts[0], 0.0, 0.0], (count, 1))

    def describe(self, state: Array) -> tuple[dict[str, Array], dict[str, Any]]:
        return {"position": state[:2], "velocity": state[2:]}, {}

    def reset(self, copy: int, rng: np.random.Generator) -> None:
        self.states[copy, :2] = rng.choice(self._starts) + rng.uniform(-_NOISE, _NOISE, 2)
        self.states[copy, 2:] = _NOISE * rng.standard_normal(2)

    def step(self, which: Array, actions: Array) -> Array:
        ball.push(self._walls, self.states, which, actions)
        if self._goal is None:
            return np.zeros(len(which))
        return np.exp(-np.linalg.norm(self.states[which, :2] - self._goal, axis=1))


class Maze(Simulated):
    """A ball in a maze. An action is a force along the rows and along the columns.

    Args:
        layout: "topleft", "topright", "bottomleft" or "bottomright", which names the open
            passage; or "medium".
        task: Pay exp(−distance) to the passage's end, or in the medium maze to (6, 6).
        random_start: Start in any free cell, and not at (2.8, 2.8).
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": ["rgb_array"],
        "render_fps": round(1 / ball.SECONDS),
        "etude": {"observe": ["velocity"], "coverage": ["position"]},
    }
    etude_batch = Simulated.batch

    def __init__(
        self,
        layout: str = "topleft",
        task: bool = False,
        random_start: bool = False,
        render_mode: str | None = None,
    ) -> None:
        known = LAYOUTS | {"medium": MEDIUM}
        if not isinstance(layout, str) or layout not in known:
            raise SettingError(f"There is no layout {layout!r}. {suggest(str(layout), known)}")
        for name, value in ("task", task), ("random_start", random_start):
            if value not in (True, False):
                raise SettingError(f"`{name}` must be true or false, not {value!r}.")
        self.letters = np.array([list(row) for row in known[layout].split()])
        self.walls = np.isin(self.letters, ("#", "B"))
        ends = np.argwhere(self.letters == "E") - ball.OFFSET
        self.goal = ends[0] if len(ends) else np.array([6.0, 6.0])
        starts = (np.argwhere(~self.walls) if random_start else np.array([_SPAWN])) - ball.OFFSET
        super().__init__(
            partial(Balls, self.walls, starts, self.goal if task else None), render_mode
        )
        self.action_space = spaces.Box(-1, 1, (2,), np.float32)
        self.observation_space = spaces.Dict(
            position=spaces.Box(0, len(self.walls) - 1, (2,), np.float64),
            velocity=spaces.Box(-2 * ball.TOP_SPEED, 2 * ball.TOP_SPEED, (2,), np.float64),
        )

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        image = self.colours().repeat(_CELL_PIXELS, axis=0).repeat(_CELL_PIXELS, axis=1)
        places = (np.indices(image.shape[:2]).transpose(1, 2, 0) + 0.5) / _CELL_PIXELS
        gaps = np.linalg.norm(places - 0.5 - ball.OFFSET - self.simulation.states[0, :2], axis=-1)
        image[gaps < ball.RADIUS] = (0, 114, 178)
        return image

    def etude_map(self) -> tuple[str, Array, float]:
        return "position", self.colours(), -ball.OFFSET

    def colours(self) -> Array:
        """An image with a pixel for each cell."""
        return np.array([[_COLOURS[letter] for letter in row] for row in self.letters], np.uint8)
