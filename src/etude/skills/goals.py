"""Choose the skill that heads for a goal, from the model that the objective left behind."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from etude.core.arrays import Array, Arrays
from etude.core.errors import SettingError
from etude.core.networks import forward, input_count, mixture
from etude.core.priors import Prior
from etude.core.variables import Layout, names
from etude.skills.base import require
from etude.skills.stored import stored_encoder, stored_layers

# MPPI, with the sizes of the DADS paper.
_CANDIDATES = 50
_REFINEMENTS = 10
_HOLD = 10
_SHARPNESS = 10.0


class Navigator:
    """`model` has the features' `mean` and `scale`, and either `phi` or `dynamics` layers."""

    def __init__(self, features: Layout, prior: Prior, model: Arrays) -> None:
        self._features, self._prior = features, prior
        self._encoder = stored_encoder(features, model)
        self._phi, self._dynamics = stored_layers("phi", model), stored_layers("dynamics", model)
        self._step = model["step_size"] / np.sqrt(input_count(features))
        # NumPy raises ValueError for layers that do not fit, which is better now than in use.
        origin = np.zeros(input_count(features))
        if self._phi:
            require(forward(np, self._phi, origin).shape == (prior.size,), "φ does not fit")
        else:
            self._returns(np.zeros((1, prior.size)), origin, origin)

    def toward(self, goal: Any, obs: Any, info: Mapping[str, Any] | None) -> Any:
        rows = np.vstack([self._features.row(obs, info, "now"), self._goal_row(goal)])
        self._features.check(rows[1:], "in the goal")
        # Not clipped: a goal far outside the training data still has a direction.
        here, there = self._encoder(np, rows, clip=np.inf)
        if self._phi:
            wanted = forward(np, self._phi, there) - forward(np, self._phi, here)
        else:
            wanted = self._plan(here, there)
        if self._prior.kind == "discrete":
            return wanted.argmax()
        return self._prior.code(wanted)

    def _goal_row(self, goal: Any) -> Array:
        features = self._features
        try:
            if isinstance(goal, Mapping):
                goal = np.concatenate([np.ravel(goal[v.name]) for v in features.variables])
            return np.asarray(goal, dtype=float).reshape(features.width)
        except (KeyError, TypeError, ValueError):
            raise SettingError(
                f"A goal is a value of the features ({names(features.variables)}): "
                f"{features.width} numbers, or a dictionary by name. Got {goal!r:.60}."
            ) from None

    def _plan(self, here: Array, there: Array) -> Array:
        """A continuous skill by MPPI, or each discrete skill's return."""
        size = self._prior.size
        if self._prior.kind == "discrete":
            return self._returns(np.eye(size), here, there)
        rng, best = np.random.default_rng(0), np.zeros(size)
        for spread in np.geomspace(1, 0.1, _REFINEMENTS):
            candidates = np.clip(best + spread * rng.standard_normal((_CANDIDATES, size)), -1, 1)
            returns = self._returns(candidates, here, there)
            # On the candidates' own scale, so that the features' units do not matter.
            weights = np.exp(_SHARPNESS * (returns - returns.max()) / (np.ptp(returns) or 1))
            best = weights @ candidates / weights.sum()
        return best

    def _returns(self, codes: Array, here: Array, there: Array) -> Array:
        """Minus the summed distance from the goal, if each skill is held and goes as expected."""
        states, returns = np.tile(here, (len(codes), 1)), np.zeros(len(codes))
        for _ in range(_HOLD):
            log_weights, means = mixture(np, self._dynamics, states, codes)
            states = states + self._step * (np.exp(log_weights)[..., None] * means).sum(axis=-2)
            returns -= np.linalg.norm(states - there, axis=1)
        return returns
