"""The extensions as `reproduce` takes them."""

from etude.papers.extensions.bodies import PUSHER, WALKING
from etude.papers.extensions.mapping import MAPPING
from etude.papers.extensions.pruning import PRUNING
from etude.papers.extensions.tabletop import COMPARISON, GROWTH
from etude.papers.paper import Paper

_EXPERIMENTS = {each.name: each for each in (COMPARISON, PUSHER, WALKING, GROWTH, PRUNING, MAPPING)}

PAPER = Paper(
    parts=tuple(_EXPERIMENTS),
    pictures=(),
    waves=lambda seeds, parts: [[job for part in parts for job in _EXPERIMENTS[part].jobs(seeds)]],
    tabulate=lambda results: {
        each.title: table for each in _EXPERIMENTS.values() if (table := each.table(results)).lines
    },
    draw=lambda results, folder: None,
)
