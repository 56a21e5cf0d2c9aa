"""What LSD and METRA share: a skill is a direction to travel in a learned space φ."""

from abc import abstractmethod

from pydantic import Field

from etude.core.networks import Tensor
from etude.core.priors import MAX_SKILLS, Prior
from etude.neural.objective import Objective, Params, Transitions


class Directional(Objective):
    """r = (φ(s′) − φ(s)) · z. Subclasses say what stops φ from simply growing."""

    dimensions: int | None = Field(
        None, gt=0, le=MAX_SKILLS, description="of z; default 2, or 1 for a single feature"
    )

    @abstractmethod
    def embed(self, params: Params, features: Tensor) -> Tensor:
        """(..., F) -> (..., Z)"""

    def prior(self, skills: int | None, features: int) -> Prior:
        if skills is not None:
            return Prior(kind="discrete", size=skills)
        return Prior(kind="direction", size=self.dimensions or min(2, features))

    def reward(self, params: Params, batch: Transitions, prior: Prior, key: Tensor) -> Tensor:
        return alignment(self.step(params, batch), batch.skill, prior)

    def step(self, params: Params, batch: Transitions) -> Tensor:
        """φ(s′) − φ(s), where φ = embed / step_size: at slope 1 a typical step has length 1."""
        change = self.embed(params, batch.next_features) - self.embed(params, batch.features)
        return change / batch.step_size


def alignment(step: Tensor, skill: Tensor, prior: Prior) -> Tensor:
    """step · z. One-hot skills are centred, (1, −1/(K−1), ...), or all would go the same way."""
    if prior.kind == "discrete":
        skill = (prior.size * skill - 1) / (prior.size - 1)
    return (step * skill).sum(axis=-1)
