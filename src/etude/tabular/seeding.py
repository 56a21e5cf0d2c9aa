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
from etude.tabular.factors import Factors, first_of_each, states_by_label
from etude.tabular.groups import Group
from etude.tabular.kernels import Dynamics
from etude.tabular.rewards import GroupReward

_STARTS_SAMPLED = 512
_MOST_CANDIDATES = 512


def first_outcomes(
    reward: GroupReward, dynamics: Dynamics, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """A made-up execution for each start value and skill: its skill, start and final state.

    Only an objective that is paid on stopping sees the start. The others get one set for all.
    """
    group, factors, label = reward.group, reward.factors, reward.label
    example = first_of_each(label)  # a state for each value
    ways = _ways(dynamics, len(label))
    outcome_worth = -np.log(reward.objective.tables.floor)

    def scores(starts: Array) -> Array:
        """For each value, the share of an outcome's worth that side effects leave, summed."""
        score = np.zeros(len(example))
        for start in starts:
            for reachable in ways:
                ends, best = reachable(start), np.zeros(len(example))
                cost = reward.cost(factors.distances(group.guarded, [start], ends))[0]
                np.maximum.at(best, label[ends], 1 - cost.astype(float) / outcome_worth)
                score += best
        return score

    def spread(score: Array, taken: list[int], count: int) -> list[int]:
        is_good = score >= 0.9 * score.max()
        for tier in is_good, ~is_good:
            candidates = rng.permutation(example[tier & (score > 0)])[:_MOST_CANDIDATES]
            taken = _spread(group, factors, taken, candidates, count)
        return taken

    finals = []
    if reward.objective.paid == "stop":
        for value, starts in enumerate(states_by_label(label)):
            score = scores(rng.permutation(starts)[: max(4, _STARTS_SAMPLED // len(example))])
            score[value] = 0
            picks = spread(score, [example[value]], group.skills + 1)[1:]
            picks += [example[value]] * (group.skills - len(picks))
            finals += sorted(picks, key=label.__getitem__)
    else:
        # Judged from the starts that have the most within clean reach.
        each = np.array([scores(start) for start in rng.integers(len(label), size=(64, 1))])
        totals = each.sum(axis=1)
        picks = spread(each[totals >= 0.9 * totals.max()].sum(axis=0), [], group.skills)
        finals = sorted(np.resize(picks, group.skills), key=label.__getitem__) * len(example)
    skills = np.tile(np.arange(group.skills), len(example))
    return skills, example.repeat(group.skills), np.array(finals)


def _spread(
    group: Group, factors: Factors, taken: list[int], candidates: Array, count: int
) -> list[int]:
    """Add the candidate farthest from the states taken, until there are `count`."""
    if len(taken) + len(candidates) <= count:
        return taken + candidates.tolist()

    def gaps(states: list[int]) -> Array:
        return (factors.distances(group.told_by, states, candidates) ** 2).sum(axis=0).min(axis=0)

    taken = taken or [candidates[gaps(candidates[:1].tolist()).argmax()]]
    nearest = gaps(taken)
    while len(taken) < count:
        taken = [*taken, candidates[nearest.argmax()]]
        nearest = np.minimum(nearest, gaps(taken[-1:]))
    return taken


def _ways(dynamics: Dynamics, states: int) -> list[Callable[[int], Array]]:
    """What a state leads to by any action and, if that differs, by those never seen to fall."""
    pairs = dynamics.pairs()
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
    member = first_of_each(component)

    @lru_cache(maxsize=256)
    def from_component(label: int) -> Array:
        return csgraph.breadth_first_order(graph, member[label], return_predecessors=False)

    return lambda state: from_component(component[state])
