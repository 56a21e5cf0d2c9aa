"""Train a master over frozen skills."""

from itertools import chain, cycle

import numpy as np

from etude.agents.options import Options
from etude.core.trainer import Tick
from etude.neural.blocks import BLOCK
from etude.neural.incremental.composition import COMPOSED, Composition
from etude.neural.incremental.master import MasterLearner
from etude.neural.moments import Moments
from etude.worlds.rounds import rounds
from etude.worlds.world import World


def train_master(
    master: MasterLearner,
    options: Options,
    world: World,
    moments: Moments,
    horizon: int,
    steps: int,
    rng: np.random.Generator,
    tick: Tick = lambda: None,
    *,
    both: bool = False,
) -> None:
    """`moments` are the master's. `both` also learns to do without the last skill."""
    count, length = options.skill_choices, -(-BLOCK // world.copies)
    # Changing gait costs speed, so picks at random never show what a skill does if it is kept up.
    turns = chain.from_iterable((z, *[COMPOSED] * 2) for z in cycle(range(count)))
    for episodes in rounds(world, horizon, steps, rng):
        composition = Composition(options, episodes, turns)
        while episodes.left:
            pick = master.picker(count, rng)
            master.begin_updates(BLOCK, count, world.steps / steps, rng, both=both)
            for _ in range(min(length, episodes.left)):
                stepped = composition.step(pick)
                moments.add(stepped.moves.before, stepped.moves.after)
                master.remember(stepped.finished)
            tick()
