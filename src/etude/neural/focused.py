"""The joint schedule for skills that each have a target."""

from typing import Any

import numpy as np

from etude.core.config import Config
from etude.core.errors import SettingError
from etude.core.targeted import Targeted, target_counts
from etude.core.variables import Layout
from etude.neural.blocks import Block
from etude.neural.guard import Guard
from etude.neural.joint import JointTrainer
from etude.neural.objective import Objective
from etude.neural.targets import PerTarget
from etude.worlds.world import World

# The share of a run over which the penalty grows. In full from the start, it teaches skills to
# keep away from everything before they have learned what there is to gain.
_LENIENT = 0.5


class FocusedTrainer(JointTrainer):
    _objective: PerTarget

    def __init__(self, wrapper: Targeted, inner: Objective, config: Config, world: World) -> None:
        if inner.networks != "shared":
            raise SettingError(f"{wrapper.name!r} works with a shared network only.")
        self._wrapper, self._counts = wrapper, target_counts(config)
        features = Layout(config.roles.features)
        objective = PerTarget.of(inner, features, self._counts, wrapper.others_weight)
        self._square_shape = (len(self._counts),)
        super().__init__(objective, config, world)

    def _described(self) -> dict[str, Any]:
        return {"targets": self._objective.targets, "ranges": self._moments.ranges(self._features)}

    def _step_size(self) -> Any:
        parts = (Layout(model.variables) for model in self._objective.models)
        return np.array([self._moments.step_size(part) for part in parts], np.float32)

    def _guard(self) -> Guard:
        owners, weight = self._objective.owners, self._wrapper.side_effect_weight
        weight *= min(self._world.steps / self._budget / _LENIENT, 1) ** 2
        return Guard.of(self._moments, self._features, list(self._counts), owners, weight)

    def _draw(self, rng: np.random.Generator) -> Block:
        """Each target's model learns from that target's steps."""
        replay, owners = self._replay, self._objective.owners
        size = max(self._settings.batch // owners.shape[1], 16)
        pools = (replay.marked(own) for own in owners.T)
        firsts = [rng.choice(pool, (self._block_updates, size)) for pool in pools]
        return super()._draw(rng)._replace(lessons=replay.at(np.stack(firsts, axis=1), 1))
