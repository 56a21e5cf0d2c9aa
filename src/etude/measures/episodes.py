"""The measures of one set of rollouts."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from etude.core.arrays import Array
from etude.core.variables import Layout
from etude.measures import formulas
from etude.skills.base import Header
from etude.skills.rollouts import Rollouts

CELL_EPISODES = 48  # as in the METRA paper
_SOON = 20  # steps: two of a master's picks
_CHANGE = 0.05  # of a feature's range, where a focused network knows it: less is no change


@dataclass(frozen=True)
class Scores:
    """Distances are in the coverage variables' own units."""

    cells: int  # unit cells visited in 48 of the episodes
    reach: float  # from an episode's start to its end, on average
    spread: float  # between the ends of two skills from one start, on average
    separation: float  # the same between their mean places over an episode's second half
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


def skills_per_start(header: Header) -> int:
    """Every discrete skill, or two continuous ones, run from each seed."""
    return header.prior.size if header.prior.kind == "discrete" else 2


class Episodes:
    """Rollouts as (starts, skills, ...)."""

    def __init__(self, header: Header, layout: Layout, rollouts: Rollouts) -> None:
        self.header, self._layout, self.rollouts = header, layout, rollouts
        self._paths, self._lengths, self._falls = (
            array.reshape(-1, skills_per_start(header), *array.shape[1:])
            for array in (rollouts.paths, rollouts.lengths, rollouts.terminated)
        )
        starts, self._finals = self._paths[:, :, 0], self._paths[:, :, -1]
        self._reach = formulas.distance(layout, header.roles.coverage, starts, self._finals)
        self._changed = {
            v: formulas.distance(layout, [v], starts, self._finals)
            > _CHANGE * header.ranges.get(v.name, 0)
            for v in header.roles.features
        }
        by_name = Layout(header.roles.features).by_name
        marks = rollouts.codes[:, : len(header.targets)].reshape(*self._lengths.shape, -1)
        self._spoiled = {
            v.name: changed
            & (marks @ [not v.overlaps(by_name[name]) for name in header.targets] > 0)
            for v, changed in self._changed.items()
            if header.targets and v.name not in header.uncontrolled
        }
        self._side_effects = np.any([np.zeros_like(self._falls), *self._spoiled.values()], axis=0)

    def side_effect_rates(self) -> dict[str, float]:
        """For each feature: the episodes that end with it changed, and have another target."""
        return {name: float(spoiled.mean()) for name, spoiled in self._spoiled.items()}

    def travels(self) -> Array:
        """(skills,): the farthest that each gets from its start, on average."""
        coverage, starts = self.header.roles.coverage, self._paths[:, :, :1]
        return (
            formulas.distance(self._layout, coverage, starts, self._paths).max(axis=2).mean(axis=0)
        )

    def pace(self) -> float:
        """The mean distance from the start after a few steps."""
        soon = self._paths[:, :, : _SOON + 1]
        coverage = self.header.roles.coverage
        return float(
            formulas.distance(self._layout, coverage, soon[:, :, 0], soon[:, :, -1]).mean()
        )

    def gaps(self) -> Array:
        """Between the ends of each pair of skills."""
        return formulas.pair_gaps(self._layout, self.header.roles.coverage, self._finals)

    def affected(self) -> Array:
        return formulas.affected(self._paths, self._lengths)

    def differs_from(self, other: Episodes) -> Array:
        steps = min(self._paths.shape[2], other._paths.shape[2])
        paths = np.hstack([self._paths[:, :, :steps], other._paths[:, :, :steps]])
        return formulas.affected(paths, np.hstack([self._lengths, other._lengths]))

    @cached_property
    def scores(self) -> Scores:
        header, layout, finals = self.header, self._layout, self._finals
        coverage, features = header.roles.coverage, header.roles.features
        gaps, late = self.gaps(), self._paths[:, :, self._paths.shape[2] // 2 :].mean(axis=2)
        is_discrete, is_tabular = header.prior.kind == "discrete", header.engine == "tabular"
        controlled = layout.columns(v for v in features if v.name not in header.uncontrolled)
        is_clean = ~(self._side_effects | self._falls)
        clean_finals = np.where(is_clean[..., None], finals, self._paths[:, :, 0])
        return Scores(
            cells=formulas.cells(self._sample_paths()[..., layout.columns(coverage)]),
            reach=float(self._reach.mean()),
            spread=float(gaps.mean()),
            separation=float(formulas.pair_gaps(layout, coverage, late).mean()),
            fall_rate=float(self._falls.mean()),
            closest_pair=float(gaps.min()) if is_discrete else None,
            accuracy=(
                formulas.accuracy(layout, features, finals)
                if is_discrete and not is_tabular and len(finals) > 1
                else None
            ),
            outcomes=formulas.outcomes(clean_finals[..., controlled]) if is_tabular else None,
            clean_fetch_rate=self._clean_fetch_rate() if is_tabular else None,
            side_effect_rate=float(self._side_effects.mean()) if header.targets else None,
        )

    def _clean_fetch_rate(self) -> float | None:
        """Items are the yes/no targets or, without targets, the controlled yes/no features."""
        header = self.header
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
        targets = self.header.targets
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
            for z in range(self.header.prior.size)
        ]
