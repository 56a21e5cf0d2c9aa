"""Focused skill discovery (Colaço Carr, Sun and Allen, 2025)."""

import numpy as np
from pydantic import Field

from etude.core.arrays import Array
from etude.core.targeted import Targeted

_EXECUTION = 10  # typical rewards: about what a neural skill earns by setting its target


class Focus(Targeted):
    """Skills that each change one variable, their target, and leave the others as they were.

    r = the inner objective's reward on the target alone − λ ‖(dⱼ / rangeⱼ)ⱼ‖₂, where dⱼ is how far
    the non-target feature j ends from its start.
    """

    penalty: float = Field(default=5.0, ge=0, description="λ")

    @property
    def name(self) -> str:
        return f"focused-{self.objective.name}"

    def side_effect_cost(self, distances: Array) -> Array:
        return self.penalty * np.sqrt((distances**2).sum(axis=0))

    @property
    def side_effect_weight(self) -> float:
        return self.penalty * _EXECUTION
