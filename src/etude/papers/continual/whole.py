"""The continual paper as `reproduce` takes it."""

from etude.papers.continual import figures, jobs, plan, tabulation
from etude.papers.continual.results import Results
from etude.papers.paper import Paper

PAPER = Paper(
    parts=(*plan.PARTS, "quick"),
    pictures=figures.NAMES,
    waves=jobs.waves,
    tabulate=lambda results: tabulation.tabulate(Results(results)),
    draw=lambda results, folder: figures.draw(Results(results), folder),
)
