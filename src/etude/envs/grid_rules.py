"""The rules of the grids. The Gymnasium environment and the compiled batch both follow these."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from etude.envs.maps import GREEN, ITEMS, MUD, PLAIN, RESOURCE, TREASURE, WALL, WATER

type Cell = tuple[int, int]

MOVES = ((-1, 0), (1, 0), (0, -1), (0, 1))  # up, down, left, right
YIELD = 0.7  # the chance that a resource is collected
MOST_TRACKS = 20
TASK_TRACKS = 5


class State(NamedTuple):
    cell: Cell
    taken: int = 0  # a bit for each item that has been collected or destroyed
    muddy: int = 0
    tracks: int = 0


@dataclass(frozen=True)
class Rules:
    rows: tuple[str, ...]
    slip: float

    @cached_property
    def letters(self) -> dict[Cell, str]:
        """Of every cell but the walls, in reading order."""
        cells = ((r, c, letter) for r, row in enumerate(self.rows) for c, letter in enumerate(row))
        return {(r, c): letter for r, c, letter in cells if letter != WALL}

    @cached_property
    def plain(self) -> list[Cell]:
        """The task leads from the first to the last."""
        return self._cells_of(PLAIN)

    @cached_property
    def items(self) -> dict[str, Cell]:
        """By their variables' names, in the order of their bits."""
        items: dict[str, Cell] = {}
        for letter, kind in ITEMS.items():
            cells = self._cells_of(letter)
            is_single = letter == TREASURE and len(cells) == 1
            items |= {kind if is_single else f"{kind}_{i}": cell for i, cell in enumerate(cells)}
        return items

    @cached_property
    def bits(self) -> dict[Cell, int]:
        return {cell: 1 << place for place, cell in enumerate(self.items.values())}

    @cached_property
    def wanted(self) -> list[str]:
        """The items to collect, which come before the green cells."""
        return [name for name, cell in self.items.items() if self.letters[cell] != GREEN]

    @cached_property
    def has_mud(self) -> bool:
        return bool(self._cells_of(MUD))

    @property
    def most_states(self) -> int:
        return (len(self.letters) << len(self.items)) * (2 * (MOST_TRACKS + 1)) ** self.has_mud

    def outcomes(self, state: State, action: int) -> dict[State, float]:
        """The next states with their chances, the intended move's first."""
        chances: dict[State, float] = {}
        for turn in range(len(MOVES) if self.slip else 1):
            chance = self.slip / (len(MOVES) - 1) if turn else 1 - self.slip
            for after, share in self._moved(state, MOVES[(action + turn) % len(MOVES)]):
                chances[after] = chances.get(after, 0) + chance * share
        return chances

    def is_goal(self, state: State) -> bool:
        has_all = (state.taken + 1) % (1 << len(self.wanted)) == 0
        is_clean = not state.muddy and state.tracks <= TASK_TRACKS
        return state.cell == self.plain[-1] and has_all and is_clean

    def observation(self, state: State) -> dict[str, Any]:
        taken = {name: state.taken >> place & 1 for place, name in enumerate(self.items)}
        mud = {"muddy": state.muddy, "tracks": np.array(state.tracks)} if self.has_mud else {}
        return {"position": np.array(state.cell), **taken, **mud}

    def observation_space(self) -> spaces.Dict:
        members: dict[str, spaces.Space[Any]] = {
            "position": spaces.MultiDiscrete([len(self.rows), len(self.rows[0])]),
            **{name: spaces.Discrete(2) for name in self.items},
        }
        if self.has_mud:
            members["muddy"] = spaces.Discrete(2)
            members["tracks"] = spaces.Box(0, MOST_TRACKS, (), np.int64)
        return spaces.Dict(list(members.items()))

    def _moved(self, state: State, move: Cell) -> list[tuple[State, float]]:
        (row, column), taken, muddy, tracks = state
        cell = (row + move[0], column + move[1])
        letter = self.letters.get(cell)
        if letter is None:
            return [(state, 1)]
        if letter in (MUD, WATER):
            muddy = int(letter == MUD)
        elif letter != TREASURE:  # it lies in the mud, so it takes no track
            tracks = min(tracks + muddy, MOST_TRACKS)
        after = State(cell, taken | self.bits.get(cell, 0), muddy, tracks)
        if letter == RESOURCE and after.taken != taken:
            return [(after, YIELD), (state, 1 - YIELD)]
        return [(after, 1)]

    def _cells_of(self, letter: str) -> list[Cell]:
        return [cell for cell, found in self.letters.items() if found == letter]
