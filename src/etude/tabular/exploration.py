"""Head for the actions that have been tried least."""

import numpy as np

from etude.core.arrays import Array
from etude.core.trainer import Tick
from etude.tabular.experience import Experience
from etude.tabular.kernels import solve
from etude.worlds.rounds import Round

_STEP_COST = 0.02  # a state is worth one more step of travel if it has 2% fewer tries
_SHORT_EPISODE = 50
_STEPS_PER_ROUTE = 25  # in each copy; more where there are so many states that routing is slow


def explore(
    experience: Experience, episodes: Round, columns: Array, rng: np.random.Generator, tick: Tick
) -> None:
    """For a whole round. `columns` says where a state lies in the world's rows."""
    states = experience.arrive(episodes.rows[:, columns])
    # What cannot be undone comes back only with a reset, so some copies restart often.
    episodes.cut(np.arange(len(states))[3::4], _SHORT_EPISODE)
    while episodes.left:
        plan = _route(experience)
        stretch = max(_STEPS_PER_ROUTE, len(experience) // (4 * len(states)))
        for _ in range(min(stretch, episodes.left)):
            actions = _choose(experience, plan, states, rng)
            _, after, fell, ended, *_ = episodes.step(actions[:, None].astype(float))
            states = experience.add(states, actions, after[:, columns], fell)
            if episodes.left and ended.any():
                states[ended] = experience.arrive(episodes.rows[ended][:, columns])
        tick()


def _route(experience: Experience) -> Array:
    """A plan, (S,), that stops where going further would find nothing less known."""
    if not experience.tries.any():
        return np.zeros(0, np.uint16)
    # Arrivals at an episode's end count too, or a clock's last tick would lure for ever.
    wasted = experience.arrivals - experience.tries.sum(axis=1)
    novelty = -np.log1p(experience.tries.min(axis=1) + wasted / experience.choices)
    values = np.append(novelty, novelty.min() - 1).astype(np.float32).reshape(-1, 1)
    costs = np.full_like(values, _STEP_COST), np.zeros(experience.tries.size)
    return solve(experience.dynamics(), values, *costs)[:, 0]


def _choose(experience: Experience, plan: Array, states: Array, rng: np.random.Generator) -> Array:
    """Actions for `states`, some of which may be newer than `plan`."""
    tries = experience.tries[states]
    actions = (tries + rng.random(tries.shape)).argmin(axis=1)
    travelling = np.flatnonzero((states < len(plan)) & tries.all(axis=1))
    entries = plan[states[travelling]]
    actions[travelling[entries > 0]] = entries[entries > 0] - 1
    return actions
