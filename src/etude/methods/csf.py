"""Contrastive Successor Features (Zheng et al., 2025)."""

import jax
import jax.numpy as jnp
from jax.nn import logsumexp
from pydantic import Field

from etude.core.networks import Tensor
from etude.core.priors import Prior
from etude.methods.directional import Directional, heading
from etude.neural.objective import Metrics, Params, Transitions


class CSF(Directional):
    """METRA's skills from a contrastive loss, with no constraint to keep.

    φ maximises E[(φ(s′) − φ(s)) · z − ξ log mean exp((φ(s′) − φ(s)) · z′)] over fresh skills z′.
    The critics learn the successor features of φ(s′) − φ(s), and a value is their product with z.
    """

    contrast: float = Field(default=5.0, gt=0, description="ξ")
    others: int = Field(default=256, gt=0, le=4096, description="z′, for continuous skills")

    def loss(
        self, params: Params, batch: Transitions, prior: Prior, key: Tensor
    ) -> tuple[Tensor, Metrics]:
        step = self.step(params, batch)
        others = heading(jnp.eye(prior.size), prior)
        if prior.kind != "discrete":
            # In opposite pairs: a sample that leans one way would pay φ for going the other.
            others = jax.random.normal(key, (-(-self.others // 2), prior.size))
            others = jnp.vstack([others, -others])
            others /= jnp.linalg.norm(others, axis=-1, keepdims=True)
        contrast = logsumexp(step @ others.T, axis=-1, b=1 / len(others)).mean()
        own = (step * heading(batch.skill, prior)).sum(axis=-1).mean()
        return self.contrast * contrast - own, {"contrast": contrast}

    def parts(self, prior: Prior) -> int:
        return prior.size

    def reward_parts(
        self, params: Params, batch: Transitions, prior: Prior
    ) -> tuple[Tensor, Tensor]:
        return self.step(params, batch), heading(batch.skill, prior)
