"""Lipschitz-constrained Skill Discovery (Park et al., 2022)."""

import jax.numpy as jnp
import numpy as np
from jax.lax import stop_gradient

from etude.core.networks import Tensor
from etude.core.priors import Prior
from etude.methods.directional import Directional, orthogonal
from etude.neural.objective import Metrics, Params, Transitions


class LSD(Directional):
    """Skills that go as far as they can in the standardised features, each in its own direction.

    φ maximises E[(φ(s′) − φ(s)) · z] and is kept 1-Lipschitz by spectral normalisation. Choose it
    when Euclidean distance in the features is what you want to be large.
    """

    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        """φ starts as a projection with every unit active, so it has the full slope of 1.

        From any smaller slope, folding all directions into one is the quickest way to gain.
        """
        first = orthogonal(rng, features, self.width)
        layers = [
            (first, np.ones(self.width)),
            (np.eye(self.width), np.zeros(self.width)),
            (first.T @ orthogonal(rng, features, prior.size), np.zeros(prior.size)),
        ]
        return {"phi": [(w.astype(np.float32), b.astype(np.float32)) for w, b in layers]}

    def finished(self, params: Params) -> Params:
        return {"phi": [(weight / spectral_norm(weight), bias) for weight, bias in params["phi"]]}

    def loss(
        self, params: Params, batch: Transitions, prior: Prior, key: Tensor
    ) -> tuple[Tensor, Metrics]:
        return -self.reward(params, batch, prior, key).mean(), {}


def spectral_norm(weight: Tensor) -> Tensor:
    """The largest singular value, by power iteration with repeated squaring, which has no state."""
    tall = weight if weight.shape[0] >= weight.shape[1] else weight.T
    power = stop_gradient(tall.T @ tall)
    for _ in range(6):
        power = power / jnp.trace(power)
        power = power @ power
    direction = power[jnp.diagonal(power).argmax()]
    return jnp.linalg.norm(tall @ direction) / jnp.linalg.norm(direction)
