"""What LSD and METRA share: a skill is a direction to travel in a learned space φ."""

import numpy as np

from etude.core.networks import Tensor, forward
from etude.core.priors import Prior
from etude.neural.lazy import jnp
from etude.neural.objective import ContinuousObjective, Params, Transitions


class Directional(ContinuousObjective):
    """r = (φ(s′) − φ(s)) · z. Subclasses say what stops φ from simply growing."""

    prior_kind = "direction"

    def reward(self, params: Params, batch: Transitions, prior: Prior, key: Tensor) -> Tensor:
        return alignment(self.step(params, batch), batch.skill, prior)

    def step(self, params: Params, batch: Transitions) -> Tensor:
        """φ(s′) − φ(s), divided by the step size so that at slope 1 a typical step has length 1."""
        phi = self.finished(params)["phi"]
        change = forward(jnp, phi, batch.next_features) - forward(jnp, phi, batch.features)
        return change / batch.step_size


def orthogonal(rng: np.random.Generator, rows: int, columns: int) -> Tensor:
    """A random matrix whose singular values are all 1."""
    left, _, right = np.linalg.svd(rng.standard_normal((rows, columns)), full_matrices=False)
    return left @ right


def alignment(step: Tensor, skill: Tensor, prior: Prior) -> Tensor:
    """step · z"""
    return (step * (centred(skill) if prior.kind == "discrete" else skill)).sum(axis=-1)


def centred(one_hot: Tensor) -> Tensor:
    """(1, −1/(K−1), ...), or all skills would go the same way."""
    return (one_hot.shape[-1] * one_hot - 1) / (one_hot.shape[-1] - 1)
