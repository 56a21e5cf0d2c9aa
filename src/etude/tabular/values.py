"""Q-learning over picks that last several steps: the settings, the tables and their updates.

The compiled functions share one file because Numba's cache misses edits made in others.
"""

from typing import NamedTuple

import numba
import numpy as np

from etude.core.arrays import Array
from etude.tabular.objective import QLearning

# An untried pick's value. It draws the agent from afar until any reward outweighs it.
_HOPE = 1e-100


class Values(NamedTuple):
    """For S states and C choices. Unused rows of these zeros take no memory."""

    q: Array  # (S, C)
    best: Array  # (S,): the largest allowed q
    allowed: Array  # (S, C)
    tries: Array  # (S, C)
    earned: Array  # (S, C): the sum of the rewards
    newest: Array  # (S, C): the latest of its outcomes, or 0
    successor: Array  # (E,) for each outcome
    weight: Array  # (E,): the sum of γ^duration over the times that it happened
    older: Array  # (E,): the pick's outcome before this one, or 0
    counters: Array  # (3,): outcomes, states, and the state last swept

    @classmethod
    def blank(cls, states: int, choices: int, outcomes: int) -> Values:
        pairs = (states, choices)
        return cls(
            np.zeros(pairs),
            np.zeros(states),
            np.zeros(pairs, bool),
            np.zeros(pairs, np.int64),
            np.zeros(pairs),
            np.zeros(pairs, np.int32),
            np.zeros(outcomes + 1, np.int32),
            np.zeros(outcomes + 1),
            np.zeros(outcomes + 1, np.int32),
            np.zeros(3, np.int64),
        )


class Rule(NamedTuple):
    """`QLearning`, in a form that compiled code can read."""

    discount: float
    step_size: float  # 0 to average exactly
    sweeps: int

    @classmethod
    def of(cls, settings: QLearning) -> Rule:
        return cls(settings.discount, settings.step_size or 0.0, settings.sweeps)


@numba.njit(nogil=True, cache=True)
def meet(values: Values, allowed: Array) -> int:
    """Number a new state, in which these picks are allowed."""
    state = values.counters[1]
    values.counters[1] += 1
    for choice in range(len(allowed)):
        values.allowed[state, choice], values.q[state, choice] = allowed[choice], _HOPE
    values.best[state] = _HOPE
    return state


@numba.njit(nogil=True, cache=True)
def pick(values: Values, rule: Rule, state: int, epsilon: float, chance: float, tie: float) -> int:
    """ε-greedy, given two uniform numbers. When averaging, ties go to the least tried."""
    q, tries, allowed = values.q[state], values.tries[state], values.allowed[state]
    floor = -np.inf if chance < epsilon else values.best[state]
    choices, chosen, fewest, equals = len(q), 0, np.iinfo(np.int64).max, 0
    for choice in range(choices):
        if allowed[choice] and q[choice] >= floor:
            count = 0 if rule.step_size else tries[choice]
            if count < fewest:
                fewest, equals = count, 0
            if count == fewest:
                # Reservoir sampling, which reuses what is left of `tie`'s randomness.
                equals += 1
                tie *= equals
                if tie < 1:
                    chosen = choice
                else:
                    tie = (tie - 1) / (equals - 1)
    return chosen


@numba.njit(nogil=True, cache=True)
def learn(
    values: Values, rule: Rule, state: int, choice: int, reward: float, duration: int, after: int
) -> None:
    """One finished pick. `after` is the state that it led to, or -1 for termination."""
    future = rule.discount**duration
    values.tries[state, choice] += 1
    if rule.step_size:
        wanted = reward + (future * values.best[after] if after >= 0 else 0.0)
        values.q[state, choice] += rule.step_size * (wanted - values.q[state, choice])
        _refresh(values, state)
        return
    values.earned[state, choice] += reward
    if after >= 0:
        outcome = values.newest[state, choice]
        while outcome and values.successor[outcome] != after:
            outcome = values.older[outcome]
        if not outcome:
            values.counters[0] += 1
            outcome = values.counters[0]
            values.successor[outcome], values.older[outcome] = after, values.newest[state, choice]
            values.newest[state, choice] = outcome
        values.weight[outcome] += future
    _back_up(values, state)
    for _ in range(rule.sweeps):
        # Downward, since states met later tend to lie later in an episode.
        values.counters[2] = (values.counters[2] or values.counters[1]) - 1
        _back_up(values, values.counters[2])


@numba.njit(nogil=True, cache=True, forceinline=True)
def _back_up(values: Values, state: int) -> None:
    """Q(s, c) = the mean over its tries of r + γ^duration max Q(s′), with today's Q."""
    for choice in range(values.q.shape[1]):
        tries = values.tries[state, choice]
        if tries:
            total, outcome = values.earned[state, choice], values.newest[state, choice]
            while outcome:
                total += values.weight[outcome] * values.best[values.successor[outcome]]
                outcome = values.older[outcome]
            values.q[state, choice] = total / tries
    _refresh(values, state)


@numba.njit(nogil=True, cache=True, forceinline=True)
def _refresh(values: Values, state: int) -> None:
    best = -np.inf
    for choice in range(values.q.shape[1]):
        if values.allowed[state, choice]:
            best = max(best, values.q[state, choice])
    values.best[state] = best


@numba.njit(nogil=True, cache=True)
def pick_each(
    values: Values, rule: Rule, states: Array, allowed: Array, epsilon: float, chances: Array
) -> Array:
    picks = np.empty((len(states), 1))
    for i, state in enumerate(states):
        values.allowed[state] = allowed[i]  # it can differ where skills see more than the table
        _refresh(values, state)
        picks[i] = pick(values, rule, state, epsilon, chances[i, 0], chances[i, 1])
    return picks


@numba.njit(nogil=True, cache=True)
def learn_each(
    values: Values,
    rule: Rule,
    states: Array,
    choices: Array,
    rewards: Array,
    durations: Array,
    afters: Array,
) -> None:
    for i in range(len(states)):
        learn(values, rule, states[i], choices[i], rewards[i], durations[i], afters[i])
