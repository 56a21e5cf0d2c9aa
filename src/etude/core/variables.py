"""Named state variables, and the flat rows of numbers that they are read into."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from etude.core.arrays import Array
from etude.core.errors import NonFiniteError, VariableError
from etude.core.settings import Record

MAX_INPUTS = 4096  # numbers that a network is given, with categories one-hot
_LARGEST = 1e30  # past this, arithmetic in float32 overflows


class Variable(Record):
    """Some of the numbers at one place in an observation or an info dictionary."""

    name: str
    source: Literal["obs", "info"]
    path: tuple[int | str, ...]  # the keys and tuple positions that lead there
    length: int = Field(gt=0)  # how many numbers are there
    picks: tuple[int, ...] = Field(min_length=1)  # which of them, flattened
    kind: Literal["category", "integer", "real"]
    first: int = Field(
        default=0, gt=-(2**53), lt=2**53
    )  # a category takes `count` values from `first`
    count: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not all(0 <= pick < self.length for pick in self.picks):
            raise ValueError("a pick lies outside the variable")
        if (self.kind == "category") != (self.count > 0):
            raise ValueError("categories, and only they, have a count")
        return self

    @property
    def size(self) -> int:
        return len(self.picks)

    @property
    def labels(self) -> list[str]:
        """A name for each of its numbers."""
        if self.size == 1:
            return [self.name]
        whole = self.name if self.size == self.length else self.name.rpartition("[")[0]
        return [f"{whole}[{pick}]" for pick in self.picks]

    def overlaps(self, other: Variable) -> bool:
        same_place = (self.source, self.path) == (other.source, other.path)
        return same_place and not set(self.picks).isdisjoint(other.picks)

    def distance(self, a: Array, b: Array) -> Array:
        """(..., size) each -> (...). Euclidean for coordinates; same or changed for categories."""
        if self.kind == "category":
            return (a != b).any(axis=-1).astype(float)
        return np.linalg.norm(a - b, axis=-1)


class Layout:
    """Variables side by side in a float64 row."""

    def __init__(self, variables: Iterable[Variable]) -> None:
        self.variables = tuple(dict.fromkeys(variables))
        self.width = 0
        self._spans: dict[Variable, slice] = {}
        self._reads: list[tuple[Variable, slice, slice | Array]] = []
        for variable in self.variables:
            span = self._spans[variable] = slice(self.width, self.width + variable.size)
            whole = variable.picks == tuple(range(variable.size))
            picks = slice(variable.size) if whole else np.array(variable.picks)
            self._reads.append((variable, span, picks))
            self.width = span.stop
        self._has_categories = any(variable.count for variable in self.variables)
        self.labels = [label for variable in self.variables for label in variable.labels]

    @property
    def by_name(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.variables}

    def span(self, variable: Variable) -> slice:
        return self._spans[variable]

    def columns(self, variables: Iterable[Variable]) -> Array:
        """Where `Layout(variables)`'s columns lie in this layout's rows."""
        everything = range(self.width)
        return np.array([c for v in variables for c in everything[self._spans[v]]], dtype=int)

    def read(self, obs: Any, info: Mapping[str, Any] | None, out: Array) -> None:
        """Copy the variables into `out` (width,). Keys are looked up by name, never by order."""
        for variable, span, picks in self._reads:
            value = obs if variable.source == "obs" else info
            try:
                for key in variable.path:
                    value = value[key]  # type: ignore[index]
                numbers = np.asarray(value, dtype=np.float64).ravel()
            except (LookupError, TypeError, ValueError) as error:
                raise VariableError(_unreadable(variable, info)) from error
            if numbers.size != variable.length:
                raise VariableError(
                    f"Variable {variable.name!r} is read from {variable.length} numbers, "
                    f"but the environment gave {numbers.size}."
                )
            out[span] = numbers[picks]

    def row(self, obs: Any, info: Mapping[str, Any] | None, when: str) -> Array:
        """`read` and `check` for one observation, (1, width)."""
        rows = np.empty((1, self.width))
        self.read(obs, info, rows[0])
        self.check(rows, when)
        return rows

    def check(self, rows: Array, when: str) -> None:
        """Raise unless every number in `rows` (n, width) is finite and every category is legal."""
        if not self._has_categories and np.vdot(rows, rows) < _LARGEST**2:
            return
        low, high = self._bounds
        legal = (rows >= low) & (rows <= high)
        if legal.all():
            return
        row, column = np.argwhere(~legal)[0]
        found = f"Variable {self.labels[column]} is {rows[row, column]:g} {when}"
        if abs(rows[row, column]) <= _LARGEST:
            raise VariableError(
                f"{found}, outside its space ({low[column]:g} to {high[column]:g})."
            )
        raise NonFiniteError(f"{found}. Fix the environment, or leave the variable out.")

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        low, high = np.full(self.width, -_LARGEST), np.full(self.width, _LARGEST)
        for variable, span in self._spans.items():
            if variable.kind == "category":
                low[span], high[span] = variable.first, variable.first + variable.count - 1
        return low, high


def _unreadable(variable: Variable, info: Mapping[str, Any] | None) -> str:
    if variable.source == "obs":
        return f"Variable {variable.name!r} is missing from the observation, or is not numeric."
    if info is None:
        return f"Variable {variable.name!r} is read from the info dictionary: pass `info` too."
    return (
        f"Variable {variable.name!r} is missing from the info dictionary, or is not numeric. "
        "It must be there after every reset and every step."
    )


class Roles(Record):
    """Which variables skills see, are told apart by, and should cover."""

    observe: tuple[Variable, ...] = Field(min_length=1)
    features: tuple[Variable, ...] = Field(min_length=1)
    coverage: tuple[Variable, ...] = Field(min_length=1)

    def layout(self) -> Layout:
        return Layout(self.observe + self.features + self.coverage)

    def state(self) -> Layout:
        """What a table is indexed by: its skills must know their features to stop on them."""
        return Layout(self.observe + self.features)


def names(variables: Iterable[Variable]) -> str:
    return ", ".join(variable.name for variable in variables)
