"""What is run for each discovery seed, and what the papers report."""

from typing import NamedTuple

FOUR_ROOMS, FORAGE, MUD = WORLDS = ("FourRooms", "ForageWorld", "MudWorld")
FOCUSED, PLAIN, PRIMITIVES = "focused-vic", "vic", "primitives"
LIMITS = (10, 20, 30, 40, 50, 60)
EPISODES, TESTS = 4000, 100  # of each agent's run: while it learns, and afterwards
SHORT_RUN = 2000  # episodes, for a second agent over focused skills
RUNS, FEWER_RUNS = 40, 8  # of each agent, for each discovery seed

# From the long version: AUC, then the steps of each world's task, read off its plots.
PUBLISHED = {
    "focused-vic": ("1.85", "93", "37", "30"),
    "focused-diayn": ("1.69", "106", "32.4", "24"),
    "focused-lsd": ("1.84", "105", "38", "24"),
    "dusdi-vic": ("1.74", "145", "fails", "fails"),
    "dusdi": ("1.66", "99", "52.5", "fails"),
    "vic": ("0.35", "fails", "fails", "fails"),
    "diayn": ("0.62", "fails", "fails", "fails"),
    "lsd": ("0.61", "fails", "51", "fails"),
}
PUBLISHED_CURVE = (0.009, 0.061, 0.357, 0.938, 0.981)  # focused VIC's


class Case(NamedTuple):
    world: str
    method: str  # or PRIMITIVES
    paper_steps: int = 0  # the budget of the `paper` preset; 0 for the default one
    runs: int = FEWER_RUNS
    also_primitives: bool = False  # a second agent gets them beside the skills
    limits: tuple[int, ...] = ()  # skill lengths at which coverage is measured too

    @property
    def preset(self) -> str:
        return "paper" if self.paper_steps else "default"

    @property
    def is_run_once(self) -> bool:
        """On the first seed only. These would take a quarter of the time."""
        return self.world == MUD and not self.method.startswith("focused")


def cases() -> list[Case]:
    listed = []
    for world, paper_steps in (FOUR_ROOMS, 100_000_000), (FORAGE, 20_000_000):
        limits = LIMITS * (world == FOUR_ROOMS)
        listed += [
            Case(world, FOCUSED, 0, RUNS, True, limits),
            Case(world, PLAIN, 0, RUNS, True),
            Case(world, FOCUSED, paper_steps, limits=limits),
            Case(world, PLAIN, paper_steps, limits=limits),
            Case(world, PRIMITIVES, 0, RUNS),
        ]
    known = {(case.world, case.method) for case in listed}
    return listed + [Case(w, m) for w in WORLDS for m in PUBLISHED if (w, m) not in known]
