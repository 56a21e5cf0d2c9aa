"""Disentangled Unsupervised Skill Discovery (Hu et al., 2024)."""

import numpy as np
from pydantic import Field

from etude.core.errors import SettingError
from etude.core.settings import IncrementalMethod, Method
from etude.core.targeted import Targeted
from etude.methods.diayn import DIAYN
from etude.tabular.objective import TabularObjective
from etude.tabular.outcomes import Outcomes, Payoff


class DUSDi(Targeted):
    """Skills that each have a target, and that the other variables should not give away.

    r = the inner objective's reward on the target alone − w log d(z | the other features). It is
    the baseline for `Focus`: a side effect that all of a target's skills share costs nothing.
    """

    weight: float = Field(default=0.1, ge=0, description="w")

    def __init__(self, objective: Method | None = None, **settings: object) -> None:
        if isinstance(objective, IncrementalMethod):
            raise SettingError(f"DUSDi cannot wrap {objective.name!r}. Use 'focused-continual'.")
        super().__init__(DIAYN() if objective is None else objective, **settings)

    @property
    def name(self) -> str:
        return "dusdi" if isinstance(self.objective, DIAYN) else f"dusdi-{self.objective.name}"

    @property
    def others_weight(self) -> float:
        return -self.weight

    def others_payoff(self, outcomes: Outcomes) -> Payoff:
        assert isinstance(self.objective, TabularObjective)
        posterior = np.maximum(outcomes.pooled_posterior(), self.objective.tables.floor)
        return Payoff.of(-self.weight * np.log(posterior))
