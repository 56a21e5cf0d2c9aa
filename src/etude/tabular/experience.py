"""Counts of the transitions seen. One table serves every skill and every start."""

from typing import NamedTuple

import numpy as np

from etude.core.arrays import Array, Arrays
from etude.core.errors import LimitError
from etude.tabular.kernels import Dynamics

MAX_STATES = 50_000
_ENDED = MAX_STATES  # in place of a successor


class Counts(NamedTuple):
    """Distinct transitions, sorted by state, then action. All are (E,)."""

    state: Array
    action: Array
    successor: Array  # S for termination
    times: Array


class Experience:
    """States are numbered as they are met, so only those that occur take room."""

    def __init__(self, width: int, choices: int) -> None:
        self._width, self.choices = width, choices
        self._index: dict[tuple[float, ...], int] = {}
        self._tries = np.zeros((MAX_STATES, choices), np.int32)
        self._arrivals = np.zeros(MAX_STATES, np.int64)
        self._codes, self._counts = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._recent: list[Array] = []

    def __len__(self) -> int:
        return len(self._index)

    @property
    def states(self) -> Array:
        """(S, width)"""
        return np.array(list(self._index)).reshape(-1, self._width)

    @property
    def tries(self) -> Array:
        """(S, choices)"""
        return self._tries[: len(self)]

    @property
    def arrivals(self) -> Array:
        """(S,): unlike `tries`, it also grows where an episode is always cut short."""
        return self._arrivals[: len(self)]

    def arrive(self, rows: Array) -> Array:
        """Count a visit to each row's state, and return the states' numbers."""
        index = self._index
        found = np.array([index.setdefault(tuple(r), len(index)) for r in rows.tolist()], np.int64)
        if len(index) > MAX_STATES:
            raise LimitError(
                f"Exploration has met more than {MAX_STATES:,} states, the tabular engine's limit. "
                "Name fewer variables in `observe` and `features`, or use engine='neural'."
            )
        np.add.at(self._arrivals, found, 1)
        return found

    def add(self, states: Array, actions: Array, next_rows: Array, terminated: Array) -> Array:
        """Record one step of each copy, and return the states reached."""
        successors = np.full(len(states), _ENDED)
        successors[~terminated] = self.arrive(next_rows[~terminated])
        np.add.at(self._tries, (states, actions), 1)
        self._recent.append((states * self.choices + actions) * (_ENDED + 1) + successors)
        return successors

    def counts(self) -> Counts:
        self._merge()
        pair, successor = np.divmod(self._codes, _ENDED + 1)
        state, action = np.divmod(pair, self.choices)
        return Counts(state, action, np.minimum(successor, len(self)), self._counts)

    def dynamics(self, counts: Counts | None = None) -> Dynamics:
        state, action, successor, times = counts or self.counts()
        pairs = state * self.choices + action
        offsets = np.concatenate([[0], np.bincount(pairs, minlength=self.tries.size).cumsum()])
        probabilities = (times / np.bincount(pairs, times)[pairs]).astype(np.float32)
        return Dynamics(offsets, successor, probabilities, self.choices)

    def state(self) -> Arrays:
        self._merge()
        return {
            "states": self.states,
            "tries": self.tries,
            "arrivals": self.arrivals,
            "codes": self._codes,
            "counts": self._counts,
        }

    def restore(self, state: Arrays) -> None:
        self._index = {tuple(row): index for index, row in enumerate(state["states"].tolist())}
        self.tries[:], self.arrivals[:] = state["tries"], state["arrivals"]
        self._codes, self._counts = state["codes"], state["counts"]

    def _merge(self) -> None:
        codes = np.concatenate([self._codes, *self._recent])
        weights = np.concatenate([self._counts, np.ones(len(codes) - len(self._codes))])
        order = codes.argsort(kind="stable")  # fast, since all but the recent ones are in order
        firsts = np.flatnonzero(np.diff(codes[order], prepend=-1))
        self._codes = codes[order[firsts]]
        self._counts = np.add.reduceat(weights[order], firsts).astype(np.int64)
        self._recent = []
