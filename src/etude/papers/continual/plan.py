"""What is run, and what the paper reports."""

from typing import Any, NamedTuple

from etude.core.settings import Method
from etude.envs.maze import LAYOUTS
from etude.methods.table import build

OURS, PAPER, UNTRAINED, PRIMITIVES = "continual", "paper preset", "untrained", "primitives"
BASELINES = ("DISk", "DIAYN", "DADS")
BASELINE_SEEDS = 3
HORIZON = 300

# Each undoes one of the default's departures from the paper.
ABLATIONS: dict[str, dict[str, Any]] = {
    "no progress term": {"progress": 0.0},
    "k-th recent neighbour": {"neighbours": 3},
    "with log q": {"consistency": 0.3},
    "no practice": {"practice": 0.0},
    "no warm start": {"warm_start": False},
    "no new ground": {"master": {"new_ground": False}},
    "no margins": {"gate": {"margin": 0.0, "travel": 0.0}},
}


class Place(NamedTuple):
    """An environment."""

    env: str
    kwargs: tuple[tuple[str, Any], ...] = ()

    @property
    def name(self) -> str:
        return self.kwargs[0][1] if len(self.kwargs) == 1 else self.env.removeprefix("etude/")[:-3]


def maze(layout: str) -> Place:
    return Place("etude/Maze-v0", (("layout", layout),))


def cheetah(course: str) -> Place:
    return Place("etude/Cheetah-v0", (("course", course),))


MAZES = tuple(map(maze, LAYOUTS))
COURSES = tuple(map(cheetah, ("flat", "tunnel", "hurdles")))
MIXED = cheetah("tunnel-hurdles")
MEDIUM = Place("etude/MazeMedium-v0")
SEQUENCES = cheetah("hurdle-tunnel-sequence"), cheetah("tunnel-hurdle-sequence")
ANT = Place(
    "Ant-v5", (("include_cfrc_ext_in_observation", False), ("terminate_when_unhealthy", False))
)

# Arguments of `solve` over any skills. One late switch puts a cheetah on its back, hence `hold`.
AGENTS: dict[str, dict[str, Any]] = {
    "maze": {"learner": {"steps_per_update": 16, "discrete_entropy": 0.5}},
    "cheetah": {"hold": 5, "learner": {"steps_per_update": 16, "discount": 0.97}},
}

# Table 1: the mean and the deviation, on MEDIUM and on each of SEQUENCES.
PUBLISHED = {
    OURS: ("286.15 ± 47.46", "608.69 ± 86.85", "619.38 ± 47.32"),
    "DISk": ("127.67 ± 60.51", "88.99 ± 21.60", "304.47 ± 20.44"),
    "DIAYN": ("7.96 ± 0.79", "69.03 ± 16.82", "63.83 ± 5.17"),
    "DADS": ("22.63 ± 1.16", "70.53 ± 2.04", "237.90 ± 3.29"),
}


class Part(NamedTuple):
    name: str
    phases: tuple[Place, ...]
    skills: int  # tried in each phase
    steps: int
    composed_in: tuple[Place, ...] = ()
    master_steps: int = 0
    tasks: tuple[Place, ...] = ()
    task_steps: int = 0
    ablation_seeds: int = 0
    planted_steps: int = 0  # before the gate judges a copy, or a motionless skill

    def method(self, label: str) -> tuple[Method, int]:
        """And the `skills` argument. The joint baselines learn as many skills as ours tries."""
        if label in ("DIAYN", "DADS"):
            return build(label.lower(), {"networks": "separate"}), self.skills * len(self.phases)
        if label == "DISk":
            return build("disk"), self.skills
        selector = {"selector": "random"} if self.phases == (ANT,) else {}
        method = build(OURS, ABLATIONS.get(label, {}) | selector)
        return method.paper() if label == PAPER else method, self.skills


PARTS = {
    "maze": Part("maze", MAZES, 3, 300_000, MAZES, 100_000, (MEDIUM,), 500_000, ablation_seeds=5),
    "cheetah": Part("cheetah", COURSES, 3, 1_800_000, (MIXED,), 150_000, SEQUENCES, 500_000, 1),
    "gate": Part("gate", COURSES[:2], 5, 1_000_000, COURSES[:2], 60_000, planted_steps=50_000),
    "ant": Part("ant", (ANT,), 10, 500_000, planted_steps=6400),
}
