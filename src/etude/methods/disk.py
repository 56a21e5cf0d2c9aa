"""Discovery of Incremental Skills (Shafiullah and Pinto, 2022)."""

from typing import Self

from pydantic import Field

from etude.core.networks import Tensor
from etude.core.priors import Prior
from etude.neural.incremental.neighbours import neighbour_distance
from etude.neural.incremental.objective import Incremental, Steps
from etude.neural.objective import Params


class DISk(Incremental):
    """Skills added one by one, each unlike the earlier ones and like itself. All are kept.

    r = d(σ_S, earlier skills) − w · d(σ_S, its own last episode), with d the distance to the k-th
    neighbour over its mean, and w rising from 0 to 1. For the first skill the first term is 1.
    """

    neighbours: int = Field(default=3, gt=0, le=32, description="k")

    def paper(self) -> Self:
        sizes = {"width": 1024, "batch": 1024, "steps_per_update": 1, "learning_rate": 3e-4}
        learner = self.learner.changed(**sizes, discount=0.99, return_steps=1, cool_down=0.0)
        return self.changed(learner=learner, pool=512, effort=0.0, fall_penalty=0.0)

    def reward(self, params: Params, batch: Steps, prior: Prior, key: Tensor) -> Tensor:
        def relative(pool: Tensor) -> Tensor:
            distance = neighbour_distance(batch.features, pool, self.neighbours)
            return distance / (distance.mean() + 1e-8)

        diversity = batch.has_earlier * relative(batch.earlier) + (1 - batch.has_earlier)
        return diversity - batch.share * relative(batch.own)
