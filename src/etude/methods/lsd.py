"""Lipschitz-constrained Skill Discovery (Park et al., 2022)."""

import numpy as np

from etude.core.networks import Tensor
from etude.core.priors import Prior
from etude.core.settings import Engine
from etude.methods.directional import Directional, centred, orthogonal
from etude.neural.lazy import jax, jnp
from etude.neural.objective import Metrics, Params, Transitions
from etude.tabular.objective import TabularObjective
from etude.tabular.outcomes import Outcomes, Payoff


class LSD(Directional, TabularObjective):
    """Skills that go as far as they can in the standardised features, each in its own direction.

    φ maximises E[(φ(s′) − φ(s)) · z] and is kept 1-Lipschitz by spectral normalisation. Choose it
    when Euclidean distance in the features is what you want to be large.
    """

    paid = "change"

    @property
    def engines(self) -> tuple[Engine, ...]:
        """Tables hold only discrete skills."""
        return ("neural",) if self.dimensions else super().engines

    def payoff(self, outcomes: Outcomes) -> Payoff:
        """φ(v) · z. The best linear φ has the singular vectors of Σ z ⊗ move, all at slope 1."""
        codes = centred(np.eye(outcomes.skills))
        left, lengths, right = np.linalg.svd(codes.T @ outcomes.moves(), full_matrices=False)
        phi = outcomes.points @ ((left * (lengths > 1e-9)) @ right).T
        return Payoff.of(codes @ phi.T)

    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        """φ starts as a projection with every unit active, so it has the full slope of 1.

        From any smaller slope, folding all directions into one is the quickest way to gain.
        """
        first = orthogonal(rng, features, self.width)
        layers = [
            (first, np.ones(self.width)),
            (np.eye(self.width), np.zeros(self.width)),
            (first.T @ orthogonal(rng, features, prior.size), np.zeros(prior.size)),
        ]
        return {"phi": [(w.astype(np.float32), b.astype(np.float32)) for w, b in layers]}

    def finished(self, params: Params) -> Params:
        return {"phi": [(weight / spectral_norm(weight), bias) for weight, bias in params["phi"]]}

    def loss(
        self, params: Params, batch: Transitions, prior: Prior, key: Tensor
    ) -> tuple[Tensor, Metrics]:
        return -self.reward(params, batch, prior, key).mean(), {}


def spectral_norm(weight: Tensor) -> Tensor:
    """The largest singular value, by power iteration, which here has no state.

    Squaring a small matrix is quicker than many products with a vector.
    """
    tall = weight if weight.shape[0] >= weight.shape[1] else weight.T
    fixed = jax.lax.stop_gradient(tall)
    if tall.shape[1] > 128:

        def iterate(_: int, direction: Tensor) -> Tensor:
            return (fixed @ (direction / jnp.linalg.norm(direction))) @ fixed

        direction = jax.lax.fori_loop(0, 16, iterate, fixed[(fixed**2).sum(axis=1).argmax()])
    else:
        power = fixed.T @ fixed
        for _ in range(6):
            power = power / jnp.trace(power)
            power = power @ power
        direction = power[jnp.diagonal(power).argmax()]
    return jnp.linalg.norm(tall @ direction) / jnp.linalg.norm(direction)
