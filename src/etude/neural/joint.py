"""The joint schedule: one network learns all skills at once.

Each block of updates runs in JAX's own thread, or on the GPU, while this thread steps the
environments with the policy from before the block. Neither waits on a clock, so runs repeat.
"""

import math
from functools import partial

import jax
import numpy as np

from etude.core.arrays import Array, Arrays, prefixed, section
from etude.core.config import Config
from etude.core.errors import LimitError, NonFiniteError
from etude.core.networks import Encoder, Layers, command, input_count, policy
from etude.core.trainer import Row, Tick
from etude.core.variables import MAX_INPUTS, Layout
from etude.neural import device, replay, sac
from etude.neural.adam import trainable
from etude.neural.collection import Act, Collector
from etude.neural.moments import Moments
from etude.neural.objective import Metrics, Objective
from etude.neural.updates import Encoders, State, update_block
from etude.skills.base import Header
from etude.skills.network import NetworkSkills, actor_arrays
from etude.worlds.rounds import Round, round_rng
from etude.worlds.world import World

_BLOCK = 400  # environment steps between exchanges with the learner
_WARM_UP = 0.02  # the share of the budget, up to _LONGEST_WARM_UP, taken with random actions
_LONGEST_WARM_UP = 3200


class JointTrainer:
    def __init__(self, objective: Objective, config: Config, world: World) -> None:
        self._objective, self._config, self._world = objective, config, world
        self._observe, self._features = Layout(config.roles.observe), Layout(config.roles.features)
        for role, part in (("observe", self._observe), ("features", self._features)):
            if input_count(part) > MAX_INPUTS:
                raise LimitError(
                    f"`{role}` makes {input_count(part):,} network inputs, with categories "
                    f"one-hot; the limit is {MAX_INPUTS:,}. Name fewer variables."
                )
        self._prior = objective.prior(config.skills, input_count(self._features))
        self._coverage = world.layout.columns(config.roles.coverage)
        self._moments = Moments(world.layout)

        settings, actions = objective.learner, config.actions
        sizes = (world.layout.width, actions.dimensions + 1, self._prior.size)
        size = replay.capacity(
            min(settings.replay, config.steps),
            row_bytes=4 * (sizes[0] + sum(sizes)) + 2,
            is_default=settings.replay == sac.SAC().replay,
        )
        self._replay = replay.Replay(size, world.copies, *sizes)

        steps_per_update = settings.steps_per_update * sac.CRITIC_UPDATES
        self._block_updates = max(1, round(_BLOCK / steps_per_update))
        self._block_length = math.ceil(self._block_updates * steps_per_update / world.copies)
        self._warm_up = max(1, min(_WARM_UP * config.steps, _LONGEST_WARM_UP))

        self.device = device.start()
        rng = np.random.default_rng(config.seed).spawn(1)[0]
        inputs = input_count(self._observe) + self._prior.size
        self._state = State(
            sac.init(settings, rng, inputs, actions.dimensions, actions.choices),
            trainable(objective.init(rng, input_count(self._features), self._prior)),
            np.float32(0),
        )

    def round(self, tick: Tick) -> Row:
        world = self._world
        rng = round_rng(self._config.seed, world.steps)
        episodes = Round(world, self._config.horizon, self._config.steps, rng)
        draw = partial(self._prior.sample, rng)
        collector = Collector(episodes, draw, self._objective.hold, self._replay, self._moments)
        blocks: list[Metrics] = []
        while episodes.left:
            # Blocks follow the step count, not the round, so short rounds keep the update rate.
            since_block = world.steps // world.copies % self._block_length
            actor = jax.tree.map(np.asarray, self._state.learner.actor.params)
            self._check(blocks)
            is_learning = world.steps >= self._warm_up
            if is_learning and not since_block:
                blocks.append(self._begin_updates(rng))
            act = self._explorer(actor if is_learning else None, rng)
            for _ in range(min(self._block_length - since_block, episodes.left)):
                collector.step(act)
            tick()
        self._check(blocks)
        row = collector.summary(self._coverage)
        for name in blocks[0] if blocks else ():
            row[name] = float(np.mean([np.asarray(block[name]) for block in blocks]))
        return row

    def state(self) -> Arrays:
        return (
            prefixed("networks", device.to_arrays(self._state))
            | prefixed("replay", self._replay.state())
            | prefixed("moments", self._moments.state())
        )

    def restore(self, state: Arrays) -> None:
        self._state = device.from_arrays(self._state, section("networks", state))
        self._replay.restore(section("replay", state))
        self._moments.restore(section("moments", state))

    def finish(self) -> tuple[NetworkSkills, Row]:
        config = self._config
        header = Header(
            method=config.method,
            engine="neural",
            prior=self._prior,
            roles=config.roles,
            actions=config.actions,
            horizon=config.horizon,
        )
        model = self._normaliser(self._features) | device.to_arrays(
            self._objective.finished(self._state.model.params)
        )
        model["step_size"] = np.array(self._moments.step_size(self._columns(self._features)))
        actor = actor_arrays(self._state.learner.actor.params)
        arrays = self._normaliser(self._observe) | actor | prefixed("model", model)
        return NetworkSkills(header, arrays), {}

    def _begin_updates(self, rng: np.random.Generator) -> Metrics:
        """Returns at once; reading the state or the metrics waits for the block."""
        settings, updates = self._objective.learner, self._block_updates
        shape = (updates, sac.CRITIC_UPDATES, settings.batch)
        noise_shape = (
            updates,
            sac.CRITIC_UPDATES + 1,
            settings.batch,
            self._world.actions.dimensions,
        )
        encoders = Encoders(
            self._encoder(self._observe, centred=True),
            self._encoder(self._features, centred=True),
            np.float32(self._moments.step_size(self._columns(self._features))),
        )
        self._state, metrics = update_block(
            self._objective,
            self._prior,
            self._state,
            self._replay.sample(rng, shape, settings.return_steps),
            encoders,
            rng.standard_normal(noise_shape, dtype=np.float32),
            rng.integers(2**31, dtype=np.int32),
            np.float32(settings.pace(self._world.steps / self._config.steps)),
        )
        return metrics

    def _explorer(self, actor: Layers | None, rng: np.random.Generator) -> Act:
        """Samples from `actor` in NumPy, or uniformly without one."""
        actions, encoder = self._world.actions, self._encoder(self._observe, centred=False)

        def act(rows: Array, codes: Array) -> Array:
            if actor is None:
                return actions.random(rng, len(rows))
            x = np.concatenate([encoder(np, rows), codes], axis=1)
            return command(policy(np, actor, x, actions.dimensions), rng)

        return act

    def _check(self, blocks: list[Metrics]) -> None:
        for name, value in blocks[-1].items() if blocks else ():
            if not np.isfinite(value):
                raise NonFiniteError(
                    f"Training diverged: {name} is {value} at step {self._world.steps:,}. "
                    "Try a lower `learning_rate`."
                )

    def _columns(self, part: Layout) -> Array:
        return self._world.layout.columns(part.variables)

    def _encoder(self, part: Layout, *, centred: bool) -> Encoder:
        return self._moments.encoder(part, self._columns(part), centred=centred)

    def _normaliser(self, part: Layout) -> Arrays:
        columns = self._columns(part)
        return {"mean": self._moments.mean[columns], "scale": self._moments.scale[columns]}
