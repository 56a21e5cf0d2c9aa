"""Recent experience, on the host. Intrinsic rewards are not kept: they are computed when drawn."""

from typing import NamedTuple

import numpy as np

from etude.core.arrays import Array, Arrays
from etude.core.errors import LimitError
from etude.core.networks import Tensor

MAX_BYTES = 4 << 30
DEFAULT_BYTES = 300 << 20  # a checkpoint briefly holds two more copies


class Segments(NamedTuple):
    """Up to n consecutive records of one run. A short one repeats its last row."""

    rows: Tensor  # (..., n + 1, width)
    command: Tensor  # (..., d + 1): the first record's
    code: Tensor  # (..., Z)
    duration: Tensor  # (...,): 1 to n
    terminated: Tensor  # (...,)
    span: Tensor  # (..., 2, width): the run's first and last rows; (..., 0, width) if not kept


class Sizes(NamedTuple):
    width: int
    command: int
    code: int = 0
    keeps_span: bool = False

    @property
    def bytes(self) -> int:
        """Of one record."""
        return 4 * ((2 + 2 * self.keeps_span) * self.width + self.command + self.code) + 17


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
    """A ring of records. A copy's records form *runs*, each of which goes on until one `ended`.

    Records are numbered as they come, and each knows the number of its run's next and first.
    """

    def __init__(self, size: int, copies: int, sizes: Sizes) -> None:
        self._size, self._added = max(size, copies), 0
        self._keeps_span = sizes.keeps_span
        self._latest = np.full(copies, -1)  # each copy's last record, while its run goes on
        self._firsts = np.zeros(copies, int)
        self._starts = np.zeros((copies, sizes.width), np.float32)
        self._fields = {
            "before": np.zeros((self._size, sizes.width), np.float32),
            "after": np.zeros((self._size, sizes.width), np.float32),
            "command": np.zeros((self._size, sizes.command), np.float32),
            "code": np.zeros((self._size, sizes.code), np.float32),
            "terminated": np.zeros(self._size, bool),
            "span": np.zeros((self._size, 2 * sizes.keeps_span, sizes.width), np.float32),
            "next": np.zeros(self._size, np.int64),  # its own number where there is none yet
            "first": np.zeros(self._size, np.int64),
        }

    def __len__(self) -> int:
        return min(self._added, self._size)

    def add(self, copies: Array, *, ended: Array, **records: Array) -> None:
        """One record from each of `copies`."""
        fields, numbers = self._fields, self._added + np.arange(len(copies))
        self._added += len(copies)
        places, previous = numbers % self._size, self._latest[copies]
        for name, values in records.items():
            fields[name][places] = values
        fields["next"][places] = numbers
        is_linked = previous >= self._added - len(self)
        fields["next"][previous[is_linked] % self._size] = numbers[is_linked]
        self._latest[copies] = np.where(ended, -1, numbers)
        if self._keeps_span:
            self._note_spans(copies, numbers, previous < 0, ended)

    def latest(self, count: int) -> Array:
        """The places of the newest records."""
        return np.arange(self._added - min(count, len(self)), self._added) % self._size

    def where(self, column: int, value: float) -> Array:
        """The places of the records whose code has `value` in `column`."""
        return np.flatnonzero(self._fields["code"][: len(self), column] == value)

    def marked(self, columns: Array) -> Array:
        """The places whose code is not 0 where `columns` is 1, or all places if there are none."""
        places = np.flatnonzero(self._fields["code"][: len(self)] @ columns)
        return places if len(places) else np.arange(len(self))

    def sample(
        self,
        rng: np.random.Generator,
        shape: tuple[int, ...],
        steps: int,
        among: Array | None = None,
    ) -> Segments:
        """They begin at places from `among`, or anywhere if there are none."""
        if among is not None and len(among):
            return self.at(rng.choice(among, shape), steps)
        return self.at(
            rng.integers(self._added - len(self), self._added, shape) % self._size, steps
        )

    def at(self, first: Array, steps: int) -> Segments:
        """Those that begin at the places `first`."""
        fields, last = self._fields, first
        rows = [fields["before"].take(first, axis=0), fields["after"].take(first, axis=0)]
        duration = np.ones(first.shape, np.float32)
        for _ in range(steps - 1):
            following = fields["next"][last] % self._size
            duration += following != last
            last = following
            rows.append(fields["after"].take(last, axis=0))
        command, code, span = (fields[n].take(first, axis=0) for n in ("command", "code", "span"))
        terminated = fields["terminated"][last]
        return Segments(np.stack(rows, axis=-2), command, code, duration, terminated, span)

    def state(self) -> Arrays:
        """Between rounds, when every run has ended."""
        filled = {name: field[: len(self)] for name, field in self._fields.items()}
        return filled | {"added": np.array(self._added)}

    def restore(self, state: Arrays) -> None:
        self._added = int(state["added"])
        for name, field in self._fields.items():
            field[: len(self)] = state[name]

    def _note_spans(self, copies: Array, numbers: Array, is_new: Array, ended: Array) -> None:
        fields, places = self._fields, numbers % self._size
        self._firsts[copies[is_new]] = numbers[is_new]
        self._starts[copies[is_new]] = fields["before"][places[is_new]]
        fields["first"][places] = self._firsts[copies]
        fields["span"][places] = np.stack([self._starts[copies], fields["after"][places]], axis=1)
        for first, place in zip(self._firsts[copies[ended]], places[ended], strict=True):
            since = np.arange(max(first, self._added - len(self)), self._added) % self._size
            fields["span"][since[fields["first"][since] == first], 1] = fields["after"][place]
