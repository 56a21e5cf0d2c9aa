"""Variational Intrinsic Control (Gregor, Rezende and Wierstra, 2016)."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from etude.core.networks import Tensor
from etude.methods.discriminative import Discriminative
from etude.neural.lazy import jax, jnp
from etude.neural.objective import Transitions
from etude.tabular.outcomes import Outcomes, Payoff


class VIC(Discriminative):
    """Skills that end in different states, given where they started.

    r = log d(z | s₀, s_T) − log ν(z), with ν uniform. Tabular skills are paid on stopping. Neural
    ones last `hold` steps, and are paid at each as if they stopped there. Choose it for short
    skills to chain, and wrap it in `Focus` when a discrete state has several variables.
    """

    paid = "stop"
    sees_start: ClassVar[bool] = True
    views: ClassVar[int] = 2

    hold: int | None = Field(default=25, gt=0, description="steps until a new skill is drawn")

    def payoff(self, outcomes: Outcomes) -> Payoff:
        gains, least = outcomes.posterior(), self.information(np.zeros(()), outcomes.all_skills)
        gains.data = (self.information(gains.data, outcomes.all_skills) - least).round(3)
        return Payoff(gains, float(least))

    def view(self, batch: Transitions, key: Tensor, *, fitting: bool) -> Tensor:
        moved = (batch.end if fitting else batch.next_features) - batch.start
        blurred = moved + self.noise * jax.random.normal(key, moved.shape)
        return jnp.concatenate([batch.start, blurred], axis=-1)
