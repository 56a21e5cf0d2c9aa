"""What neural trainers share: stepping and learning in alternate blocks.

Each block of updates runs in JAX's own thread, or on the GPU, while this thread steps the
environments with the policy from before the block. Neither waits on a clock, so runs repeat.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np

from etude.core.arrays import Array, Arrays, prefixed, section
from etude.core.config import RunConfig
from etude.core.errors import LimitError, NonFiniteError
from etude.core.networks import input_count
from etude.core.trainer import Row, Tick
from etude.core.variables import MAX_INPUTS, Layout
from etude.neural import device, replay, sac
from etude.neural.moments import Moments
from etude.neural.objective import Metrics
from etude.neural.settings import SAC
from etude.worlds.rounds import Round
from etude.worlds.world import World

BLOCK = 400  # environment steps between exchanges with the learner
_WARM_UP = 0.02  # the share of the budget, up to _LONGEST_WARM_UP, taken with random actions
_LONGEST_WARM_UP = 3200


class Block(NamedTuple):
    """The inputs of a block of updates."""

    segments: replay.Segments  # with leading axes (updates, CRITIC_UPDATES, B)
    noise: Array  # (updates, CRITIC_UPDATES + 1, B, d)
    pace: np.float32
    lessons: replay.Segments | None = None  # (updates, B): the model's, if not the learner's own
    actor_pace: np.float32 | float = 1.0

    @classmethod
    def draw(
        cls,
        source: replay.Replay,
        settings: SAC,
        updates: int,
        progress: float,
        rng: np.random.Generator,
        among: Array | None = None,
    ) -> Block:
        """`progress` is the share of the learner's budget that is spent."""
        shape = (updates, sac.CRITIC_UPDATES, settings.batch)
        segments = source.sample(rng, shape, settings.return_steps, among)
        dimensions = segments.command.shape[-1] - 1
        noise_shape = (updates, sac.CRITIC_UPDATES + 1, settings.batch, dimensions)
        noise = rng.standard_normal(noise_shape, dtype=np.float32)
        return cls(segments, noise, np.float32(settings.pace(progress)))


def updates_per_block(settings: SAC, steps: int = BLOCK) -> int:
    return max(1, round(steps / (settings.steps_per_update * sac.CRITIC_UPDATES)))


class BlockTrainer(ABC):
    """Subclasses set `_state`, a tree of arrays with the SAC `learner` in it."""

    _state: Any
    _square_shape: tuple[int, ...] = ()  # see `updates.State`

    def __init__(
        self, settings: SAC, config: RunConfig, world: World, sizes: replay.Sizes, usual: int
    ) -> None:
        """`usual` is the default size of the replay."""
        self._settings, self._world, self._budget = settings, world, config.steps
        size = replay.capacity(
            min(settings.replay, config.steps), sizes.bytes, is_default=settings.replay == usual
        )
        self._new_replay = partial(replay.Replay, size, world.copies, sizes)
        self._forget()
        steps_per_update = settings.steps_per_update * sac.CRITIC_UPDATES
        self._block_updates = updates_per_block(settings)
        self._block_length = math.ceil(self._block_updates * steps_per_update / world.copies)
        self._warm_up = max(1, min(_WARM_UP * config.steps, _LONGEST_WARM_UP))
        self.device = device.start()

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

    @abstractmethod
    def _begin_updates(self, block: Block, rng: np.random.Generator) -> Metrics:
        """Returns at once; reading the state or the metrics waits for the block."""

    def _forget(self) -> None:
        self._moments, self._replay = Moments(self._world.layout), self._new_replay()

    def _is_learning(self) -> bool:
        return self._world.steps >= self._warm_up and len(self._replay) > 0

    def _play(
        self,
        episodes: Round,
        stepper: Callable[[Any], Callable[[], None]],
        rng: np.random.Generator,
        tick: Tick,
    ) -> Row:
        """A whole round. `stepper(actor)` takes one step a call; before learning, with None."""
        world = self._world
        blocks: list[Metrics] = []
        while episodes.left:
            # Blocks follow the step count, not the round, so short rounds keep the update rate.
            since_block = world.steps // world.copies % self._block_length
            is_learning = self._is_learning()
            block = self._draw(rng) if is_learning and not since_block else None
            actor = jax.tree.map(np.asarray, self._actors())
            self._check(blocks)
            if block:
                blocks.append(self._begin_updates(block, rng))
            with world.timesheet.on("overhead"):
                step = stepper(actor if is_learning else None)
                for _ in range(min(self._block_length - since_block, episodes.left)):
                    step()
                tick()
        self._check(blocks)
        names = blocks[0] if blocks else ()
        return {name: float(np.mean([np.asarray(b[name]) for b in blocks])) for name in names}

    def _draw(self, rng: np.random.Generator) -> Block:
        progress = self._world.steps / self._budget
        return Block.draw(self._replay, self._settings, self._block_updates, progress, rng)

    def _actors(self) -> Any:
        """What `_play` gives to its stepper."""
        return self._state.learner.actor.params

    def _check(self, blocks: list[Metrics]) -> None:
        for name, value in blocks[-1].items() if blocks else ():
            if not np.isfinite(value):
                raise NonFiniteError(
                    f"Training diverged: {name} is {value} at step {self._world.steps:,}. "
                    "Try a lower `learning_rate`."
                )


def checked_inputs(role: str, part: Layout) -> int:
    if input_count(part) > MAX_INPUTS:
        raise LimitError(
            f"`{role}` makes {input_count(part):,} network inputs, with categories "
            f"one-hot; the limit is {MAX_INPUTS:,}. Name fewer variables."
        )
    return input_count(part)
