"""Where a group's K skills end, and what the methods make of that.

A skill z takes the variables that tell it apart from value u to value v. Matrices have a row
u × K + z, or only K rows where the start does not matter, and a column for each v.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from etude.core.arrays import Array

_SMOOTHING = 0.01  # the share of a skill's ends that is spread over all values


class Payoff(NamedTuple):
    """`base` + `gains[row, v]`, so that a matrix in which most values pay alike stays sparse."""

    gains: sparse.csr_array
    base: float

    @classmethod
    def of(cls, worth: Array) -> Payoff:
        """From (K, V)."""
        return cls(sparse.csr_array((worth - worth.min()).round(3)), float(worth.min()))


class Outcomes(NamedTuple):
    shares: sparse.csr_array  # p(v | u, z). Falls make a row sum to less than 1.
    points: sparse.csr_array  # (V, n): Euclidean distance here is the variables' own
    skills: int  # K
    all_skills: int  # of every group
    doubt: float = 0.0  # the weight of "no skill" in `posterior`

    def posterior(self) -> sparse.csr_array:
        """d(z | u, v) = p(v | u, z) / (Σ_z′ p(v | u, z′) + doubt)."""
        result = self.shares.copy()
        result.data = result.data / (self._totals() + self.doubt)
        return result

    def ends(self) -> Array:
        """p(v | z), (K, V)."""
        entries = self.shares.tocoo()
        places = (entries.row % self.skills, entries.col)
        sums = sparse.coo_array((entries.data, places), (self.skills, entries.shape[1])).toarray()
        return sums / np.maximum(sums.sum(axis=1, keepdims=True), 1e-9)

    def pooled_posterior(self) -> Array:
        """d(z | v), (K, V). It is uniform where no skill ends."""
        ends = self.ends() + _SMOOTHING / self.shares.shape[1]
        return ends / ends.sum(axis=0)

    def moves(self) -> Array:
        """Each skill's summed move among the points, (K, n)."""
        entries = self.shares.tocoo()
        start, skill = np.divmod(entries.row, self.skills)
        places = (np.tile(skill, 2), np.concatenate([entries.col, start]))
        flows = (np.concatenate([entries.data, -entries.data]), places)
        return (sparse.csr_array(flows, (self.skills, entries.shape[1])) @ self.points).toarray()

    def bits(self) -> float:
        """I(z; v | u), averaged over u. An execution that falls tells nothing."""
        shares = self.shares.data
        return float(shares @ np.log2(self.skills * shares / self._totals()) / self.shares.shape[0])

    def _totals(self) -> Array:
        """Σ_z′ p(v | u, z′) for each stored entry."""
        entries = self.shares.tocoo()
        cells = entries.row.astype(np.int64) // self.skills * self.shares.shape[1] + entries.col
        cell = np.unique(cells, return_inverse=True)[1]
        return np.bincount(cell, entries.data)[cell]
