"""Dynamics-Aware Discovery of Skills (Sharma et al., 2020)."""

from typing import ClassVar

import jax
import jax.numpy as jnp
import numpy as np
from jax.nn import logsumexp
from pydantic import Field

from etude.core.networks import Tensor, init_layers, mixture
from etude.core.priors import Prior
from etude.neural.objective import ContinuousObjective, Metrics, Params, Transitions


class DADS(ContinuousObjective):
    """Skills whose next step is predictable, and unlike that of other skills.

    r = log(L + 1) − log(1 + Σᵢ q(s′ | s, zᵢ) / q(s′ | s, z)) over L other skills. Choose it when
    you want to plan: q is a model of what each skill does.
    """

    default_steps: ClassVar[int] = 200_000
    prior_kind = "box"

    # With one skill an episode, the state gives the skill away and q never sees them disagree.
    hold: int | None = Field(default=20, gt=0, description="steps until a new skill is drawn")
    others: int = Field(default=8, gt=0, le=1000, description="L, for continuous skills")
    components: int = Field(default=4, gt=0, le=64, description="unit-variance Gaussians in q")
    effort: float = Field(
        default=0.0, ge=0, description="the cost of ‖action‖², in typical rewards"
    )

    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        return dynamics_model(rng, features, prior.size, self.width, self.components)

    def loss(
        self, params: Params, batch: Transitions, prior: Prior, key: Tensor
    ) -> tuple[Tensor, Metrics]:
        return -log_q(params, batch, batch.skill).mean(), {}

    def reward(self, params: Params, batch: Transitions, prior: Prior, key: Tensor) -> Tensor:
        own = log_q(params, batch, batch.skill)
        if prior.kind == "discrete":
            others = jnp.stack([jnp.roll(batch.skill, i, axis=-1) for i in range(1, prior.size)])
        else:
            others = jax.random.uniform(key, (self.others, *batch.skill.shape), minval=-1)
        theirs = logsumexp(jax.vmap(lambda skill: log_q(params, batch, skill))(others), axis=0)
        return np.log(len(others) + 1) - jax.nn.softplus(theirs - own)


def dynamics_model(
    rng: np.random.Generator, features: int, code: int, width: int, components: int
) -> Params:
    sizes = [features + code, width, width, components * (1 + features)]
    return {"dynamics": init_layers(rng, sizes)}


def log_q(params: Params, batch: Transitions, skill: Tensor) -> Tensor:
    """Up to a constant. The step is scaled to a mean square of 1 in each feature, on average."""
    step = (batch.next_features - batch.features) * np.sqrt(batch.features.shape[-1])
    log_weights, means = mixture(jnp, params["dynamics"], batch.features, skill)
    errors = (step[..., None, :] / batch.step_size - means) ** 2
    return logsumexp(log_weights - errors.sum(axis=-1) / 2, axis=-1)
