"""Recent experience, on the host. It holds no reward: that is computed when a batch is drawn."""

from typing import NamedTuple

import numpy as np

from etude.core.arrays import Array, Arrays
from etude.core.errors import LimitError
from etude.core.networks import Tensor

MAX_BYTES = 4 << 30
DEFAULT_BYTES = 300 << 20  # a checkpoint briefly holds two more copies


class Segments(NamedTuple):
    """Up to n consecutive steps of one episode. A short one repeats its last row."""

    rows: Tensor  # (..., n + 1, width)
    command: Tensor  # (..., d + 1): the first step's
    code: Tensor  # (..., Z)
    duration: Tensor  # (...,): 1 to n
    terminated: Tensor  # (...,)


def capacity(wanted: int, row_bytes: int, *, is_default: bool) -> int:
    """The default gives way to wide observations; a size that the user set does not."""
    if is_default:
        return min(wanted, DEFAULT_BYTES // row_bytes)
    if wanted * row_bytes > MAX_BYTES:
        raise LimitError(
            f"A replay of {wanted:,} transitions needs {wanted * row_bytes / 2**30:.1f} GB; the "
            f"limit is {MAX_BYTES >> 30} GB. Lower `replay` to {MAX_BYTES // row_bytes:,} or less."
        )
    return wanted


class Replay:
    """A ring in which a copy's next step lies `copies` places further on."""

    def __init__(self, size: int, copies: int, width: int, command: int, code: int) -> None:
        self._copies, self._size = copies, max(size // copies, 1) * copies
        self._added = 0
        self._fields = {
            "before": np.zeros((self._size, width), np.float32),
            "after": np.zeros((self._size, width), np.float32),
            "command": np.zeros((self._size, command), np.float32),
            "code": np.zeros((self._size, code), np.float32),
            "terminated": np.zeros(self._size, bool),
            "ended": np.zeros(self._size, bool),
        }

    def __len__(self) -> int:
        return min(self._added, self._size)

    def add(self, **step: Array) -> None:
        """One step of every copy: each field has a leading axis of `copies`."""
        at = self._added % self._size
        for name, field in self._fields.items():
            field[at : at + self._copies] = step[name]
        self._added += self._copies

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...], steps: int) -> Segments:
        fields = self._fields
        now = rng.integers(self._added - len(self), self._added, size=shape)
        first = last = now % self._size
        rows = [fields["before"].take(first, axis=0), fields["after"].take(first, axis=0)]
        duration = np.ones(shape, np.float32)
        for _ in range(steps - 1):
            goes_on = ~fields["ended"][last] & (now + self._copies < self._added)
            now = now + self._copies * goes_on
            last = now % self._size
            duration += goes_on
            rows.append(fields["after"].take(last, axis=0))
        return Segments(
            np.stack(rows, axis=-2),
            fields["command"].take(first, axis=0),
            fields["code"].take(first, axis=0),
            duration,
            fields["terminated"][last],
        )

    def state(self) -> Arrays:
        filled = {name: field[: len(self)] for name, field in self._fields.items()}
        return filled | {"added": np.array(self._added)}

    def restore(self, state: Arrays) -> None:
        self._added = int(state["added"])
        for name, field in self._fields.items():
            field[: len(self)] = state[name]
