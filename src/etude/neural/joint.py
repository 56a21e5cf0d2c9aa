"""The joint schedule: one network learns all skills at once."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from etude.core.arrays import Array, prefixed
from etude.core.config import Config
from etude.core.networks import Layers, Noise, Policy, actor_input, command, policy
from etude.core.trainer import Row, Tick
from etude.core.variables import Layout
from etude.neural import device, sac, stopping
from etude.neural.adam import trainable
from etude.neural.blocks import Block, BlockTrainer, checked_inputs
from etude.neural.collection import Act, Collector
from etude.neural.guard import Guard
from etude.neural.objective import Metrics, Objective
from etude.neural.replay import Sizes
from etude.neural.settings import SAC
from etude.neural.updates import State, update_block
from etude.neural.views import JointView
from etude.skills.base import Header, Skills
from etude.skills.network import NetworkSkills
from etude.skills.stored import layer_arrays
from etude.worlds.rounds import Round, round_rng
from etude.worlds.world import World


class JointTrainer(BlockTrainer):
    def __init__(self, objective: Objective, config: Config, world: World) -> None:
        self._objective, self._config = objective, config
        self._observe, self._features = Layout(config.roles.observe), Layout(config.roles.features)
        observed = checked_inputs("observe", self._observe)
        features = checked_inputs("features", self._features)
        self._prior = prior = objective.prior(config.skills, features)
        settings, actions = objective.learner, config.actions
        sizes = Sizes(
            world.layout.width,
            actions.dimensions + 1,
            prior.width,
            objective.sees_start or objective.relabels,
        )
        super().__init__(settings, config, world, sizes, usual=SAC().replay)

        rng = np.random.default_rng(config.seed).spawn(1)[0]
        inputs = observed + prior.width + features * objective.sees_start
        self._new_learner = partial(
            sac.init,
            settings,
            rng,
            inputs,
            actions.dimensions,
            actions.choices,
            1 + objective.parts(prior),
        )
        learner = self._new_learner()
        model = trainable(objective.init(rng, features, prior))
        self._state = State(learner, model, np.zeros(self._square_shape, np.float32))

    def round(self, tick: Tick) -> Row:
        config, world = self._config, self._world
        rng = round_rng(config.seed, world.steps)
        phase, start, end = config.part_at(world.steps, config.phases)
        world.enter(phase)
        if phase and world.steps == start:
            self._replay = self._new_replay()  # its steps are no longer true
        episodes = Round(world, config.horizon, end, rng)
        draw = partial(self._prior.sample, rng)
        collector = Collector(episodes, draw, self._objective.hold, self._replay, self._moments)

        def stepper(actor: Layers | None) -> Callable[[], None]:
            return partial(collector.step, self._explorer(actor, rng))

        metrics = self._play(episodes, stepper, rng, tick)
        return collector.summary(world.layout.columns(config.roles.coverage)) | metrics

    def finish(self) -> tuple[Skills, Row]:
        moments = self._moments
        header = Header.of(
            self._config, self._prior, sees_start=self._objective.sees_start, **self._described()
        )
        model = moments.normaliser(self._features) | device.to_arrays(
            self._objective.finished(self._state.model.params)
        )
        model["step_size"] = np.array(self._step_size())
        actor = layer_arrays("actor", self._state.learner.actor.params)
        arrays = moments.normaliser(self._observe) | actor | prefixed("model", model)
        if self._objective.stop:
            parts = self._state, self._replay, self._view(), self._guard()
            rng = round_rng(self._config.seed, self._world.steps)
            arrays |= layer_arrays("worth", stopping.fit(self._objective, self._prior, *parts, rng))
        return NetworkSkills(header, arrays), {}

    def _described(self) -> dict[str, Any]:
        """More of the header."""
        return {}

    def _step_size(self) -> Any:
        return self._moments.step_size(self._features)

    def _guard(self) -> Guard | None:
        return None

    def _view(self) -> JointView:
        observe, features = (
            self._moments.encoder(part, centred=True) for part in (self._observe, self._features)
        )
        start = features if self._objective.sees_start else None
        return JointView(observe, features, np.float32(self._step_size()), start)

    def _begin_updates(self, block: Block, rng: np.random.Generator) -> Metrics:
        seed = rng.integers(2**31, dtype=np.int32)
        self._state, metrics = update_block(
            self._objective, self._prior, self._state, block, self._view(), self._guard(), seed
        )
        return metrics

    def _explorer(self, actor: Layers | None, rng: np.random.Generator) -> Act:
        """Samples from `actor` in NumPy, or uniformly without one."""
        actions = self._world.actions
        observe = self._moments.encoder(self._observe, centred=False)
        features = self._moments.encoder(self._features, centred=False)

        def act(rows: Array, codes: Array, starts: Array) -> Array:
            if actor is None:
                return actions.random(rng, len(rows))
            start = features(np, starts) if self._objective.sees_start else None
            x = actor_input(np, observe, features, rows, codes, start)
            noise = Noise.draw(rng, len(rows), actions.dimensions, actions.choices)
            return command(self._policy(actor, x, codes), noise)

        return act

    def _policy(self, actor: Layers, x: Array, codes: Array) -> Policy:
        return policy(np, actor, x, self._world.actions.dimensions)
