"""Train a master over frozen skills."""

from collections.abc import Callable
from itertools import repeat

import jax
import numpy as np

from etude.agents.options import Options
from etude.core.arrays import Arrays
from etude.core.variables import Layout
from etude.neural import device
from etude.neural.blocks import BLOCK
from etude.neural.incremental.composition import COMPOSED, Composition
from etude.neural.incremental.master import MasterLearner
from etude.neural.incremental.settings import Master
from etude.neural.moments import Moments
from etude.skills.stored import layer_arrays
from etude.worlds.rounds import rounds
from etude.worlds.world import World


def train_master(
    settings: Master,
    options: Options,
    coverage: Layout,
    world: World,
    horizon: int,
    steps: int,
    rng: np.random.Generator,
    tick: Callable[[], None],
) -> Arrays:
    """An `Agent`'s controller."""
    device.start()
    moments, count = Moments(world.layout), options.skill_choices
    master = MasterLearner(settings, world, moments, options.observe, coverage, count, rng)
    length = -(-BLOCK // world.copies)
    for episodes in rounds(world, horizon, steps, rng):
        composition = Composition(options, episodes, repeat(COMPOSED))
        while episodes.left:
            pick = master.picker(jax.device_get(master.learner.actor.params), count, rng)
            block = min(length, episodes.left)
            master.begin_updates(BLOCK, count, world.steps / steps, rng, both=False)
            for _ in range(block):
                stepped = composition.step(pick)
                moments.add(stepped.moves.before, stepped.moves.after)
                master.remember(stepped.finished)
            tick()
    return moments.normaliser(options.observe) | layer_arrays("actor", master.actor(count))
