"""Diversity Is All You Need (Eysenbach et al., 2019)."""

from typing import ClassVar

import jax
import jax.numpy as jnp
import numpy as np
from pydantic import Field

from etude.core.networks import Tensor, forward, init_layers
from etude.core.priors import Prior
from etude.neural.objective import Metrics, Objective, Params, Transitions


class DIAYN(Objective):
    """Discrete skills that a classifier can tell apart by the states they visit.

    r = log q(z | s′) − log p(z). Choose it for a few distinct poses or places; it has little
    reason to travel far.
    """

    default_steps: ClassVar[int] = 100_000

    effort: float = Field(
        default=0.0, ge=0, description="the cost of ‖action‖², in typical rewards"
    )
    learning_rate: float = Field(default=1e-3, gt=0, description="the classifier's")
    noise: float = Field(
        default=0.5, ge=0, description="on the classifier's input, in standard deviations"
    )

    def prior(self, skills: int | None, features: int) -> Prior:
        return Prior(kind="discrete", size=skills or 8)

    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        return {"classifier": init_layers(rng, [features, self.width, self.width, prior.size])}

    def loss(
        self, params: Params, batch: Transitions, prior: Prior, key: Tensor
    ) -> tuple[Tensor, Metrics]:
        log_q = self._log_posterior(params, batch.next_features, key)
        accuracy = jnp.mean(log_q.argmax(axis=-1) == batch.skill.argmax(axis=-1))
        return -(log_q * batch.skill).sum(axis=-1).mean(), {"accuracy": accuracy}

    def reward(self, params: Params, batch: Transitions, prior: Prior, key: Tensor) -> Tensor:
        log_q = self._log_posterior(params, batch.next_features, key)
        return (log_q * batch.skill).sum(axis=-1) + np.log(prior.size)

    def _log_posterior(self, params: Params, features: Tensor, key: Tensor) -> Tensor:
        # A blurred view cannot separate near neighbours, so skills must move apart to be paid.
        blurred = features + self.noise * jax.random.normal(key, features.shape)
        return jax.nn.log_softmax(forward(jnp, params["classifier"], blurred))
