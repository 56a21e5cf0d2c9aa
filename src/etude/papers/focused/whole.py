"""The focused paper as `reproduce` takes it."""

from collections.abc import Sequence

from etude.papers.focused import figures, plan, tabulation
from etude.papers.focused.jobs import Job, Results
from etude.papers.paper import Paper


def _waves(seeds: list[int], parts: Sequence[str]) -> list[list[Job]]:
    return [[Job(c, seed) for c in plan.cases() for seed in seeds[: 1 if c.is_run_once else None]]]


PAPER = Paper(
    parts=(),
    pictures=figures.NAMES,
    waves=_waves,
    tabulate=lambda results: tabulation.tabulate(Results(results)),
    draw=lambda results, folder: figures.draw(Results(results), folder),
)
