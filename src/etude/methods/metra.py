"""Metric-Aware Abstraction (Park, Rybkin and Levine, 2024)."""

import jax.numpy as jnp
import numpy as np
from jax.lax import stop_gradient
from pydantic import Field

from etude.core.networks import Tensor
from etude.core.priors import Prior
from etude.methods.directional import Directional, alignment
from etude.neural.objective import Metrics, Params, Transitions


class METRA(Directional):
    """Skills that get as many steps away from their start as they can, each in its own direction.

    φ maximises E[(φ(s′) − φ(s)) · z + λ min(ε, 1 − mean((φ(s′) − φ(s))²))], and λ follows by dual
    descent. Choose it first: it travels far, and does not depend on the features' units.
    """

    multiplier: float = Field(default=30.0, gt=0, description="λ at the start")
    slack: float = Field(default=1e-3, gt=0, description="ε")

    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        return super().init(rng, features, prior) | {
            "log_multiplier": np.log(np.float32(self.multiplier))
        }

    def bound(self, params: Params, batch: Transitions) -> tuple[Tensor, Tensor]:
        """On φ's mean squared step; and the loss of any model that gives it."""
        return 1, 0

    def loss(
        self, params: Params, batch: Transitions, prior: Prior, key: Tensor
    ) -> tuple[Tensor, Metrics]:
        step, (bound, bound_loss) = self.step(params, batch), self.bound(params, batch)
        room = jnp.minimum(self.slack, bound - (step**2).mean(axis=-1)).mean()
        multiplier = stop_gradient(jnp.exp(params["log_multiplier"]))
        gain = alignment(step, batch.skill, prior).mean() + multiplier * room
        dual = params["log_multiplier"] * stop_gradient(room)
        return -gain + dual + bound_loss, {"multiplier": multiplier}
