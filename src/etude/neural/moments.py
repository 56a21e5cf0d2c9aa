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
        self._sums |= {"low": np.full(layout.width, np.inf), "high": np.full(layout.width, -np.inf)}

    def add(self, before: Array, after: Array) -> None:
        """Steps from `before` to `after`, (n, width) each."""
        sums = self._sums
        if not sums["count"]:
            sums["origin"] = np.where(self._is_category, 0, before[0])
        centred, change = self.centred(after), after - before
        sums["count"] += len(after)
        np.minimum(sums["low"], after.min(axis=0), out=sums["low"])
        np.maximum(sums["high"], after.max(axis=0), out=sums["high"])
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

    def columns(self, part: Layout) -> Array:
        return self._layout.columns(part.variables)

    def normaliser(self, part: Layout) -> Arrays:
        """As a file holds it."""
        columns = self.columns(part)
        return {"mean": self.mean[columns], "scale": self.scale[columns]}

    def encoder(self, part: Layout, *, centred: bool) -> Encoder:
        """Encodes `part` from whole rows: raw ones, or centred ones."""
        columns = self.columns(part)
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
        return float(np.sqrt(squares[self.columns(part)].sum())) or 1.0

    def ranges(self, part: Layout) -> dict[str, float]:
        """Each variable's distance from its least to its greatest value; 1 if it never moved."""
        low, high, span = self._sums["low"], self._sums["high"], self._layout.span
        return {
            v.name: float(v.distance(low[span(v)], high[span(v)])) or 1.0 for v in part.variables
        }

    def state(self) -> Arrays:
        return self._sums

    def restore(self, state: Arrays) -> None:
        self._sums = {name: array.copy() for name, array in state.items()}

    def _spread(self) -> Array:
        return np.sqrt(np.maximum(self._average("second") - self._average("first") ** 2, 0))

    def _average(self, name: str) -> Array:
        return self._sums[name] / max(self._sums["count"], 1)
