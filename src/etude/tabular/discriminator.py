"""A group's discriminator d(z | u, v): which skill took the target from value u to value v.

It is kept as the outcome shares p(v | u, z), a sparse matrix with a row for each (u, z).
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from etude.core.arrays import Array
from etude.tabular.factors import Factors
from etude.tabular.groups import Group
from etude.tabular.kernels import Dynamics

# The weight of "no skill". It pays more for an outcome that a skill reaches reliably than for one
# that it meets now and then, such as the start where it sometimes has to give up.
_DOUBT = 0.5
_STARTS_SAMPLED = 512
_MOST_CANDIDATES = 512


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


def reachability(dynamics: Dynamics) -> Callable[[int], Array]:
    """A function from a state to the states that can follow it, itself included."""
    offsets = dynamics.offsets[:: dynamics.choices]
    size = len(offsets)  # termination is the last node
    edges = (
        np.ones(len(dynamics.successors)),
        dynamics.successors,
        np.append(offsets, offsets[-1]),
    )
    graph = sparse.csr_array(edges, shape=(size, size), copy=True)
    graph.sum_duplicates()
    component = csgraph.connected_components(graph, connection="strong")[1]
    member = np.unique(component, return_index=True)[1]

    @lru_cache(maxsize=256)
    def from_component(label: int) -> Array:
        found = csgraph.breadth_first_order(graph, member[label], return_predecessors=False)
        return found[found < size - 1]

    return lambda state: from_component(component[state])


def first_outcomes(
    group: Group,
    factors: Factors,
    reachable: Callable[[int], Array],
    worth: Callable[[Array], Array],
    rng: np.random.Generator,
) -> Array:
    """An outcome for each (u, z), (U × skills, 1), that the discriminator starts out believing in.

    Mutual information does not care which distinct outcomes the skills take, and learning from
    nothing settles on the nearest. So the tie is broken here: outcomes that can be had without
    side effects, as far from each other as possible. `worth` maps the guarded variables'
    distances to the share of the reward that is left after the penalty.
    """
    label = factors.label(group.told_by)
    example = np.unique(label, return_index=True)[1]  # a state for each value
    chosen = []
    for value, starts in enumerate(starts_by_value(label)):
        score = np.zeros(len(example))
        for start in rng.permutation(starts)[: max(4, _STARTS_SAMPLED // len(example))]:
            ends, best = reachable(start), np.zeros(len(example))
            np.maximum.at(
                best, label[ends], worth(factors.distances(group.guarded, [start], ends))[0]
            )
            score += best
        score[value] = 0
        candidates = np.flatnonzero((score > 0) & (score >= 0.9 * score.max()))
        if len(candidates) < group.skills:
            candidates = np.flatnonzero(score > 0)
        candidates = rng.permutation(candidates)[:_MOST_CANDIDATES]
        picks = _spread(group, factors, example[value], example[candidates])
        staying = [value] * (group.skills - len(picks))
        chosen += sorted(candidates[picks].tolist() + staying)
    return np.array(chosen)[:, None]


def starts_by_value(label: Array) -> list[Array]:
    return np.split(label.argsort(kind="stable"), np.bincount(label).cumsum()[:-1])


def _spread(group: Group, factors: Factors, start: int, candidates: Array) -> list[int]:
    """Farthest-point sampling: each pick is the farthest from the start and the earlier picks."""
    if len(candidates) <= group.skills:
        return list(range(len(candidates)))
    picks: list[int] = []
    nearest, latest = np.full(len(candidates), np.inf), start
    for _ in range(group.skills):
        gaps = factors.distances(group.told_by, [latest], candidates)[:, 0]
        nearest = np.minimum(nearest, (gaps**2).sum(axis=0))
        picks.append(int(nearest.argmax()))
        latest = candidates[picks[-1]]
    return picks
