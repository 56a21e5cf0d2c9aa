"""What DIAYN and VIC share: a skill is paid when a discriminator can name it."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field

from etude.core.arrays import Array
from etude.core.networks import Tensor, forward, init_layers
from etude.core.priors import Prior
from etude.core.settings import Engine
from etude.neural.lazy import jax, jnp
from etude.neural.objective import Metrics, Objective, Params, Transitions
from etude.tabular.objective import TabularObjective


def _information(log_posterior: Tensor, skills: int) -> Tensor:
    """log q(z | ·) − log p(z), for a uniform prior."""
    return log_posterior + np.log(skills)


class Discriminative(Objective, TabularObjective):
    """Subclasses say what the discriminator sees."""

    default_steps: ClassVar[int] = 100_000
    views: ClassVar[int] = 1  # a view is this many times as wide as the features

    effort: float = Field(
        default=0.0, ge=0, description="the cost of ‖action‖², in typical rewards"
    )
    learning_rate: float = Field(default=1e-3, gt=0, description="the classifier's")
    # A blurred view cannot separate near neighbours, so skills must move apart to be paid.
    noise: float = Field(
        default=0.5, ge=0, description="on the classifier's input, in standard deviations"
    )

    @abstractmethod
    def view(self, batch: Transitions, key: Tensor, *, fitting: bool) -> Tensor:
        """The classifier's input, when it is being fitted or when it is paying."""

    @property
    def engines(self) -> tuple[Engine, ...]:
        """Without `published` sizes, the `paper` preset is for tables alone."""
        return ("tabular",) if self.q_learning and not self.published else super().engines

    @property
    def pays_states(self) -> bool:
        return True

    def prior(self, skills: int | None, features: int) -> Prior:
        return Prior(kind="discrete", size=skills or 8)

    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        sizes = [self.views * features, self.width, self.width, prior.size]
        return {"classifier": init_layers(rng, sizes)}

    def loss(
        self, params: Params, batch: Transitions, prior: Prior, key: Tensor
    ) -> tuple[Tensor, Metrics]:
        log_q = _log_posterior(params, self.view(batch, key, fitting=True))
        accuracy = jnp.mean(log_q.argmax(axis=-1) == batch.skill.argmax(axis=-1))
        return -(log_q * batch.skill).sum(axis=-1).mean(), {"accuracy": accuracy}

    def reward(self, params: Params, batch: Transitions, prior: Prior, key: Tensor) -> Tensor:
        log_q = _log_posterior(params, self.view(batch, key, fitting=False))
        return _information((log_q * batch.skill).sum(axis=-1), prior.size)

    def information(self, posterior: Array, skills: int) -> Array:
        """The reward, where a table gives the running skill `posterior`."""
        return _information(np.log(np.maximum(posterior, self.tables.floor)), skills)


def _log_posterior(params: Params, view: Tensor) -> Tensor:
    return jax.nn.log_softmax(forward(jnp, params["classifier"], view))
