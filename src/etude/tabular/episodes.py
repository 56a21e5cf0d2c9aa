"""Whole runs of a tabular controller in compiled code, for studies that need hundreds of them.

This repeats `task.TaskTrainer` and its executor on a table of transitions; a test holds it to them.
"""

from typing import NamedTuple

import numba
import numpy as np

from etude.core.arrays import Array
from etude.tabular.kernels import Dynamics, successor
from etude.tabular.objective import QLearning
from etude.tabular.values import Rule, Values, learn, meet, pick


class Task(NamedTuple):
    """Reward 1, and the end of the episode, on entering a goal."""

    dynamics: Dynamics
    start: int
    is_goal: Array  # (S,)
    limit: int


class Choices(NamedTuple):
    plans: Array  # (P, S)
    plan_of: Array  # (skills, S); there may be no skills
    limit: int  # a skill's steps
    has_primitives: bool


class Episodes(NamedTuple):
    """Each is (episodes,)."""

    steps: Array
    picks: Array
    finals: Array


def run(
    task: Task, choices: Choices, settings: QLearning, episodes: int, tests: int, seed: int
) -> Episodes:
    """Learn for `episodes`, then run `tests` more without exploring or learning."""
    states, plan_of = len(task.is_goal), choices.plan_of
    moves = (choices.plans[plan_of, np.arange(states)] > 0).T
    is_open = choices.has_primitives | ~moves.any(axis=1, keepdims=True)
    allowed = np.hstack([moves, is_open.repeat(task.dynamics.choices, axis=1)])
    values = Values.blank(states, allowed.shape[1], 2 * episodes * task.limit)
    epsilons = np.array([settings.epsilon_at(episode / episodes) for episode in range(episodes)])
    return Episodes(*_run(task, choices, allowed, values, Rule.of(settings), epsilons, tests, seed))


@numba.njit(nogil=True)  # not cached, since the cache would miss edits to what it calls
def _run(
    task: Task,
    choices: Choices,
    allowed: Array,
    values: Values,
    rule: Rule,
    epsilons: Array,
    tests: int,
    seed: int,
) -> Array:
    np.random.seed(seed)  # noqa: NPY002 (Numba's own generator, one for each thread)
    random, skills = np.random.random, len(choices.plan_of)
    results = np.zeros((3, len(epsilons) + tests), np.int64)
    number = np.full(len(allowed), -1)  # states are numbered as they are met
    number[task.start] = meet(values, allowed[task.start])
    for episode in range(results.shape[1]):
        is_learning = episode < len(epsilons)
        epsilon = epsilons[episode] if is_learning else 0.0
        shares_steps = is_learning and choices.has_primitives and not rule.step_size
        state, steps, picks = task.start, 0, 0
        while steps < task.limit and not task.is_goal[state]:
            first, age, reached = number[state], 0, 0
            choice = pick(values, rule, first, epsilon, random(), random())
            is_skill = choice < skills
            plan = choices.plan_of[choice, state] if is_skill else 0
            while age < min(choices.limit if is_skill else 1, task.limit - steps) and reached >= 0:
                action = choices.plans[plan, state] - 1 if is_skill else choice - skills
                if action < 0:
                    break
                before, state = number[state], successor(task.dynamics, state, action, random())
                if number[state] < 0:
                    number[state] = meet(values, allowed[state])
                age, reached = age + 1, -1 if task.is_goal[state] else number[state]
                if is_skill and shares_steps:
                    learn(values, rule, before, skills + action, 1.0 * (reached < 0), 1, reached)
            if is_learning:
                reward = rule.discount ** (age - 1) if reached < 0 else 0.0
                learn(values, rule, first, choice, reward, age, reached)
            steps, picks = steps + age, picks + 1
        results[0, episode], results[1, episode], results[2, episode] = steps, picks, state
    return results
