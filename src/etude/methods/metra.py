"""Metric-Aware Abstraction (Park, Rybkin and Levine, 2024)."""

import jax.numpy as jnp
import numpy as np
from jax.lax import stop_gradient
from pydantic import Field

from etude.core.networks import Tensor
from etude.core.priors import Prior
from etude.methods.directional import Directional, alignment, orthogonal
from etude.neural.objective import Metrics, Params, Transitions


class METRA(Directional):
    """Skills that get as many steps away from their start as they can, each in its own direction.

    φ maximises E[(φ(s′) − φ(s)) · z + λ min(ε, 1 − mean((φ(s′) − φ(s))²))], and λ follows by dual
    descent. Choose it first: it travels far, and does not depend on the features' units.
    """

    multiplier: float = Field(default=30.0, gt=0, description="λ at the start")
    slack: float = Field(default=1e-3, gt=0, description="ε")

    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        """φ starts as a linear projection, so that no direction is lost before it is found.

        Each hidden unit has a mirror image, and relu(x) − relu(−x) = x.
        """
        half = (self.width + 1) // 2
        first, second = orthogonal(rng, features, half), orthogonal(rng, half, half)
        last = (first @ second).T @ orthogonal(rng, features, prior.size)
        weights = [
            np.kron([[1, -1]], first),
            np.kron([[1, -1], [-1, 1]], second),
            np.kron([[1], [-1]], last),
        ]
        return {
            "phi": [(w.astype(np.float32), np.zeros(w.shape[1], np.float32)) for w in weights],
            "log_multiplier": np.log(np.float32(self.multiplier)),
        }

    def loss(
        self, params: Params, batch: Transitions, prior: Prior, key: Tensor
    ) -> tuple[Tensor, Metrics]:
        step = self.step(params, batch)
        room = jnp.minimum(self.slack, 1 - (step**2).mean(axis=-1)).mean()
        multiplier = stop_gradient(jnp.exp(params["log_multiplier"]))
        gain = alignment(step, batch.skill, prior).mean() + multiplier * room
        return -gain + params["log_multiplier"] * stop_gradient(room), {"multiplier": multiplier}
