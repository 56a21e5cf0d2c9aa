"""Focused skill discovery (Colaço Carr, Sun and Allen, 2025)."""

from typing import Any

import numpy as np
from pydantic import Field, SerializeAsAny

from etude.core.arrays import Array
from etude.core.errors import SettingError
from etude.core.settings import Engine, Method


class Focus(Method):
    """Skills that each change one variable, their target, and leave the others as they were.

    r = the inner objective's reward on the target alone − λ ‖(dⱼ / rangeⱼ)ⱼ‖₂, where dⱼ is how far
    the non-target feature j ends from its start.
    """

    objective: SerializeAsAny[Method]
    penalty: float = Field(default=5.0, ge=0, description="λ")

    def __init__(self, objective: Method, **settings: Any) -> None:
        if not isinstance(objective, Method) or isinstance(objective, Focus):
            raise SettingError(f"Focus wraps one method, as in Focus(VIC()), not {objective!r}.")
        super().__init__(**{"objective": objective, **settings})

    @property
    def name(self) -> str:
        return f"focused-{self.objective.name}"

    @property
    def base(self) -> Method:
        return self.objective

    @property
    def engines(self) -> tuple[Engine, ...]:
        return tuple(engine for engine in self.objective.engines if engine == "tabular")

    def side_effect_cost(self, distances: Array) -> Array:
        """(variables, ...) of dⱼ / rangeⱼ -> (...)."""
        return self.penalty * np.sqrt((distances**2).sum(axis=0))
