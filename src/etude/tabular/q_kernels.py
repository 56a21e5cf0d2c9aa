"""The compiled steps of Q-learning for one group's skills, over a batch of copies.

They share one file because Numba's cache misses edits made in others.
"""

from typing import NamedTuple

import numba
import numpy as np

from etude.core.arrays import Array


class View(NamedTuple):
    """What a skill sees. A *flag* is a feature with two values, and is seen as changed or not."""

    start: Array  # (S,): what it remembers of its start
    place: Array  # (S,): everything but the flags
    flags: Array  # (S,): a bit for each. The lowest `told` are seen singly, and the rest as one.
    told: int
    shape: tuple[int, int, int, int]  # skills, starts, places, changes


class Gains(NamedTuple):
    """A payoff's sparse matrix."""

    ends: Array
    columns: Array
    gains: Array
    label: Array


class Pay(NamedTuple):
    told: Gains
    others: Gains
    base: float
    costs: Array  # of side effects, between values of the guarded variables
    # The payoff's weight on stopping, at each visit, and for each step's change in it:
    stop: float
    visit: float
    change: float
    step_cost: float
    interest: float  # the share of the side effects' cost that each step is charged
    fall: float  # the value of termination


class Rates(NamedTuple):
    discount: float
    step_size: float
    limit: int
    epsilon: float
    practice: float
    practice_epsilon: float


class Executions(NamedTuple):
    """One in each copy. All but the last two are (copies,)."""

    skill: Array
    start: Array
    state: Array  # before the latest action
    action: Array  # 1 and up
    age: Array  # -1 where none is running
    is_practice: Array
    ended: Array  # (room, 3): the skill, start and final state of those that were not practice
    ended_count: Array  # (1,)


@numba.njit(nogil=True, cache=True)
def seed(number: int) -> None:
    np.random.seed(number)  # noqa: NPY002 (Numba's own generator, one for each thread)


@numba.njit(nogil=True, cache=True)
def number(rows: Array, columns: Array, low: Array, sizes: Array, numbers: Array) -> Array:
    """Each row's state, or -1. `numbers` has an entry, state + 1, for each cell of the box."""
    states = np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        cell, is_inside = 0, True
        for j in range(len(columns)):
            digit = int(rows[i, columns[j]] - low[j])
            cell, is_inside = cell * sizes[j] + digit, is_inside & (digit >= 0) & (digit < sizes[j])
        states[i] = numbers[cell] - 1 if is_inside else -1
    return states


@numba.njit(nogil=True, cache=True)
def act(
    q: Array, view: View, pay: Pay, rates: Rates, now: Executions, states: Array, borrowed: Array
) -> Array:
    """Commands (copies, 1). Stopping takes no step, so a new skill begins until one moves.

    A practice execution is told that it began in one of the `borrowed` states.
    """
    commands = np.empty((len(states), 1))
    choices = q.shape[1]
    for i in range(len(states)):
        state, action = states[i], 0
        while state >= 0 and not action:
            if now.age[i] < 0:
                now.skill[i], now.age[i] = _below(view.shape[0]), 0
                now.is_practice[i] = _chance() < rates.practice
                other = borrowed[_below(len(borrowed))] if now.is_practice[i] else -1
                now.start[i] = other if other >= 0 else state
            skill, start = now.skill[i], now.start[i]
            entry = _entry(view, skill, start, state)
            # The reward for stopping is known without stopping.
            stop = pay.stop * _payoff(pay, view, skill, start, state)
            stop -= _cost(pay, start, state)
            q[entry, 0] += rates.step_size * (stop - q[entry, 0])
            action = _best(q, entry)
            if now.is_practice[i]:
                if _chance() < rates.practice_epsilon:
                    action = 1 + _below(choices - 1)
            elif _chance() < rates.epsilon:
                action = _below(choices)
            if not action or now.age[i] == rates.limit:
                action = 0
                _end(now, i, state)
        if state < 0:  # it is not in the tables
            now.age[i], action = -1, 1 + _below(choices - 1)
        now.state[i], now.action[i], commands[i, 0] = state, action, action - 1
    return commands


@numba.njit(nogil=True, cache=True)
def learn(
    q: Array, view: View, pay: Pay, rates: Rates, now: Executions, afters: Array, fell: Array
) -> None:
    for i in range(len(afters)):
        skill, start, state, after = now.skill[i], now.start[i], now.state[i], afters[i]
        if now.age[i] < 0 or (after < 0 and not fell[i]):
            continue
        if fell[i]:
            wanted = pay.fall
            _end(now, i, len(view.place))
        else:
            ahead = _entry(view, skill, start, after)
            wanted = rates.discount * q[ahead, _best(q, ahead)] - pay.step_cost
            if pay.visit or pay.change:
                wanted += (pay.visit + pay.change) * _payoff(pay, view, skill, start, after)
                wanted -= pay.change * _payoff(pay, view, skill, start, state)
                wanted -= pay.interest * _cost(pay, start, after)
            now.age[i] += 1
        entry, action = _entry(view, skill, start, state), now.action[i]
        q[entry, action] += rates.step_size * (wanted - q[entry, action])


@numba.njit(nogil=True, cache=True)
def fill_plans(q: Array, view: View, plans: Array) -> None:
    """The greedy plans (skills, S, S), from each start."""
    best = np.empty(len(q), plans.dtype)
    for entry in range(len(q)):
        best[entry] = _best(q, entry)
    for skill in range(plans.shape[0]):
        for start in range(plans.shape[1]):
            for state in range(plans.shape[2]):
                plans[skill, start, state] = best[_entry(view, skill, start, state)]


@numba.njit(nogil=True, cache=True, forceinline=True)
def _entry(view: View, skill: int, start: int, state: int) -> int:
    _, starts, places, changes = view.shape
    changed = view.flags[start] ^ view.flags[state]
    seen = changed % (1 << view.told) + ((changed >> view.told > 0) << view.told)
    return ((skill * starts + view.start[start]) * changes + seen) * places + view.place[state]


@numba.njit(nogil=True, cache=True, forceinline=True)
def _best(q: Array, entry: int) -> int:
    best = 0
    for action in range(1, q.shape[1]):
        best = action if q[entry, action] > q[entry, best] else best
    return best


@numba.njit(nogil=True, cache=True, forceinline=True)
def _payoff(pay: Pay, view: View, skill: int, start: int, state: int) -> float:
    has_start = len(pay.told.ends) - 1 > view.shape[0]
    row = skill + (pay.told.label[start] * view.shape[0] if has_start else 0)
    return pay.base + _gain(pay.told, row, state) + _gain(pay.others, skill, state)


@numba.njit(nogil=True, cache=True, forceinline=True)
def _cost(pay: Pay, start: int, state: int) -> float:
    return pay.costs[pay.others.label[start], pay.others.label[state]]


@numba.njit(nogil=True, cache=True, forceinline=True)
def _gain(gains: Gains, row: int, state: int) -> float:
    """By bisection."""
    low, high, column = gains.ends[row], gains.ends[row + 1], gains.label[state]
    while high - low > 1:
        middle = (low + high) >> 1
        is_past = gains.columns[middle] > column
        low, high = low if is_past else middle, middle if is_past else high
    return gains.gains[low] if low < high and gains.columns[low] == column else 0.0


@numba.njit(nogil=True, cache=True, forceinline=True)
def _end(now: Executions, i: int, final: int) -> None:
    count = now.ended_count[0]
    if not now.is_practice[i] and count < len(now.ended):
        now.ended[count, 0], now.ended[count, 1] = now.skill[i], now.start[i]
        now.ended[count, 2], now.ended_count[0] = final, count + 1
    now.age[i] = -1


@numba.njit(nogil=True, cache=True, forceinline=True)
def _chance() -> float:
    return np.random.random()  # noqa: NPY002


@numba.njit(nogil=True, cache=True, forceinline=True)
def _below(count: int) -> int:
    return int(_chance() * count)
