"""Which variables the agent can change, unlike constants, clocks and noise, and change back."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.special import xlogy

from etude.core.arrays import Array
from etude.core.variables import Variable
from etude.tabular.experience import Counts
from etude.tabular.factors import Factors, combine, first_of_each

_SHUFFLES = 10
_MOST_SAMPLES = 50_000


def controlled(factors: Factors, counts: Counts, rng: np.random.Generator) -> set[Variable]:
    """Variables whose next value depends on the action, or on a variable that is controlled.

    Each test holds the variables not yet known to be controlled fixed, so a lamp that follows a
    switch one step late is found in the pass after the switch.
    """
    alive = counts.successor < len(factors.label([]))
    state, action, successor, count = (field[alive] for field in counts)
    cause = combine(state, action)
    found: set[Variable] = set()
    while True:
        rest = [variable for variable in factors.variables if variable not in found]
        context = factors.label(rest)[state]
        new = {
            v for v in rest if _depends(factors.label([v])[successor], cause, context, count, rng)
        }
        if not new:
            return found
        found |= new


def irreversible(factors: Factors, counts: Counts) -> set[Variable]:
    """Variables that have never been seen on a way back to an earlier value."""
    alive, found = counts.successor < len(factors.label([])), set()
    for variable in factors.variables:
        label, values = factors.label([variable]), factors.value_count(variable)
        steps = (label[counts.state[alive]], label[counts.successor[alive]])
        graph = sparse.csr_array((counts.times[alive], steps), (values, values))
        if csgraph.connected_components(graph, connection="strong")[0] == values:
            found.add(variable)
    return found


def _depends(
    effect: Array, cause: Array, context: Array, count: Array, rng: np.random.Generator
) -> bool:
    """A permutation test of the information that `cause` has on `effect`, within each context."""
    firsts = first_of_each(combine(context, effect))
    varied = np.flatnonzero(np.bincount(context[firsts])[context] > 1)
    if not len(varied):
        return False
    samples = np.repeat(varied, count[varied])
    samples = rng.permutation(samples)[:_MOST_SAMPLES]
    samples = samples[context[samples].argsort(kind="stable")]
    effect, cause, context = effect[samples], cause[samples], context[samples]

    def information(effect: Array) -> float:
        """In nats over all samples, less terms that shuffling leaves unchanged."""
        cells = np.bincount(combine(cause, effect))
        return float(xlogy(cells, cells).sum())

    by_chance = [
        information(effect[(context + rng.random(len(context))).argsort()])
        for _ in range(_SHUFFLES)
    ]
    return bool(information(effect) > np.mean(by_chance) + 6 * np.std(by_chance) + 3)
