"""What LSD and METRA share: a skill is a direction to travel in a learned space φ."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from etude.core.errors import SettingError
from etude.core.networks import Tensor
from etude.core.priors import MAX_SKILLS, Prior
from etude.neural.objective import Objective, Params, Transitions


class Directional(Objective):
    """r = (φ(s′) − φ(s)) · z. Subclasses say what stops φ from simply growing."""

    dimensions: int | None = Field(
        default=None, gt=0, le=MAX_SKILLS, description="of z; default 2, or 1 for a single feature"
    )

    @abstractmethod
    def embed(self, params: Params, features: Tensor) -> Tensor:
        """(..., F) -> (..., Z)"""

    def prior(self, skills: int | None, features: int) -> Prior:
        if skills and self.dimensions:
            raise SettingError("Give `skills` for discrete skills or `dimensions`, not both.")
        if skills:
            return Prior(kind="discrete", size=skills)
        return Prior(kind="direction", size=self.dimensions or min(2, features))

    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        """φ starts as a linear projection, so that no direction is lost before it is found.

        Each hidden unit has a mirror image, and relu(x) − relu(−x) = x.
        """
        half = (self.width + 1) // 2
        first, second = _orthogonal(rng, features, half), _orthogonal(rng, half, half)
        last = (first @ second).T @ _orthogonal(rng, features, prior.size)
        weights = [
            np.kron([[1, -1]], first),
            np.kron([[1, -1], [-1, 1]], second),
            np.kron([[1], [-1]], last),
        ]
        return {"phi": [(w.astype(np.float32), np.zeros(w.shape[1], np.float32)) for w in weights]}

    def reward(self, params: Params, batch: Transitions, prior: Prior, key: Tensor) -> Tensor:
        return alignment(self.step(params, batch), batch.skill, prior)

    def step(self, params: Params, batch: Transitions) -> Tensor:
        """φ(s′) − φ(s), where φ = embed / step_size: at slope 1 a typical step has length 1."""
        change = self.embed(params, batch.next_features) - self.embed(params, batch.features)
        return change / batch.step_size


def _orthogonal(rng: np.random.Generator, rows: int, columns: int) -> Tensor:
    left, _, right = np.linalg.svd(rng.standard_normal((rows, columns)), full_matrices=False)
    return left @ right


def alignment(step: Tensor, skill: Tensor, prior: Prior) -> Tensor:
    """step · z. One-hot skills are centred, (1, −1/(K−1), ...), or all would go the same way."""
    if prior.kind == "discrete":
        skill = (prior.size * skill - 1) / (prior.size - 1)
    return (step * skill).sum(axis=-1)
