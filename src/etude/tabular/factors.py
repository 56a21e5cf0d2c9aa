"""The known states, seen one variable at a time."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from etude.core.arrays import Array
from etude.core.variables import Layout, Variable


class Factors:
    def __init__(self, layout: Layout, states: Array) -> None:
        self.variables = layout.variables
        self._states, self._layout = states, layout
        self._values: dict[Variable, Array] = {}  # (values, size)
        self._value_of: dict[Variable, Array] = {}  # (S,)
        self._extents: dict[Variable, Array | float] = {}
        for variable in layout.variables:
            values, value_of = np.unique(
                states[:, layout.span(variable)], axis=0, return_inverse=True
            )
            self._values[variable], self._value_of[variable] = values, value_of.ravel()
            self._extents[variable] = variable.distance(values.min(0), values.max(0)) or 1.0

    def label(self, variables: Sequence[Variable]) -> Array:
        """(S,): states get the same number, from 0 up, when they agree on `variables`."""
        label = np.zeros(len(self._states), np.int64)
        for variable in variables:
            label = combine(label, self._value_of[variable])
        return label

    def value_count(self, variable: Variable) -> int:
        return len(self._values[variable])

    def distances(
        self, variables: Sequence[Variable], origins: Array | list[int], ends: Array
    ) -> Array:
        """(variables, origins, ends), each as a share of the variable's range as seen."""
        shares = np.empty((len(variables), len(origins), len(ends)), np.float32)
        for share, variable in zip(shares, variables, strict=True):
            values, value_of = self._values[variable], self._value_of[variable]
            to_values = variable.distance(values[value_of[origins], None], values)
            share[:] = (to_values / self._extents[variable])[:, value_of[ends]]
        return shares

    def changes(self, variables: Sequence[Variable], origins: Array, ends: Array) -> Array:
        """As `distances`, but from each origin to its own end: (variables, origins)."""
        shares = np.empty((len(variables), len(origins)), np.float32)
        for share, variable in zip(shares, variables, strict=True):
            values = self._states[:, self._layout.span(variable)]
            share[:] = variable.distance(values[origins], values[ends]) / self._extents[variable]
        return shares

    def points(self, variables: Sequence[Variable]) -> sparse.csr_array:
        """A point for each of `label(variables)`, as far from the others as its values are."""
        examples = first_of_each(self.label(variables))
        parts = [sparse.csr_array((len(examples), 0))]
        for variable in variables:
            values = self._values[variable]
            if variable.kind == "category":
                values = sparse.eye_array(len(values)) / np.sqrt(2)
            parts.append(sparse.csr_array(values)[self._value_of[variable][examples]])
        return sparse.hstack(parts, format="csr")


def first_of_each(label: Array) -> Array:
    """Where each label first occurs, in the labels' order."""
    return np.unique(label, return_index=True)[1]


def states_by_label(label: Array) -> list[Array]:
    return np.split(label.argsort(kind="stable"), np.bincount(label).cumsum()[:-1])


def combine(a: Array, b: Array) -> Array:
    """Number the distinct pairs (a, b) from 0 up, in sorted order."""
    return np.unique(a * (b.max(initial=0) + 1) + b, return_inverse=True)[1]
