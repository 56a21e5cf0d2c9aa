"""Put a skill that is known to be useless before the gate."""

import numpy as np

from etude.agents.options import Options
from etude.api.reopening import reopened
from etude.core.arrays import Arrays
from etude.neural.incremental.composing import train_master
from etude.neural.incremental.gate import Trial, Verdict
from etude.neural.incremental.mappings import Named
from etude.neural.incremental.master import MasterLearner
from etude.neural.incremental.objective import Incremental
from etude.neural.moments import Moments
from etude.skills.separate import SeparateSkills
from etude.worlds.source import Source
from etude.worlds.world import COPIES


def useless(skills: SeparateSkills) -> dict[str, Arrays]:
    last = skills.members[-1]
    still = {name: 0 * array for name, array in last.items() if name.startswith("actor/")}
    return {"copy": last, "motionless": last | still}


def verdict_on(
    member: Arrays,
    skills: SeparateSkills,
    method: Incremental,
    source: Source,
    steps: int,
    seed: int,
) -> Verdict:
    """As at the end of an attempt, whose master has learned for `steps`."""
    assert method.gate is not None
    header, rng = skills.header.model_copy(update={"attempts": ()}), np.random.default_rng(seed)
    layout, grown = header.roles.layout(), SeparateSkills.of(header, [*skills.members, member])
    options = Options(layout.variables, header.actions, grown, method.hold, primitives=False)
    with reopened(source, layout, header.actions, COPIES, steps, learner=True) as world:
        moments, mapping = Moments(layout), Named.of(header)
        master = MasterLearner(method.master, world, moments, mapping, options.choices, rng)
        train_master(master, options, world, moments, header.horizon, steps, rng, both=True)
        sample = method.gate.episodes * header.horizon
        trial = Trial(method, options, world, moments, mapping, sample, rng)
        selector = master if method.selector == "master" else None
        return trial.verdict(method.gate, selector, best=np.zeros(0))[0]
