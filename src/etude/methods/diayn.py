"""Diversity Is All You Need (Eysenbach et al., 2019)."""

from typing import Any, ClassVar, Self

from etude.core.networks import Tensor
from etude.methods.discriminative import Discriminative
from etude.neural.lazy import jax
from etude.neural.objective import Transitions
from etude.tabular.outcomes import Outcomes, Payoff


class DIAYN(Discriminative):
    """Discrete skills that a classifier can tell apart by the states they visit.

    r = log q(z | s′) − log p(z). Choose it for a few distinct poses or places; it has little
    reason to travel far.
    """

    paid = "visit"
    published: ClassVar[dict[str, Any]] = {
        "width": 300,
        "batch": 128,
        "steps_per_update": 1,
        "learning_rate": 3e-4,
        "replay": 1_000_000,
    }

    def paper(self) -> Self:
        return super().paper().changed(noise=0.0)

    def view(self, batch: Transitions, key: Tensor, *, fitting: bool) -> Tensor:
        return batch.next_features + self.noise * jax.random.normal(key, batch.next_features.shape)

    def payoff(self, outcomes: Outcomes) -> Payoff:
        return Payoff.of(self.information(outcomes.pooled_posterior(), outcomes.all_skills))
