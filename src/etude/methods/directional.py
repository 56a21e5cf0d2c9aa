"""What LSD and METRA share: a skill is a direction to travel in a learned space φ."""

from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from etude.core.networks import Tensor, forward
from etude.core.priors import Prior
from etude.neural.lazy import jnp
from etude.neural.objective import ContinuousObjective, Params, Transitions


class Directional(ContinuousObjective):
    """r = (φ(s′) − φ(s)) · z. Subclasses say what stops φ from simply growing."""

    prior_kind = "direction"
    published: ClassVar[dict[str, Any]] = {
        "width": 1024,
        "batch": 256,
        "steps_per_update": 32,
        "learning_rate": 1e-4,
        "replay": 1_000_000,
    }

    relabel: float = Field(
        default=0.0,
        ge=0,
        le=1,
        description="the share of steps learned under the skill they showed",
    )

    def paper(self) -> Self:
        return super().paper().changed(relabel=0.0)

    def under_focus(self) -> Self:
        return super().under_focus().defaulted(relabel=0.5)

    @property
    def _focused_hold(self) -> int:
        """Short executions teach care from anywhere; but a stop is learned where gains run out."""
        return super()._focused_hold if self.stop else 15

    @property
    def relabels(self) -> bool:
        return self.relabel > 0

    def relabelled(self, params: Params, batch: Transitions, prior: Prior) -> Tensor:
        """GenDa's: z = unit(φ(s_T) − φ(s₀)), or the nearest discrete skill, where φ has moved."""
        whole = self.step(params, batch._replace(features=batch.start, next_features=batch.end))
        length = jnp.linalg.norm(whole, axis=-1, keepdims=True)
        shown = whole / jnp.maximum(length, 1e-6)
        if prior.kind == "discrete":
            shown = jnp.eye(prior.size)[whole.argmax(axis=-1)]
        count = whole.shape[-2]
        is_chosen = np.arange(count)[:, None] < self.relabel * count  # a batch is in random order
        return jnp.where(is_chosen & (length > 1e-3), shown, batch.skill)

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
        return {"phi": [(w.astype(np.float32), np.zeros(w.shape[1], np.float32)) for w in weights]}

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
    return (step * heading(skill, prior)).sum(axis=-1)


def heading(skill: Tensor, prior: Prior) -> Tensor:
    return centred(skill) if prior.kind == "discrete" else skill


def centred(one_hot: Tensor) -> Tensor:
    """(1, −1/(K−1), ...), or all skills would go the same way."""
    return (one_hot.shape[-1] * one_hot - 1) / (one_hot.shape[-1] - 1)
