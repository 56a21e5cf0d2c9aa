"""SAC on a task's reward. A pick is one record of the replay, however long it ran.

A record's rows are wider than the world's. They go on with the allowed choices, where some may
not be, and with the reward and the duration of the pick that led there.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from etude.agents.agent import Agent
from etude.agents.decisions import Player
from etude.agents.options import Options
from etude.core.arrays import Array, Arrays
from etude.core.config import TaskConfig
from etude.core.networks import Encoder, Layers, Policy, Tensor, command, policy
from etude.core.trainer import Row, Tick
from etude.neural import sac
from etude.neural.blocks import Block, BlockTrainer, checked_inputs
from etude.neural.objective import Metrics
from etude.neural.replay import Segments, Sizes
from etude.neural.search import LastingNoise, RewardsSeen
from etude.neural.settings import SAC, TASK_DEFAULTS
from etude.skills.stored import layer_arrays
from etude.worlds.rounds import Round, round_rng
from etude.worlds.world import World

# Where episodes `may_linger`, three copies in four restart this soon. Otherwise one early mishap,
# such as a body on its back, fills the replay, and the agent learns to live with it.
_SHORT_EPISODE = 200


class State(NamedTuple):
    learner: sac.Learner


class TaskTrainer(BlockTrainer):
    def __init__(self, settings: SAC, options: Options, config: TaskConfig, world: World):
        self._options, self._config = options, config
        inputs = checked_inputs("observe", options.observe)
        self._mask_width = options.choices * options.has_mask
        sizes = Sizes(options.observe.width + self._mask_width + 2, options.dimensions + 1)
        super().__init__(settings, config, world, sizes, usual=TASK_DEFAULTS.replay)
        self._rewards = RewardsSeen()
        rng = np.random.default_rng(config.seed).spawn(1)[0]
        self._state = State(sac.init(settings, rng, inputs, options.dimensions, options.choices))

    def round(self, tick: Tick) -> Row:
        config, world, options = self._config, self._world, self._options
        rng = round_rng(config.seed, world.steps)
        episodes = Round(world, config.horizon, config.steps, rng)
        if not options.skills and self._rewards.may_linger():
            episodes.cut(np.flatnonzero(np.arange(world.copies) % 4), _SHORT_EPISODE)
        player = Player(options, episodes, self._settings.discount)
        noise = LastingNoise(rng, world.copies, options.dimensions, options.choices)

        def stepper(actor: Layers | None) -> Callable[[], None]:
            encoder = self._moments.encoder(options.observe, centred=False)
            is_lasting = self._rewards.are_rare()

            def choose(rows: Array, copies: Array) -> Array:
                drawn = noise.draw(copies, is_lasting)
                chosen = Policy(0.0, 0.0, 0.0)
                if actor is not None:
                    chosen = policy(np, actor, encoder(np, rows), options.dimensions)
                return command(chosen, drawn, options.allowed(rows) if options.has_mask else None)

            return partial(self._step, player, choose)

        metrics = self._play(episodes, stepper, rng, tick)
        return player.summary() | metrics

    def state(self) -> Arrays:
        return super().state() | {"rewards": self._rewards.state}

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self._rewards.state = state["rewards"].copy()

    def finish(self) -> tuple[Agent, Row]:
        actor = layer_arrays("actor", self._state.learner.actor.params)
        controller = self._moments.normaliser(self._options.observe) | actor
        return Agent.of(self._config, controller, self._options.skills), {}

    def _step(self, player: Player, choose: Callable[[Array, Array], Array]) -> None:
        _, moves, done = player.step(choose)
        self._moments.add(moves.before, moves.after)
        self._rewards.add(moves.rewards, moves.terminated)
        if len(done.copies):
            self._replay.add(
                done.copies,
                before=self._widened(done.before, 0, 0),
                after=self._widened(done.after, done.rewards, done.durations),
                command=done.picks,
                terminated=done.terminated,
                ended=done.ended,
            )

    def _widened(self, rows: Array, rewards: Array | int, durations: Array | int) -> Array:
        width = self._options.observe.width
        wide = np.empty((len(rows), width + self._mask_width + 2), np.float32)
        wide[:, :width] = self._moments.centred(rows)[:, :width]
        if self._mask_width:
            wide[:, width:-2] = self._options.allowed(rows)
        wide[:, -2], wide[:, -1] = rewards, durations
        return wide

    def _is_learning(self) -> bool:
        """While every step is paid alike, a critic could only teach the policy its own noise."""
        return super()._is_learning() and self._rewards.are_telling()

    def _begin_updates(self, block: Block, rng: np.random.Generator) -> Metrics:
        encoder = self._moments.encoder(self._options.observe, centred=True)
        scale = np.float32(self._rewards.scale())
        self._state, metrics = _update_block(
            self._settings, self._mask_width, self._state, block, encoder, scale
        )
        return metrics


@partial(jax.jit, static_argnames=("settings", "mask_width"))
def _update_block(
    settings: SAC, mask_width: int, state: State, block: Block, encoder: Encoder, scale: Tensor
) -> tuple[State, Metrics]:
    batches = fold(block.segments, settings.discount, encoder, mask_width)
    batches = batches._replace(reward=batches.reward / scale)
    learner, metrics = sac.update_many(settings, state.learner, batches, block.noise, block.pace)
    return State(learner), metrics


def fold(segments: Segments, discount: float, encoder: Encoder, mask_width: int) -> sac.Batch:
    """Each reward is discounted by the primitive steps before it, and the future by them all."""
    rows = segments.rows
    counts = jnp.arange(rows.shape[-2] - 1) < segments.duration[..., None]
    rewards, durations = rows[..., 1:, -2] * counts, rows[..., 1:, -1] * counts
    total = (rewards * discount ** (durations.cumsum(axis=-1) - durations)).sum(axis=-1)
    future = sac.discount_after(discount, durations.sum(axis=-1), segments.terminated)
    first, last = rows[..., 0, :], rows[..., -1, :]
    masks = [row[..., -2 - mask_width : -2] > 0 for row in (first, last) if mask_width]
    return sac.Batch(
        encoder(jnp, first), segments.command, total, future, encoder(jnp, last), *masks
    )
