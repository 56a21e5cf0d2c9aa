"""The dense side-effect penalty: a step pays for what it adds to c, and is repaid for undoing."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from etude.core.networks import Encoder, Tensor, input_owners
from etude.core.variables import Layout
from etude.neural.moments import Moments
from etude.neural.replay import Segments


class Guard(NamedTuple):
    """c = weight · ‖(dⱼ / rangeⱼ)ⱼ‖₂ over the features j other than the skill's target."""

    features: Encoder  # from centred rows, so that a variable's whole range is a distance of 1
    owners: Tensor  # (code width, targets): a code times this is its target, one-hot
    guarded: Tensor  # (targets, inputs): what an input's squared change counts for
    weight: Tensor  # (): in typical rewards

    @classmethod
    def of(
        cls,
        moments: Moments,
        features: Layout,
        targets: Sequence[str],
        owners: Tensor,
        weight: float,
    ) -> Guard:
        encoder, by_name = moments.encoder(features, centred=True), features.by_name
        variables = input_owners(features)
        ranges = moments.ranges(features)
        # A category that changes flips two inputs.
        counts = np.where(encoder.is_category, [0.5 / v.size for v in variables], 1)
        guarded = [[not v.overlaps(by_name[target]) for v in variables] for target in targets]
        scale = np.array([ranges[variable.name] for variable in variables])
        return cls(encoder._replace(scale=scale), owners, counts * guarded, np.float32(weight))

    def targets(self, segments: Segments) -> Tensor:
        """(..., targets), one-hot."""
        if len(self.guarded) == 1:
            return jnp.ones((*segments.duration.shape, 1))
        return segments.code @ self.owners

    def costs(self, segments: Segments) -> Tensor:
        """(..., n). Without a start to come back to, every step's own change is charged."""
        places = self.features(jnp, segments.rows, jnp.inf)
        guarded = (self.targets(segments) @ self.guarded)[..., None, :]

        def cost(change: Tensor) -> Tensor:
            return self.weight * jnp.sqrt((guarded * change**2).sum(axis=-1))

        if not segments.span.shape[-2]:
            return cost(jnp.diff(places, axis=-2))
        start = self.features(jnp, segments.span[..., :1, :], jnp.inf)
        return jnp.diff(cost(places - start), axis=-1)
