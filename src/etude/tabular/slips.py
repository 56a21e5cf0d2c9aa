"""Allow for slips that have not been seen yet.

A planner would otherwise walk along every hazard by the one action that happened never to slip.
"""

import numpy as np
from scipy import sparse

from etude.core.arrays import Array
from etude.tabular.experience import Counts

_NEGLIGIBLE = 0.05  # of one sighting


def with_unseen_slips(counts: Counts, tries: Array) -> Counts:
    """An action may also lead wherever another has led from the same state.

    By Good and Turing's rule, each such outcome counts as N₁ / N₀ sightings: the outcomes seen
    exactly once over those never seen, among actions tried about as often. So a world without
    chance gets none. `tries` is (S, choices).
    """
    states, choices = tries.shape
    pairs = counts.state * choices + counts.action
    seen = sparse.csr_array((counts.times, (pairs, counts.successor)), (tries.size, states + 1))
    anywhere = sparse.csr_array(
        (counts.times, (counts.state, counts.successor)), (states, states + 1)
    )
    band = np.frexp(tries.ravel())[1]  # 0 tries, 1, 2 to 3, 4 to 7, ...
    once = np.bincount(band[pairs], counts.times == 1, band.max() + 1)
    never = np.bincount(band, np.diff(anywhere.indptr).repeat(choices) - np.diff(seen.indptr))
    sightings = np.minimum(once / np.maximum(never, 1), 1)[band] * (band > 1)
    doubted = np.flatnonzero(sightings >= _NEGLIGIBLE)
    weights = sparse.csr_array(
        (sightings[doubted], (doubted, doubted // choices)), (tries.size, states)
    )
    whole = seen.maximum(weights @ anywhere.sign())
    whole.sort_indices()
    entries = whole.tocoo()
    state, action = np.divmod(entries.row.astype(np.int64), choices)
    return Counts(state, action, entries.col.astype(np.int64), entries.data)
