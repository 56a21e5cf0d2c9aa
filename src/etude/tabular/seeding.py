"""The outcomes that a discriminator starts out believing in.

Mutual information does not care which distinct outcomes the skills take, and learning from nothing
settles on the nearest. So the tie is broken here: outcomes that can be had safely and without side
effects, as far from each other as possible.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from etude.core.arrays import Array
from etude.tabular.factors import Factors, states_by_label
from etude.tabular.groups import Group
from etude.tabular.kernels import Dynamics

_STARTS_SAMPLED = 512
_MOST_CANDIDATES = 512


def first_outcomes(
    group: Group,
    factors: Factors,
    dynamics: Dynamics,
    worth: Callable[[Array], Array],
    rng: np.random.Generator,
) -> Array:
    """A value for each start value and skill, (U × skills, 1).

    `worth` maps the guarded variables' distances to the share of the reward that is left.
    """
    label = factors.label(group.told_by)
    example = np.unique(label, return_index=True)[1]  # a state for each value
    ways = _ways(dynamics, len(label))
    chosen = []
    for value, starts in enumerate(states_by_label(label)):
        score = np.zeros(len(example))
        for start in rng.permutation(starts)[: max(4, _STARTS_SAMPLED // len(example))]:
            for reachable in ways:
                ends, best = reachable(start), np.zeros(len(example))
                left = worth(factors.distances(group.guarded, [start], ends))[0]
                np.maximum.at(best, label[ends], left)
                score += best
        score[value] = 0
        is_good = score >= 0.9 * score.max()
        taken = [example[value]]
        for tier in is_good, ~is_good:
            candidates = rng.permutation(example[tier & (score > 0)])[:_MOST_CANDIDATES]
            taken = _spread(group, factors, taken, candidates)
        picks = label[taken[1:]].tolist()
        chosen += sorted(picks + [value] * (group.skills - len(picks)))
    return np.array(chosen)[:, None]


def _spread(group: Group, factors: Factors, taken: list[int], candidates: Array) -> list[int]:
    """Add the candidate farthest from the states taken, until every skill has one."""
    if len(taken) + len(candidates) <= group.skills + 1:
        return taken + candidates.tolist()

    def gaps(states: list[int]) -> Array:
        return (factors.distances(group.told_by, states, candidates) ** 2).sum(axis=0).min(axis=0)

    nearest = gaps(taken)
    while len(taken) <= group.skills:
        taken = [*taken, candidates[nearest.argmax()]]
        nearest = np.minimum(nearest, gaps(taken[-1:]))
    return taken


def _ways(dynamics: Dynamics, states: int) -> list[Callable[[int], Array]]:
    """What a state leads to by any action and, if that differs, by those never seen to fall."""
    pairs = np.repeat(np.arange(len(dynamics.offsets) - 1), np.diff(dynamics.offsets))
    falls = dynamics.successors == states
    edge_sets = [~falls, ~np.isin(pairs, pairs[falls])] if falls.any() else [~falls]
    return [
        _reachability(pairs[edges] // dynamics.choices, dynamics.successors[edges], states)
        for edges in edge_sets
    ]


def _reachability(sources: Array, successors: Array, states: int) -> Callable[[int], Array]:
    """A function from a state to the states that can follow it, itself included."""
    graph = sparse.csr_array((np.ones(len(sources)), (sources, successors)), shape=(states, states))
    component = csgraph.connected_components(graph, connection="strong")[1]
    member = np.unique(component, return_index=True)[1]

    @lru_cache(maxsize=256)
    def from_component(label: int) -> Array:
        return csgraph.breadth_first_order(graph, member[label], return_predecessors=False)

    return lambda state: from_component(component[state])
