"""The extensions as `reproduce` takes them."""

from etude.papers.extensions import pruning
from etude.papers.paper import Paper

PAPER = Paper(
    parts=(),
    pictures=(),
    waves=lambda seeds, parts: [[pruning.Job(seed) for seed in seeds]],
    tabulate=lambda results: {"Pruning": pruning.table(results)},
    draw=lambda results, folder: None,
)
