"""Head for the actions that have been tried least."""

import numpy as np

from etude.core.arrays import Array
from etude.tabular.experience import Experience
from etude.tabular.kernels import solve

_STEP_COST = 0.02  # a state is worth one more step of travel if it has 2% fewer tries


def route(experience: Experience) -> Array:
    """A plan, (S,), that stops where going further would find nothing less known."""
    if not experience.tries.any():
        return np.zeros(0, np.uint16)
    # Arrivals at an episode's end count too, or a clock's last tick would lure for ever.
    wasted = experience.arrivals - experience.tries.sum(axis=1)
    novelty = -np.log1p(experience.tries.min(axis=1) + wasted / experience.choices)
    values = np.append(novelty, novelty.min() - 1).astype(np.float32)[:, None]
    return solve(experience.dynamics(), np.ascontiguousarray(values), _STEP_COST)[:, 0]


def choose(experience: Experience, plan: Array, states: Array, rng: np.random.Generator) -> Array:
    """Actions for `states`, some of which may be newer than `plan`."""
    tries = experience.tries[states]
    actions = (tries + rng.random(tries.shape)).argmin(axis=1)
    travelling = np.flatnonzero((states < len(plan)) & tries.all(axis=1))
    entries = plan[states[travelling]]
    actions[travelling[entries > 0]] = entries[entries > 0] - 1
    return actions
