"""A group's discriminator d(z | u, v): which skill took the target from value u to value v.

It is kept as the outcome shares p(v | u, z), a sparse matrix with a row for each (u, z).
"""

import numpy as np
from scipy import sparse

from etude.core.arrays import Array

# The weight of "no skill". It pays more for an outcome that a skill reaches reliably than for one
# that it meets now and then, such as the start where it sometimes has to give up.
_DOUBT = 0.5


def posterior(shares: sparse.csr_array, skills: int) -> sparse.csr_array:
    """d(z | u, v) = p(v | u, z) / (Σ_z′ p(v | u, z′) + doubt), in the same layout."""
    result = shares.copy()
    result.data = shares.data / (_totals(shares, skills) + _DOUBT)
    return result


def information(shares: sparse.csr_array, skills: int) -> float:
    """I(z; v | u) in bits, averaged over u. An execution that falls tells nothing."""
    bits = np.log2(skills * shares.data / _totals(shares, skills))
    return float((shares.data * bits).sum() / shares.shape[0])


def _totals(shares: sparse.csr_array, skills: int) -> Array:
    """Σ_z′ p(v | u, z′) for each stored entry."""
    entries = shares.tocoo()
    cells = entries.row.astype(np.int64) // skills * shares.shape[1] + entries.col
    cell = np.unique(cells, return_inverse=True)[1]
    return np.bincount(cell, entries.data)[cell]


def fit(outcomes: Array, values: int) -> sparse.csr_array:
    """Shares from sampled outcomes, (U × skills, samples), in which -1 is a fall."""
    rows, columns = np.nonzero(outcomes >= 0)
    entries = (np.ones(len(rows)), (rows, outcomes[rows, columns]))
    shares = sparse.csr_array(entries, shape=(len(outcomes), values))
    # Rounded, so that sampling noise does not split starts that pose the same problem.
    shares.data = (shares.data / outcomes.shape[1]).round(1)
    shares.eliminate_zeros()
    return shares
