"""The incremental schedule under focus: the targets take turns, and each is its attempt's σ."""

from itertools import zip_longest

import numpy as np

from etude.core.config import Config
from etude.core.errors import SettingError
from etude.core.targeted import Targeted, target_counts
from etude.core.trainer import Row
from etude.core.variables import Layout
from etude.neural.guard import Guard
from etude.neural.incremental.mappings import Named
from etude.neural.incremental.objective import Incremental
from etude.neural.incremental.trainer import IncrementalTrainer
from etude.skills.base import Skills
from etude.skills.separate import SeparateSkills
from etude.worlds.world import World


class FocusedIncrementalTrainer(IncrementalTrainer):
    _square_shape = (1,)

    def __init__(
        self,
        wrapper: Targeted,
        objective: Incremental,
        config: Config,
        world: World,
        extended: SeparateSkills | None,
    ) -> None:
        if objective.embedding():
            raise SettingError(
                "Under focus each skill's mapping is its target, and is not learned."
            )
        self._weight, self._features = wrapper.side_effect_weight, Layout(config.roles.features)
        turns = ([name] * (count or 0) for name, count in target_counts(config).items())
        self._targets = [name for names in zip_longest(*turns) for name in names if name]
        self._earlier_ranges = extended.header.ranges if extended else {}
        super().__init__(objective, config, world, extended)

    def finish(self) -> tuple[Skills, Row]:
        ranges = self._moments.ranges(self._features) | self._earlier_ranges
        return self._roster.finished(self._per_phase, self._targets, ranges=ranges), {}

    @property
    def _target(self) -> str:
        return self._targets[self._attempt % self._per_phase]

    @property
    def _mapping(self) -> Named:
        alone = Layout([self._features.by_name[self._target]])
        return Named(alone, alone, feature_steps=True)

    def _guard(self) -> Guard:
        return Guard.of(
            self._moments, self._features, [self._target], np.ones((1, 1)), self._weight
        )
