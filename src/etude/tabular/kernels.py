"""The compiled loops. They share one file because Numba's cache misses edits made in others."""

from typing import NamedTuple

import numba
import numpy as np

from etude.core.arrays import Array

_TOLERANCE = np.float32(1e-4)
_MOST_SWEEPS = 2000


class Dynamics(NamedTuple):
    """Estimated transitions. Pair p = state × choices + action owns `offsets[p]:offsets[p + 1]`."""

    offsets: Array  # (S × choices + 1,)
    successors: Array  # (E,): a state, or S for termination
    probabilities: Array  # (E,) float32
    choices: int


@numba.njit(nogil=True, cache=True, fastmath=True)
def solve(dynamics: Dynamics, values: Array, step_cost: float) -> Array:
    """Value iteration for L stopping problems side by side: each transition serves them all.

    V(s) = max(stop(s), max_a E[V(s′)] − step_cost). `values` (S + 1, L) float32 comes in as the
    reward for stopping, with termination's value last, and goes out as V. Returns the plans
    (S, L): 0 to stop, or action + 1. Values only ever rise, so no plan can loop for free.
    """
    offsets, successors, probabilities, choices = dynamics
    states, lanes = values.shape[0] - 1, values.shape[1]
    plans = np.zeros((states, lanes), np.uint16)
    q = np.empty(lanes, np.float32)
    for sweep in range(_MOST_SWEEPS):
        improved = 0
        for step in range(states):
            state = step if sweep % 2 else states - 1 - step
            value, plan = values[state], plans[state]
            for action in range(choices):
                pair = state * choices + action
                if offsets[pair] == offsets[pair + 1]:
                    continue
                for lane in range(lanes):
                    q[lane] = -step_cost
                for edge in range(offsets[pair], offsets[pair + 1]):
                    probability, ahead = probabilities[edge], values[successors[edge]]
                    for lane in range(lanes):
                        q[lane] += probability * ahead[lane]
                for lane in range(lanes):
                    is_better = q[lane] > value[lane] + _TOLERANCE
                    value[lane] = q[lane] if is_better else value[lane]
                    plan[lane] = action + 1 if is_better else plan[lane]
                    improved += is_better
        if not improved:
            break
    return plans


@numba.njit(nogil=True, cache=True)
def simulate(
    dynamics: Dynamics, plans: Array, plan_of: Array, starts: Array, horizon: int, seed: int
) -> Array:
    """Follow `plans[plan_of[i]]` from `starts[i]` in the model. Returns the final states."""
    offsets, successors, probabilities, choices = dynamics
    np.random.seed(seed)  # noqa: NPY002 (Numba's own generator, one for each thread)
    finals = np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        state, plan = starts[i], plans[plan_of[i]]
        for _ in range(horizon):
            if state == len(plan) or plan[state] == 0:
                break
            pair = state * choices + plan[state] - 1
            edge, chance = offsets[pair], np.random.random()  # noqa: NPY002
            while edge < offsets[pair + 1] - 1 and chance >= probabilities[edge]:
                chance -= probabilities[edge]
                edge += 1
            state = successors[edge]
        finals[i] = state
    return finals
