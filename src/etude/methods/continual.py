"""Skill discovery across changing environments (Lee and Seo, 2023)."""

from typing import Literal, Self

import numpy as np
from pydantic import Field

from etude.core.networks import Tensor
from etude.core.priors import Prior
from etude.methods.dads import dynamics_model, log_q
from etude.methods.metra import METRA
from etude.neural.incremental.neighbours import mean_distance, neighbour_distance
from etude.neural.incremental.objective import Incremental, Steps
from etude.neural.incremental.settings import Gate
from etude.neural.objective import Metrics, Params

_PAPER_SIZES = {"width": 256, "batch": 256, "learning_rate": 3e-4, "cool_down": 0.0}


class Continual(Incremental):
    """Skills added one by one, each kept only if it extends what the others reach together.

    r = progress · (growth of σ_M's distance from the start) + novelty · (σ_S's distance from its
    neighbours) + consistency · log q(s′ | s). Eq. 5 has the last two terms. Choose it when the
    world changes, or when skills must be chained.
    """

    selector: Literal["master", "random", "newest"] = "master"
    practice: float = Field(default=0.5, ge=0, le=1)
    warm_start: bool = True
    gate: Gate | None = Gate()

    progress: float = Field(default=1.0, ge=0)
    novelty: float = Field(default=0.3, ge=0)
    consistency: float = Field(default=0.0, ge=0)
    neighbours: int | None = Field(
        default=None, gt=0, le=32, description="k among recent steps; None: all earlier skills'"
    )
    components: int = Field(default=4, gt=0, le=64, description="unit-variance Gaussians in q")

    mapping: Literal["named", "learned"] = Field(
        default="named", description="σ_M is `coverage` itself, or METRA's embedding of it"
    )

    def embedding(self) -> METRA | None:
        return METRA(learning_rate=1e-3, multiplier=3.0) if self.mapping == "learned" else None

    def paper(self) -> Self:
        learner = {"steps_per_update": 8, "discount": 0.99, "return_steps": 1}
        return self.changed(
            learner=self.learner.changed(**_PAPER_SIZES, **learner),
            master=self.master.changed(**_PAPER_SIZES, steps_per_update=80, new_ground=False),
            gate=self.gate and self.gate.changed(margin=0.0, travel=0.0),
            width=256,
            effort=0.0,
            fall_penalty=0.0,
            practice=0.0,
            warm_start=False,
            progress=0.0,
            novelty=1.0,
            consistency=1.0,
            neighbours=3,
        )

    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        return dynamics_model(rng, features, 0, self.width, self.components)

    def loss(
        self, params: Params, batch: Steps, prior: Prior, key: Tensor
    ) -> tuple[Tensor, Metrics]:
        if not self.consistency:
            return super().loss(params, batch, prior, key)
        return -log_q(params, batch.motion, batch.motion.skill).mean(), {}

    def reward(self, params: Params, batch: Steps, prior: Prior, key: Tensor) -> Tensor:
        if self.neighbours:
            novelty = neighbour_distance(batch.features, batch.recent, self.neighbours)
        else:
            novelty = batch.has_earlier * mean_distance(batch.features, batch.earlier)
        reward = self.progress * batch.progress + self.novelty * novelty
        if self.consistency:
            reward += self.consistency * log_q(params, batch.motion, batch.motion.skill)
        return reward
