"""The gate: does the newest skill raise the entropy of σ_M (Eq. 7), and is it new (Eq. 8)?"""

from collections.abc import Iterator
from itertools import cycle, repeat
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from etude.agents.options import Options
from etude.core.arrays import Array
from etude.neural.incremental import successors
from etude.neural.incremental.composition import COMPOSED, Pick, Stepped, play
from etude.neural.incremental.mappings import Named
from etude.neural.incremental.master import MasterLearner
from etude.neural.incremental.objective import Incremental
from etude.neural.incremental.settings import Gate
from etude.neural.moments import Moments
from etude.worlds.world import World

SAMPLES = 3  # sets of episodes: without the skill, with it, and composed at random
_STATES = 512
_LONGEST_TRAVEL = 300  # steps: a longer episode must not make a small world's skills look idle
_ALONE = 8  # among the random compositions, one episode in this many is the new skill's


class Verdict(NamedTuple):
    kept: bool
    entropy_without: float
    entropy_with: float
    similarity: float
    travel: float


def entropy(points: Array, k: int) -> float:
    """Eq. 3 as a mean: log(1 + the distance to the k-th neighbour), of `points` in typical steps.

    The 1 keeps states that coincide from making it infinite.
    """
    distances, _ = KDTree(points).query(points, [min(k + 1, len(points))])
    return float(np.log1p(distances).mean())


class Trial:
    """Judges the last of `options.skills` in `world` as it is now. Each sample takes `steps`."""

    def __init__(
        self,
        objective: Incremental,
        options: Options,
        world: World,
        moments: Moments,
        mapping: Named,
        steps: int,
        rng: np.random.Generator,
    ) -> None:
        assert options.skills is not None
        self._objective, self._options, self._skills = objective, options, options.skills
        self._world, self._moments = world, moments
        self._sigma = mapping.sigma(moments)
        self._steps, self._rng, self._count = steps, rng, options.skill_choices

    def verdict(
        self, gate: Gate, master: MasterLearner | None, best: Array
    ) -> tuple[Verdict, Array]:
        """Without a master to compose them, each skill runs alone.

        `best` is the widest sample (n, width) of the kept skills' states so far in this phase, and
        is returned as it now stands. It counts if the master does worse without the new skill,
        which it has had the least practice at.
        """
        seed = self._rng.integers(2**31)  # both begin from the same starts
        old, new = (self._states(master, seed, without_newest=flag) for flag in (True, False))

        def entropy_of(rows: Array) -> float:
            return entropy(self._places(rows), gate.neighbours)

        old = max(old, best, key=entropy_of) if master and len(best) else old
        without, with_it = entropy_of(old), entropy_of(new)
        turns = cycle([self._count - 1, *[COMPOSED] * (_ALONE - 1)])
        steps = self._play(
            self._rng, turns, lambda rows: self._rng.integers(self._count, size=len(rows))
        )
        similarity, travel = self._similarity(gate, steps), self._travel(steps)
        is_useful = with_it > without + gate.margin and travel >= gate.travel
        is_kept = is_useful and similarity < gate.similarity
        return Verdict(is_kept, without, with_it, similarity, travel), new if is_kept else old

    def _states(self, master: MasterLearner | None, seed: Any, *, without_newest: bool) -> Array:
        rng, count = np.random.default_rng(seed), self._count
        turns = repeat(COMPOSED) if master else cycle(range(count - without_newest)[::-1])
        pick = master.picker(count, self._rng, without_newest=without_newest) if master else None
        rows = np.concatenate([step.moves.after for step in self._play(rng, turns, pick)])
        return rows[rng.permutation(len(rows))[:_STATES]]

    def _travel(self, steps: list[Stepped]) -> float:
        """The entropies are estimates, and would now and then keep an idle skill by chance."""
        starts = self._places(np.concatenate([step.starts[step.is_alone] for step in steps]))
        places = self._places(np.concatenate([step.moves.after[step.is_alone] for step in steps]))
        episodes = sum(step.moves.ended[step.is_alone].sum() for step in steps)
        length = min(len(starts) / episodes, _LONGEST_TRAVEL)
        return float(np.linalg.norm(places - starts, axis=1).max() / length)

    def _places(self, rows: Array) -> Array:
        return self._sigma.coverage(np, self._moments.centred(rows), np.inf)

    def _similarity(self, gate: Gate, steps: list[Stepped]) -> float:
        """φ is what the skills observe after a step, and σ_S."""
        rng, objective, moments, skills = self._rng, self._objective, self._moments, self._skills
        before, after, fell = (
            np.concatenate([getattr(step.moves, name) for step in steps])
            for name in ("before", "after", "fell")
        )
        observe = moments.encoder(skills.inputs, centred=False)
        told = np.asarray(self._sigma(moments.centred(before), moments.centred(after)))
        features = np.hstack([observe(np, after), told])
        experience = successors.Experience(
            states=observe(np, before),
            actions=self._encoded(np.concatenate([step.commands for step in steps])),
            features=(features - features.mean(axis=0)) / (features.std(axis=0) + 1e-3),
            next_states=observe(np, after),
            discounts=objective.learner.discount * ~fell,
        )
        parts = np.array_split(after[:, self._options.skill_columns], len(steps))
        next_actions = [
            self._encoded(np.concatenate([self._commands(code, rows) for rows in parts]))
            for code in np.eye(self._count)
        ]
        sizes = objective.hold, objective.learner.width, gate.updates
        return float(successors.similarities(experience, np.array(next_actions), *sizes, rng).max())

    def _commands(self, code: Array, rows: Array) -> Array:
        memory = self._skills.begin(np.tile(code, (len(rows), 1)), rows)
        return self._skills.behave(memory, 0, rows)[0]

    def _encoded(self, commands: Array) -> Array:
        choices = np.arange(self._world.actions.choices)
        return np.hstack([commands[:, :-1], commands[:, -1:] == choices])

    def _play(
        self, rng: np.random.Generator, turns: Iterator[int], pick: Pick | None
    ) -> list[Stepped]:
        horizon = self._skills.header.horizon
        return list(play(self._options, self._world, horizon, self._steps, rng, turns, pick))
