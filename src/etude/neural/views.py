"""What each schedule's records mean to its objective and to its learner; see `updates.View`."""

from typing import NamedTuple

import jax.numpy as jnp

from etude.core.networks import Encoder, Tensor, actor_input
from etude.neural.incremental.objective import Steps
from etude.neural.objective import Transitions
from etude.neural.replay import Segments


class JointView(NamedTuple):
    """A record's code is its skill's. Its span is kept only if the objective needs it."""

    observe: Encoder
    features: Encoder
    step_size: Tensor
    start: Encoder | None  # of the features, if skills are told them

    def batch(self, segments: Segments, steps: int | slice) -> Transitions:
        before, after = _ends(self.features(jnp, segments.rows), steps)
        span = self.features(jnp, segments.span)
        constants = [segments.code, *(span[..., end, :] for end in range(span.shape[-2]))]
        skill, *ends = (_for_each(constant, before) for constant in constants)
        return Transitions(before, after, skill, self.step_size, *ends)

    def state(self, segments: Segments, step: int) -> Tensor:
        span, rows = segments.span, segments.rows[..., step, :]
        start = self.start and self.start(jnp, span[..., 0, :])
        return actor_input(jnp, self.observe, self.features, rows, segments.code, start)


class IncrementalView(NamedTuple):
    """A record's code is the attempt whose skill acted, or −1, and then its episode's first row."""

    observe: Encoder
    step_size: Tensor  # of what is observed
    sigma: Sigma
    pools: Tensor  # (3, N, 2, width): rows before and after earlier, recent and own steps
    has_earlier: Tensor
    share: Tensor

    def batch(self, segments: Segments, steps: int | slice) -> Steps:
        rows, coverage = segments.rows, self.sigma.coverage
        start = coverage(jnp, segments.code[..., None, 1:], jnp.inf)
        away = jnp.linalg.norm(coverage(jnp, rows, jnp.inf) - start, axis=-1, keepdims=True)
        was_away, is_away = _ends(away, steps)
        before, after = _ends(self.observe(jnp, rows), steps)
        earlier, recent, own = self.sigma(*_ends(self.pools, 0))
        return Steps(
            motion=Transitions(before, after, before[..., :0], self.step_size),
            features=self.sigma(*_ends(rows, steps)),
            progress=(is_away - was_away)[..., 0],
            earlier=earlier,
            recent=recent,
            own=own,
            has_earlier=self.has_earlier,
            share=self.share,
        )

    def state(self, segments: Segments, step: int) -> Tensor:
        return self.observe(jnp, segments.rows[..., step, :])


class Sigma(NamedTuple):
    """The continual paper's two mappings, from centred rows."""

    coverage: Encoder  # σ_M, in typical steps
    features: Encoder
    is_change: Tensor  # σ_S is the features' change over the step, and not their value after it

    def __call__(self, before: Tensor, after: Tensor) -> Tensor:
        """σ_S"""
        was, now = (self.features(jnp, rows, jnp.inf) for rows in (before, after))
        return now - self.is_change * was


def _ends(rows: Tensor, steps: int | slice) -> tuple[Tensor, Tensor]:
    """(..., n + 1, width) -> what comes before `steps`, and what comes after."""
    return rows[..., :-1, :][..., steps, :], rows[..., 1:, :][..., steps, :]


def _for_each(constant: Tensor, like: Tensor) -> Tensor:
    """A segment's (..., m), repeated for each of its steps in `like`."""
    spread = constant if constant.ndim == like.ndim else constant[..., None, :]
    return jnp.broadcast_to(spread, (*like.shape[:-1], constant.shape[-1]))
