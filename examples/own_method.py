"""A method from outside the package: each skill makes one feature grow, or shrink.

etude discover examples/point.py:Point --method examples/own_method.py:Axes
"""

import jax.numpy as jnp
import numpy as np
from pydantic import Field

import etude


class Axes(etude.Objective):
    """r = the step along the skill's own axis − drift · ‖the step along the others‖."""

    default_steps = 30_000

    drift: float = Field(default=0.5, ge=0)

    def prior(self, skills: int | None, features: int) -> etude.Prior:
        if skills not in (None, 2 * features):
            raise etude.SettingError(f"{features} features make {2 * features} skills.")
        return etude.Prior(kind="discrete", size=2 * features)

    def init(self, rng: np.random.Generator, features: int, prior: etude.Prior) -> dict:
        """The model: each feature's mean step, as a logarithm, so that slow ones count alike."""
        return {"log_pace": np.zeros(features, np.float32)}

    def loss(self, params: dict, batch: etude.Transitions, prior: etude.Prior, key):
        loss = (params["log_pace"] + jnp.abs(self.step(params, batch))).mean()
        return loss, {"pace": jnp.exp(params["log_pace"]).mean()}

    def reward(self, params: dict, batch: etude.Transitions, prior: etude.Prior, key):
        up, down = jnp.split(batch.skill, 2, axis=-1)
        step = self.step(params, batch)
        aside = jnp.linalg.norm(step * (1 - up - down), axis=-1)
        return (step * (up - down)).sum(axis=-1) - self.drift * aside

    def step(self, params: dict, batch: etude.Transitions):
        change = (batch.next_features - batch.features) / batch.step_size
        return change / jnp.exp(params["log_pace"])
