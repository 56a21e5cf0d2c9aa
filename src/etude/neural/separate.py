"""The joint schedule with a network for each skill. They take turns at the blocks of updates."""

from typing import Any

import numpy as np

from etude.core.arrays import Array, Arrays, prefixed, section
from etude.core.config import Config
from etude.core.errors import SettingError
from etude.core.networks import Layers, Policy, policy
from etude.core.trainer import Row
from etude.neural import device
from etude.neural.blocks import Block
from etude.neural.joint import JointTrainer
from etude.neural.objective import Metrics, Objective
from etude.skills.base import Header, Skills
from etude.skills.separate import SeparateSkills
from etude.skills.stored import layer_arrays
from etude.worlds.world import World


class SeparateTrainer(JointTrainer):
    def __init__(self, objective: Objective, config: Config, world: World) -> None:
        super().__init__(objective, config, world)
        if self._prior.kind != "discrete":
            raise SettingError("Separate networks need discrete skills. Say how many in `skills`.")
        if objective.sees_start or objective.stop or objective.relabels:
            what = repr(objective.name) if objective.sees_start else "`stop` or `relabel`"
            raise SettingError(f"{what} works with a shared network only.")
        self._learners = [self._new_learner() for _ in range(self._prior.size)]

    def state(self) -> Arrays:
        return super().state() | prefixed("learners", device.to_arrays(self._learners))

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self._learners = device.from_arrays(self._learners, section("learners", state))

    def finish(self) -> tuple[Skills, Row]:
        members, count = [], self._prior.size
        for z, learner in enumerate(self._learners):
            (weight, bias), *others = learner.actor.params
            # A network only ever sees its own code, which so becomes part of its bias.
            first = weight[:-count], bias + weight[z - count]
            actor = layer_arrays("actor", [first, *others])
            members.append(self._moments.normaliser(self._observe) | actor)
        return SeparateSkills.of(Header.of(self._config, self._prior), members), {}

    @property
    def _turn(self) -> int:
        return self._world.steps // self._world.copies // self._block_length % self._prior.size

    def _draw(self, rng: np.random.Generator) -> Block:
        """The objective's model learns from every skill's steps."""
        settings, updates, replay = self._settings, self._block_updates, self._replay
        progress = self._world.steps / self._budget
        block = Block.draw(replay, settings, updates, progress, rng, replay.where(self._turn, 1))
        return block._replace(lessons=replay.sample(rng, (updates, settings.batch), 1))

    def _begin_updates(self, block: Block, rng: np.random.Generator) -> Metrics:
        self._state = self._state._replace(learner=self._learners[self._turn])
        metrics = super()._begin_updates(block, rng)
        self._learners[self._turn] = self._state.learner
        return metrics

    def _actors(self) -> Any:
        layers = zip(*(learner.actor.params for learner in self._learners), strict=True)
        return [tuple(map(np.stack, zip(*layer, strict=True))) for layer in layers]

    def _policy(self, actor: Layers, x: Array, codes: Array) -> Policy:
        skills = codes.argmax(axis=1)
        own = [(weight[skills], bias[skills, None]) for weight, bias in actor]
        parts = policy(np, own, x[:, None], self._world.actions.dimensions)
        return Policy(*(part[:, 0] for part in parts))
