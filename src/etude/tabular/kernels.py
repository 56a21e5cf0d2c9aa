"""The compiled loops. They share one file because Numba's cache misses edits made in others."""

from typing import NamedTuple

import numba
import numpy as np

from etude.core.arrays import Array

_TOLERANCE = np.float32(1e-4)
_MOST_SWEEPS = 2000


class Dynamics(NamedTuple):
    """Transitions. Pair p = state × choices + action owns `offsets[p]:offsets[p + 1]`."""

    offsets: Array  # (S × choices + 1,)
    successors: Array  # (E,): a state, or S for termination
    probabilities: Array  # (E,) float32
    choices: int

    def pairs(self) -> Array:
        """(E,): the pair that owns each transition."""
        return np.arange(len(self.offsets) - 1).repeat(np.diff(self.offsets))


@numba.njit(nogil=True, cache=True, fastmath=True)
def solve(dynamics: Dynamics, values: Array, step_costs: Array, pair_costs: Array) -> Array:
    """Value iteration for L stopping problems side by side: each transition serves them all.

    V(s) = max(stop(s), max_a E[V(s′)] − step_costs[s] − pair_costs[s, a]). `values` (S + 1, L)
    float32 comes in as the reward for stopping, with termination's value last, and goes out as V.
    `step_costs` has the same form. Returns the plans (S, L): 0 to stop, or action + 1. Values only
    ever rise, so no plan can loop for free.
    """
    offsets, successors, probabilities, choices = dynamics
    states, lanes = values.shape[0] - 1, values.shape[1]
    plans = np.zeros((states, lanes), np.uint16)
    q = np.empty(lanes, np.float32)
    for sweep in range(_MOST_SWEEPS):
        improved = 0
        for step in range(states):
            state = step if sweep % 2 else states - 1 - step
            value, plan, costs = values[state], plans[state], step_costs[state]
            for action in range(choices):
                pair = state * choices + action
                if offsets[pair] == offsets[pair + 1]:
                    continue
                pair_cost = np.float32(pair_costs[pair])
                for lane in range(lanes):
                    q[lane] = -costs[lane] - pair_cost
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
    np.random.seed(seed)  # noqa: NPY002 (Numba's own generator, one for each thread)
    finals = np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        state, plan = starts[i], plan_of[i]
        for _ in range(horizon):
            if state == plans.shape[1] or plans[plan, state] == 0:
                break
            chance = np.random.random()  # noqa: NPY002
            state = successor(dynamics, state, plans[plan, state] - 1, chance)
        finals[i] = state
    return finals


@numba.njit(nogil=True, cache=True)
def step_each(dynamics: Dynamics, states: Array, actions: Array, chances: Array) -> Array:
    afters = np.empty(len(states), np.int64)
    for i in range(len(states)):
        afters[i] = successor(dynamics, states[i], actions[i], chances[i])
    return afters


@numba.njit(nogil=True, cache=True, forceinline=True)
def successor(dynamics: Dynamics, state: int, action: int, chance: float) -> int:
    """Given a uniform number. An action that was never tried changes nothing."""
    pair = state * dynamics.choices + action
    for edge in range(dynamics.offsets[pair], dynamics.offsets[pair + 1]):
        state, chance = dynamics.successors[edge], chance - dynamics.probabilities[edge]
        if chance < 0:
            break
    return state
