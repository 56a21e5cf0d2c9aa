"""Run a skill set and untrained skills from the same starts, and measure both."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from etude.core.variables import Layout
from etude.measures.episodes import CELL_EPISODES, Episodes, Scores, SkillScores, skills_per_start
from etude.measures.verdict import Verdict, judge
from etude.skills.base import Header, Skills
from etude.skills.rollouts import Rollouts, roll_out
from etude.worlds.rounds import evaluation_rng
from etude.worlds.world import World

_STARTS = 8  # for each discrete skill, at least
_RIVALS = 7  # more untrained networks: by chance alone, one is often twice as good as another


@dataclass(frozen=True)
class Evaluation:
    episodes: int
    trained: Scores
    untrained: Scores
    verdict: Verdict
    uncontrolled: list[str]  # features and coverage that actions were seen not to affect
    per_skill: list[SkillScores]  # empty for continuous skills
    header: Header = field(repr=False)
    layout: Layout = field(repr=False)  # of the rollouts' rows
    rollouts: Rollouts = field(repr=False)
    untrained_rollouts: Rollouts = field(repr=False)
    chain_coverage: list[float] = field(default_factory=list)  # for chains of 1, 2, ... skills
    auc: float | None = None  # under `chain_coverage`, if it goes up to 5

    @property
    def better_than_untrained(self) -> bool:
        return self.verdict.passed

    def to_dict(self) -> dict[str, Any]:
        """The figures, ready for JSON."""
        return {
            "method": self.header.method,
            "episodes": self.episodes,
            "trained": asdict(self.trained),
            "untrained": asdict(self.untrained),
            "verdict": asdict(self.verdict),
            "better_than_untrained": self.better_than_untrained,
            "uncontrolled": self.uncontrolled,
            "chain_coverage": self.chain_coverage,
            "auc": self.auc,
            "attempts": [attempt.model_dump() for attempt in self.header.attempts],
            "per_skill": [asdict(scores) for scores in self.per_skill],
        }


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

    def run(each: Skills, count: int = episodes) -> Episodes:
        rollouts = roll_out(each, world, codes[:count], seeds[:count], horizon, layout)
        return Episodes(header, layout, rollouts)

    trained, untrained, rivals = run(skills), run(skills.untrained(rng)), []
    uncontrolled = list(header.uncontrolled)
    if header.engine == "neural":
        rivals = [run(skills.untrained(rng), group * -(-8 // group)) for _ in range(_RIVALS)]
        affected = trained.affected() | untrained.affected()
        if group == 1:  # its only company from the same start is the untrained skill
            affected = trained.differs_from(untrained)
        uncontrolled = [
            name for name, seen in zip(layout.labels, affected, strict=True) if not seen
        ]
    uncontrolled = list(dict.fromkeys(uncontrolled))
    return Evaluation(
        episodes=episodes,
        trained=trained.scores,
        untrained=untrained.scores,
        verdict=judge(trained, [untrained, *rivals], uncontrolled),
        uncontrolled=uncontrolled,
        per_skill=trained.per_skill() if prior.kind == "discrete" else [],
        header=header,
        layout=layout,
        rollouts=trained.rollouts,
        untrained_rollouts=untrained.rollouts,
    )
