"""Run a skill set and untrained skills from the same starts, and measure both."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from etude.core.arrays import Array
from etude.core.variables import Layout
from etude.measures import formulas
from etude.skills.base import Header, Skills
from etude.skills.rollouts import Rollouts, roll_out
from etude.worlds.rounds import evaluation_rng
from etude.worlds.world import World

CELL_EPISODES = 48  # as in the METRA paper
_STARTS = 8  # for each discrete skill, at least
_BETTER = 1.25  # times the untrained skills' spread


@dataclass(frozen=True)
class Scores:
    """Distances are in the coverage variables' own units."""

    cells: int  # unit cells visited in 48 of the episodes
    reach: float  # from an episode's start to its end, on average
    spread: float  # between the ends of two skills from one start, on average
    fall_rate: float  # episodes that the environment terminated
    closest_pair: float | None = None  # discrete skills: the spread of the two most alike
    accuracy: float | None = None  # discrete neural skills: see `formulas.accuracy`
    outcomes: float | None = None  # tabular skills: different clean final states from one start
    clean_fetch_rate: float | None = None  # tabular skills: see `formulas.clean_fetch_rate`
    side_effect_rate: float | None = None  # focused skills: a non-target feature ended changed


@dataclass(frozen=True)
class SkillScores:
    skill: int
    target: str | None
    steps: float
    reach: float
    fall_rate: float
    changed: dict[str, float]  # for each feature, the share of episodes that end with it changed
    side_effect_rate: float | None


@dataclass(frozen=True)
class Evaluation:
    episodes: int
    trained: Scores
    untrained: Scores
    better_than_untrained: bool
    uncontrolled: list[str]  # features and coverage that actions were seen not to affect
    per_skill: list[SkillScores]  # empty for continuous skills
    header: Header = field(repr=False)
    layout: Layout = field(repr=False)  # of the rollouts' rows
    rollouts: Rollouts = field(repr=False)
    untrained_rollouts: Rollouts = field(repr=False)
    chain_coverage: list[float] = field(default_factory=list)  # for chains of 1, 2, ... skills
    auc: float | None = None  # under `chain_coverage`, if it goes up to 5

    def to_dict(self) -> dict[str, Any]:
        """The figures, ready for JSON."""
        return {
            "method": self.header.method,
            "episodes": self.episodes,
            "trained": asdict(self.trained),
            "untrained": asdict(self.untrained),
            "better_than_untrained": self.better_than_untrained,
            "uncontrolled": self.uncontrolled,
            "chain_coverage": self.chain_coverage,
            "auc": self.auc,
            "attempts": [attempt.model_dump() for attempt in self.header.attempts],
            "per_skill": [asdict(scores) for scores in self.per_skill],
        }


def skills_per_start(header: Header) -> int:
    """Every discrete skill, or two continuous ones, run from each seed."""
    return header.prior.size if header.prior.kind == "discrete" else 2


def episode_count(header: Header, wanted: int | None) -> int:
    """Rounded up to whole starts, of which there are at least two."""
    group = skills_per_start(header)
    return group * max(2, math.ceil((wanted or max(CELL_EPISODES, _STARTS * group)) / group))


def measure(skills: Skills, world: World, episodes: int, horizon: int, seed: int) -> Evaluation:
    header, prior = skills.header, skills.header.prior
    group = skills_per_start(header)
    rng = evaluation_rng(seed)
    seeds = rng.integers(2**31, size=episodes // group).repeat(group)
    if prior.kind == "discrete":
        codes = np.tile(np.eye(group, dtype=np.float32), (episodes // group, 1))
    else:
        codes = prior.sample(rng, episodes)
    layout = Layout(header.roles.coverage + header.roles.features)
    trained, untrained = (
        _Episodes(header, layout, roll_out(each, world, codes, seeds, horizon, layout))
        for each in (skills, skills.untrained(rng))
    )
    uncontrolled = list(header.uncontrolled)
    if header.engine == "neural":
        affected = trained.affected() | untrained.affected()
        if group == 1:  # its only company from the same start is the untrained skill
            affected = trained.differs_from(untrained)
        uncontrolled = [
            name for name, seen in zip(layout.labels, affected, strict=True) if not seen
        ]
    has_control = any(v.name not in header.uncontrolled for v in header.roles.features)
    ours, theirs = trained.scores(), untrained.scores()
    return Evaluation(
        episodes=episodes,
        trained=ours,
        untrained=theirs,
        better_than_untrained=has_control and _is_better(header, ours, theirs),
        uncontrolled=list(dict.fromkeys(uncontrolled)),
        per_skill=trained.per_skill() if prior.kind == "discrete" else [],
        header=header,
        layout=layout,
        rollouts=trained.rollouts,
        untrained_rollouts=untrained.rollouts,
    )


def _is_better(header: Header, trained: Scores, untrained: Scores) -> bool:
    """Focused skills often end where they began, so more clean outcomes count as well.

    Skills that were added one by one are for chaining, and may well all go one way.
    """
    if header.attempts and trained.reach > _BETTER * untrained.reach:
        return True
    has_more_outcomes = (trained.outcomes or 0) > (untrained.outcomes or 0)
    return has_more_outcomes or trained.spread > _BETTER * untrained.spread


class _Episodes:
    """Rollouts as (starts, skills, ...)."""

    def __init__(self, header: Header, layout: Layout, rollouts: Rollouts) -> None:
        self._header, self._layout, self.rollouts = header, layout, rollouts
        self._paths, self._lengths, self._falls = (
            array.reshape(-1, skills_per_start(header), *array.shape[1:])
            for array in (rollouts.paths, rollouts.lengths, rollouts.terminated)
        )
        starts, self._finals = self._paths[:, :, 0], self._paths[:, :, -1]
        self._reach = formulas.distance(layout, header.roles.coverage, starts, self._finals)
        self._changed = {
            v: formulas.distance(layout, [v], starts, self._finals) > 0
            for v in header.roles.features
        }
        self._side_effects = np.zeros_like(self._falls)
        by_name = {variable.name: variable for variable in header.roles.features}
        for z, target in enumerate(header.targets):
            for variable, changed in self._changed.items():
                if not (variable.overlaps(by_name[target]) or variable.name in header.uncontrolled):
                    self._side_effects[:, z] |= changed[:, z]

    def affected(self) -> Array:
        return formulas.affected(self._paths, self._lengths)

    def differs_from(self, other: "_Episodes") -> Array:
        steps = min(self._paths.shape[2], other._paths.shape[2])
        paths = np.hstack([self._paths[:, :, :steps], other._paths[:, :, :steps]])
        return formulas.affected(paths, np.hstack([self._lengths, other._lengths]))

    def scores(self) -> Scores:
        header, layout, finals = self._header, self._layout, self._finals
        coverage, features = header.roles.coverage, header.roles.features
        gaps = formulas.pair_gaps(layout, coverage, finals)
        is_discrete, is_tabular = header.prior.kind == "discrete", header.engine == "tabular"
        controlled = layout.columns(v for v in features if v.name not in header.uncontrolled)
        is_clean = ~(self._side_effects | self._falls)
        clean_finals = np.where(is_clean[..., None], finals, self._paths[:, :, 0])
        return Scores(
            cells=formulas.cells(self._sample_paths()[..., layout.columns(coverage)]),
            reach=float(self._reach.mean()),
            spread=float(gaps.mean()),
            fall_rate=float(self._falls.mean()),
            closest_pair=float(gaps.min()) if is_discrete else None,
            accuracy=(
                formulas.accuracy(layout, features, finals)
                if is_discrete and not is_tabular
                else None
            ),
            outcomes=formulas.outcomes(clean_finals[..., controlled]) if is_tabular else None,
            clean_fetch_rate=self._clean_fetch_rate() if is_tabular else None,
            side_effect_rate=float(self._side_effects.mean()) if header.targets else None,
        )

    def _clean_fetch_rate(self) -> float | None:
        """Items are the yes/no targets or, without targets, the controlled yes/no features."""
        header = self._header
        controlled = [v for v in self._changed if v.name not in header.uncontrolled]
        items = [
            place
            for place, v in enumerate(controlled)
            if (v.count, v.size) == (2, 1) and v.name in (header.targets or [v.name])
        ]
        if not items:
            return None
        changed = np.stack([self._changed[v] & ~self._falls for v in controlled], axis=-1)
        return formulas.clean_fetch_rate(changed, items)

    def _sample_paths(self) -> Array:
        """48 episodes, or all there are, shared as evenly as can be among starts and skills."""
        starts, skills = self._lengths.shape
        turn = np.arange(min(CELL_EPISODES, starts * skills))
        return self._paths[turn % starts, (turn + turn // math.lcm(starts, skills)) % skills]

    def per_skill(self) -> list[SkillScores]:
        targets = self._header.targets
        return [
            SkillScores(
                skill=z,
                target=targets[z] if targets else None,
                steps=float(self._lengths[:, z].mean()),
                reach=float(self._reach[:, z].mean()),
                fall_rate=float(self._falls[:, z].mean()),
                changed={v.name: float(c[:, z].mean()) for v, c in self._changed.items()},
                side_effect_rate=float(self._side_effects[:, z].mean()) if targets else None,
            )
            for z in range(self._header.prior.size)
        ]
