"""Running statistics of the rows seen, for standardising them."""

import numpy as np

from etude.core.arrays import Array, Arrays
from etude.core.networks import Encoder
from etude.core.variables import Layout


class Moments:
    """Sums are taken in float64 about the first row, so a large offset costs no precision."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._is_category = np.array([v.count > 0 for v in layout.variables for _ in v.picks])
        self._sums = {
            name: np.zeros(layout.width) for name in ("origin", "first", "second", "steps")
        } | {"count": np.zeros(())}

    def add(self, before: Array, after: Array) -> None:
        """Steps from `before` to `after`, (n, width) each."""
        sums = self._sums
        if not sums["count"]:
            sums["origin"] = np.where(self._is_category, 0, before[0])
        centred, change = self.centred(after), after - before
        sums["count"] += len(after)
        sums["first"] += centred.sum(axis=0)
        sums["second"] += (centred**2).sum(axis=0)
        sums["steps"] += (np.where(self._is_category, change != 0, change) ** 2).sum(axis=0)

    def centred(self, rows: Array) -> Array:
        """Rows that float32 can hold without loss that matters. Categories are unchanged."""
        return rows - self._sums["origin"]

    @property
    def mean(self) -> Array:
        return self._sums["origin"] + self._average("first")

    @property
    def scale(self) -> Array:
        """The standard deviation, or 1 where that is only rounding noise."""
        return np.where(self.is_constant | self._is_category, 1.0, self._spread())

    @property
    def is_constant(self) -> Array:
        return self._spread() <= 1e-12 + 1e-13 * np.abs(self.mean)

    def normaliser(self, part: Layout) -> Arrays:
        """As a file holds it."""
        columns = self._layout.columns(part.variables)
        return {"mean": self.mean[columns], "scale": self.scale[columns]}

    def encoder(self, part: Layout, *, centred: bool) -> Encoder:
        """Encodes `part` from whole rows: raw ones, or centred ones."""
        columns = self._layout.columns(part.variables)
        mean = self._average("first") if centred else self.mean
        encoder = Encoder.of(part, mean[columns], self.scale[columns])
        return encoder._replace(column=columns[encoder.column])

    def in_steps(self, part: Layout) -> Encoder:
        """Encodes `part` from centred rows, so that each coordinate's typical step is 1."""
        encoder = self.encoder(part, centred=True)
        steps = np.where(self.is_constant | self._is_category, 1.0, np.sqrt(self._average("steps")))
        return encoder._replace(scale=np.where(steps > 0, steps, self.scale)[encoder.column])

    def step_size(self, part: Layout) -> float:
        """The root mean square length of a step, once encoded; 1 if nothing has moved."""
        squares = self._average("steps") / self.scale**2 * np.where(self._is_category, 2, 1)
        return float(np.sqrt(squares[self._layout.columns(part.variables)].sum())) or 1.0

    def state(self) -> Arrays:
        return self._sums

    def restore(self, state: Arrays) -> None:
        self._sums = {name: array.copy() for name, array in state.items()}

    def _spread(self) -> Array:
        return np.sqrt(np.maximum(self._average("second") - self._average("first") ** 2, 0))

    def _average(self, name: str) -> Array:
        return self._sums[name] / max(self._sums["count"], 1)
