"""Any action space as d numbers in [-1, 1] and one choice among n.

Learners and skills work with *commands*: rows of d + 1 floats, the choice last. A purely
continuous space has n = 1 and a purely discrete one d = 0, so one code path serves both.
"""

import math
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Literal, Self

import numpy as np
from pydantic import NonNegativeInt, model_validator

from etude.core.arrays import Array
from etude.core.settings import Record

MAX_CHOICES = 4096


class Actions(Record):
    """A description of an action space that can be saved as JSON."""

    kind: Literal["box", "discrete", "dict", "tuple"]
    shape: tuple[NonNegativeInt, ...] = ()
    dtype: str = "float32"
    low: tuple[float, ...] = ()  # flattened; both ends are legal
    high: tuple[float, ...] = ()
    keys: tuple[str, ...] = ()  # a dict's, sorted
    members: tuple[Actions, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.kind in ("dict", "tuple"):
            sound = len(self.keys) == (len(self.members) if self.kind == "dict" else 0)
        else:
            sound = (
                not self.members
                and self.dtype in np.sctypeDict
                and np.dtype(self.dtype).kind in "biuf"
                and len(self.low) == len(self.high) == math.prod(self.shape)
                and all(-3e38 < a <= b < 3e38 for a, b in zip(self.low, self.high, strict=True))
            )
        if not sound:
            raise ValueError("the parts of the action space do not fit together")
        return self

    @cached_property
    def dimensions(self) -> int:
        """d"""
        return len(self.low) if self.kind == "box" else sum(m.dimensions for m in self.members)

    @cached_property
    def choices(self) -> int:
        """n: the product over every discrete part."""
        if self.kind == "discrete":
            return math.prod(self._counts)
        return math.prod(member.choices for member in self.members)

    @cached_property
    def box(self) -> Callable[[Array], Array]:
        """For a box: units (..., d) -> its values, still flat."""
        low, high = np.array(self.low), np.array(self.high)
        return partial(_scaled, low, high, (high - low) / 2, np.dtype(self.dtype))

    @cached_property
    def _counts(self) -> tuple[int, ...]:
        return tuple(int(high - low) + 1 for low, high in zip(self.low, self.high, strict=True))

    def within(self, other: Actions) -> bool:
        """Whether `other` has the same form, and the same choices or bounds at least as wide."""
        form = (self.kind, self.shape, self.dtype, self.keys, len(self.members))
        if form != (other.kind, other.shape, other.dtype, other.keys, len(other.members)):
            return False
        if self.kind == "box":
            return bool(np.all(np.less_equal(other.low + self.high, self.low + other.high)))
        same_range = (self.low, self.high) == (other.low, other.high)
        return same_range and all(map(Actions.within, self.members, other.members, strict=True))

    def random(self, rng: np.random.Generator, count: int) -> Array:
        """Uniform commands, (count, d + 1)."""
        units = rng.uniform(-1, 1, (count, self.dimensions))
        return np.column_stack([units, rng.integers(self.choices, size=count)])

    def decode(self, commands: Array) -> list[Any]:
        """(count, d + 1) -> `count` actions of the space's own structure, dtype and shape."""
        return self._decode(commands[:, :-1], commands[:, -1].astype(int))

    def _decode(self, units: Array, choice: Array) -> list[Any]:
        if self.kind == "discrete":
            digits = np.array(np.unravel_index(choice, self._counts)).T
            return list((digits + self.low).astype(self.dtype).reshape(-1, *self.shape))
        if self.kind == "box":
            shaped = self.box(units).reshape(-1, *self.shape)
            return [shaped[i, ...] for i in range(len(shaped))]  # "...": scalars stay arrays
        parts = []
        for member in self.members:
            choice, own = np.divmod(choice, member.choices)
            parts.append(member._decode(units[:, : member.dimensions], own))
            units = units[:, member.dimensions :]
        joined = list(zip(*parts, strict=True))
        if self.kind == "tuple":
            return joined
        return [dict(zip(self.keys, action, strict=True)) for action in joined]


def _scaled(low: Array, high: Array, half: Array, dtype: Any, units: Array) -> Array:
    values = np.minimum(low + (units + np.float64(1)) * half, high)
    return (values if dtype.kind == "f" else values.round()).astype(dtype)
