"""Variational Intrinsic Control (Gregor, Rezende and Wierstra, 2016)."""

import numpy as np
from pydantic import Field

from etude.core.arrays import Array
from etude.tabular.objective import TabularObjective


class VIC(TabularObjective):
    """Skills that stop in different states, given where they started.

    r = log d(z | s₀, s_T) − log ν(z), paid on stopping, with ν uniform. Choose it for discrete
    environments, and wrap it in `Focus` when the state has several variables.
    """

    floor: float = Field(default=0.01, gt=0, le=0.1, description="the least that d can say")

    def reward(self, posterior: Array, skills: int) -> Array:
        return np.log(np.maximum(posterior, self.floor)) + np.log(skills)
