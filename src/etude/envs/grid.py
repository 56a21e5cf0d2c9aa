"""The grids as a Gymnasium environment."""

import os
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from etude.core.arrays import Array
from etude.core.checks import optional_whole
from etude.core.errors import SettingError
from etude.envs import maps
from etude.envs.grid_rules import MOVES, Rules, State
from etude.worlds.native import BatchMaker

_AGENT = "@"
_COLOURS = {
    maps.WALL: (70, 70, 70),
    maps.PLAIN: (255, 255, 255),
    maps.MUD: (150, 115, 80),
    maps.WATER: (150, 205, 240),
    maps.TOOL: (240, 160, 200),
    maps.RESOURCE: (245, 215, 70),
    maps.GREEN: (110, 190, 130),
    maps.TREASURE: (245, 215, 70),
    _AGENT: (0, 114, 178),
}
_CELL_PIXELS = 16
_MOST_BATCH_STATES = 100_000


class Grid(gymnasium.Env[dict[str, Any], int]):
    """Four slippery moves (up, down, left, right) among items, green cells, mud and water.

    Args:
        map: A map's text, or its file.
        task: Start in the first plain cell, and end with reward 1 in the last, holding everything.
        task_limit: The steps after which an episode of the task is truncated.
        slip: The chance of one of the other three moves.
    """

    metadata: dict[str, Any] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 8}  # noqa: RUF012

    def __init__(
        self,
        map: str | os.PathLike[str],
        task: bool = False,
        task_limit: int | None = None,
        slip: float = 0.1,
        render_mode: str | None = None,
    ) -> None:
        if not (isinstance(slip, int | float) and 0 <= slip < 1):
            raise SettingError(f"`slip` must be a chance from 0 to under 1, not {slip!r}.")
        if task not in (True, False):
            raise SettingError(f"`task` must be true or false, not {task!r}.")
        self.rules, self.task = Rules(maps.read(map), slip), bool(task)
        self.task_limit = optional_whole("task_limit", task_limit, 1) if task else None
        self.observation_space = self.rules.observation_space()
        self.action_space: spaces.Space[Any] = spaces.Discrete(len(MOVES))
        self.metadata = {**self.metadata, "etude": {"targets": ["position", *self.rules.wanted]}}
        self.render_mode = render_mode
        self._state, self._age = State(self.rules.plain[0]), 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        starts = self.rules.plain[: 1 if self.task else None]
        cell = starts[int(self.np_random.random() * len(starts))]
        if (position := (options or {}).get("position")) is not None:
            numbers = tuple(np.ravel(position).tolist())
            if numbers not in self.rules.letters:
                raise SettingError(f"`position` must be (row, column) of a free cell: {position}.")
            cell = (int(numbers[0]), int(numbers[1]))
        self._state, self._age = State(cell), 0
        return self.rules.observation(self._state), {}

    def step(self, action: int) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        if action not in range(len(MOVES)):
            raise SettingError(f"An action is 0 (up), 1 (down), 2 (left) or 3, not {action!r}.")
        chance = self.np_random.random()
        for state, share in self.rules.outcomes(self._state, int(action)).items():
            self._state, chance = state, chance - share
            if chance < 0:
                break
        self._age += 1
        is_solved = self.task and self.rules.is_goal(self._state)
        observation = self.rules.observation(self._state)
        return observation, float(is_solved), is_solved, self._age == self.task_limit, {}

    def render(self) -> Any:
        rows = [list(row) for row in self.rules.rows]
        for (row, column), bit in self.rules.bits.items():
            if self._state.taken & bit:
                rows[row][column] = maps.PLAIN
        rows[self._state.cell[0]][self._state.cell[1]] = _AGENT
        if self.render_mode == "rgb_array":
            return colours(rows).repeat(_CELL_PIXELS, axis=0).repeat(_CELL_PIXELS, axis=1)
        return "".join(f"{''.join(row)}\n" for row in rows) if self.render_mode else None

    def etude_map(self) -> tuple[str, Array, float]:
        return "position", colours(self.rules.rows), 0

    def etude_batch(self) -> BatchMaker | None:
        """See `worlds.native`."""
        if self.rules.most_states > _MOST_BATCH_STATES:
            return None
        from etude.envs.grid_batch import GridBatch  # Numba takes half a second to import

        return partial(GridBatch, self.rules, self.task, self.task_limit)


def colours(rows: Any) -> Array:
    """Rows of letters -> an image with a pixel for each cell."""
    return np.array([[_COLOURS[letter] for letter in row] for row in rows], np.uint8)
