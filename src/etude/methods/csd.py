"""Controllability-aware Skill Discovery (Park et al., 2023)."""

from typing import Self

import jax.numpy as jnp
import numpy as np
from jax.lax import stop_gradient

from etude.core.networks import Tensor, forward, init_layers
from etude.core.priors import Prior
from etude.methods.metra import METRA
from etude.neural.objective import Params, Transitions


class CSD(METRA):
    """Skills that seek the changes that are still rare.

    As METRA, but φ's squared step is bounded by mean(((s′ − μ(s)) / σ(s))²), for a learned Gaussian
    whose σ is scaled to a geometric mean of 1. Choose it when some features are much harder to
    move than others, and you cannot say which.
    """

    def paper(self) -> Self:
        return super().paper().changed(multiplier=3000.0, slack=1e-6)

    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        *hidden, (weight, bias) = init_layers(rng, [features, self.width, self.width, 2 * features])
        return super().init(rng, features, prior) | {"density": [*hidden, (0.1 * weight, bias)]}

    def bound(self, params: Params, batch: Transitions) -> tuple[Tensor, Tensor]:
        count = batch.features.shape[-1]
        step = (batch.next_features - batch.features) * np.sqrt(count) / batch.step_size
        mean, spread = jnp.split(forward(jnp, params["density"], batch.features), 2, axis=-1)
        log_std = 3 * jnp.tanh(spread / 3)  # a constant feature would drive it to −∞
        errors = ((step - mean) * jnp.exp(-log_std)) ** 2
        distance = errors.mean(axis=-1) * jnp.exp(2 * log_std.mean(axis=-1))
        return stop_gradient(distance), (errors / 2 + log_std).sum(axis=-1).mean()
