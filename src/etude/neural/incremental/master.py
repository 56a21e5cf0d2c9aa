"""The master: SAC that picks skills so as to cover σ_M.

Eq. 4 pays ‖σ_M(s′) − its k-th neighbour‖, and its −log π is SAC's own entropy term. With
`new_ground`, that is multiplied by the distance to the nearest earlier pick of the episode.

Half of each batch is learned as if the newest skill were not there, which an input tells the
networks. So one master can compose the set both with that skill and without it.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from etude.agents.decisions import Decisions
from etude.core.arrays import Array, Arrays, prefixed, section
from etude.core.networks import Encoder, Layers, Noise, Tensor, command, policy
from etude.neural import device, sac
from etude.neural.blocks import Block, checked_inputs, updates_per_block
from etude.neural.incremental.composition import Pick
from etude.neural.incremental.mappings import Named
from etude.neural.incremental.neighbours import neighbour_distance
from etude.neural.incremental.settings import Master
from etude.neural.moments import Moments
from etude.neural.objective import Metrics
from etude.neural.replay import Replay, Sizes, capacity
from etude.skills.stored import layer_arrays
from etude.worlds.world import World

_POOL = 128
_TRAIL = 128  # picks of an episode that are remembered


class MasterLearner:
    """It sees whole rows, and has room for `room` skills, so that a growing set compiles once."""

    def __init__(
        self,
        settings: Master,
        world: World,
        moments: Moments,
        mapping: Named,
        room: int,
        rng: np.random.Generator,
    ) -> None:
        device.start()
        self._settings, self._moments, self._room = settings, moments, room
        self._observe, self._mapping = world.layout, mapping
        width = world.layout.width
        sizes = Sizes(width, command=1, code=width)  # the code is the nearest earlier pick's row
        size = capacity(settings.replay, sizes.bytes, is_default=settings.replay == Master().replay)
        self._replay = Replay(size, world.copies, sizes)
        self._trails, self._lengths = (
            np.zeros((world.copies, _TRAIL, width)),
            np.zeros(world.copies, int),
        )
        self.learner = sac.init(settings, rng, checked_inputs("observe", world.layout) + 1, 0, room)

    def state(self) -> Arrays:
        return device.to_arrays(self.learner) | prefixed("replay", self._replay.state())

    def restore(self, state: Arrays) -> None:
        self.learner = device.from_arrays(self.learner, state)
        self._replay.restore(section("replay", state))

    def picker(
        self,
        count: int,
        rng: np.random.Generator,
        actor: Layers | None = None,
        *,
        without_newest: bool = False,
    ) -> Pick:
        """Samples among `count` skills. Without an `actor`, it waits for the latest one."""
        layers = actor or jax.device_get(self.learner.actor.params)
        encoder = self._moments.encoder(self._observe, centred=False)
        allowed = np.arange(self._room) < count - without_newest

        def pick(rows: Array) -> Array:
            flag = np.full((len(rows), 1), without_newest, np.float32)
            chosen = policy(np, layers, np.hstack([encoder(np, rows), flag]), 0)
            return command(chosen, Noise.draw(rng, len(rows), 0, self._room), allowed)[:, -1]

        return pick

    def controller(self) -> Arrays:
        """An `Agent`'s, which has no input that forbids the newest skill."""
        (first, bias), *others = self.learner.actor.params
        actor = layer_arrays("actor", [(first[:-1], bias), *others])
        return self._moments.normaliser(self._observe) | actor

    def remember(self, picks: Decisions) -> None:
        if not len(copies := picks.copies):
            return
        before, after = self._moments.centred(picks.before), self._moments.centred(picks.after)
        self._trails[copies, self._lengths[copies] % _TRAIL] = before
        self._lengths[copies] += 1
        trails = self._trails[copies, : self._lengths[copies].max()]
        places = self._mapping.places(self._moments)
        offsets = places(np, trails, np.inf) - places(np, after[:, None], np.inf)
        gaps = np.linalg.norm(offsets, axis=-1)
        gaps[np.arange(trails.shape[1]) >= self._lengths[copies, None]] = np.inf
        self._lengths[copies[picks.ended]] = 0
        self._replay.add(
            copies,
            before=before,
            after=after,
            command=picks.picks,
            code=trails[np.arange(len(copies)), gaps.argmin(axis=1)],
            terminated=picks.terminated,
            ended=np.ones(len(copies), bool),
        )

    def begin_updates(
        self, steps: int, count: int, progress: float, rng: np.random.Generator, *, both: bool
    ) -> Metrics:
        """Those due for `steps` steps. `both` also learns to do without the newest skill."""
        if not len(self._replay):
            return {}
        settings, moments = self._settings, self._moments
        block = Block.draw(
            self._replay, settings, updates_per_block(settings, steps), progress, rng
        )
        pool = self._replay.sample(rng, (_POOL,), 1).rows[:, 1]
        is_old = block.segments.command[..., -1] < count - 1
        without = is_old & (rng.random(is_old.shape) < 0.5 * both)
        allowed = np.arange(self._room) < (count - without)[..., None]
        encoders = moments.encoder(self._observe, centred=True), self._mapping.places(moments)
        self.learner, metrics = _update_block(
            settings, self.learner, block, pool, without, allowed, *encoders
        )
        return {"master_value": metrics["value"]}


def coverage_reward(settings: Master, after: Tensor, nearest: Tensor, pool: Tensor) -> Tensor:
    """From σ_M at the picks' ends, at their episodes' nearest earlier picks, and of the pool."""
    reward = neighbour_distance(after, pool, settings.neighbours)
    return reward * jnp.linalg.norm(after - nearest, axis=-1) if settings.new_ground else reward


@partial(jax.jit, static_argnames="settings")
def _update_block(
    settings: Master,
    learner: sac.Learner,
    block: Block,
    pool: Tensor,
    without: Tensor,
    allowed: Tensor,
    observe: Encoder,
    coverage: Encoder,
) -> tuple[sac.Learner, Metrics]:
    picks = block.segments
    before, after = picks.rows[..., 0, :], picks.rows[..., 1, :]
    places = (coverage(jnp, rows, jnp.inf) for rows in (after, picks.code, pool))
    reward = coverage_reward(settings, *places)
    state, next_state = (
        jnp.concatenate([observe(jnp, rows), without[..., None]], axis=-1)
        for rows in (before, after)
    )
    future = sac.discount_after(settings.discount, 1, picks.terminated)
    scaled = reward / jnp.sqrt(jnp.mean(reward**2) + 1e-12)
    batches = sac.Batch(state, picks.command, scaled, future, next_state, allowed, allowed)
    return sac.update_many(settings, learner, batches, block.noise, block.pace)
