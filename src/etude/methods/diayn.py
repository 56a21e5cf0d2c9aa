"""Diversity Is All You Need (Eysenbach et al., 2019)."""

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

    def view(self, batch: Transitions, key: Tensor, *, fitting: bool) -> Tensor:
        return batch.next_features + self.noise * jax.random.normal(key, batch.next_features.shape)

    def payoff(self, outcomes: Outcomes) -> Payoff:
        return Payoff.of(self.information(outcomes.pooled_posterior(), outcomes.all_skills))
