"""The paper's Figures 1 and 2, and what a limit on a skill's length does."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from etude.envs.grid import colours
from etude.measures.statistics import Band, interval
from etude.papers.focused import plan
from etude.papers.focused.jobs import BIN, Results, curves, each, truth_of
from etude.report.curves import COLOURS, Panel, draw_panels, legend, plot, styles_of
from etude.report.figures import figure_file

NAMES = ("figure-1.png", "figure-2.png", "limits.png")

_SHOWN = 8  # skills of each kind
_SHORT_LIMIT = 20


def draw(results: Results, folder: Path) -> None:
    _skills_and_coverage(results, folder / NAMES[0])
    panels = [
        _learning(results, plan.FOUR_ROOMS, "steps", "steps an episode"),
        _learning(results, plan.FORAGE, "steps", "steps an episode"),
        _learning(results, plan.FORAGE, "broken", "green cells broken an episode"),
    ]
    draw_panels(panels, folder / NAMES[1])
    panels = [_by_limit(results, "auc", "AUC"), _by_limit(results, "clean", "clean fetches")]
    draw_panels(panels, folder / NAMES[2])


def _skills_and_coverage(results: Results, path: Path) -> None:
    lengths, published = np.arange(1, 6), np.array(plan.PUBLISHED_CURVE)
    sets = results.coverage_sets() | {"VIC": results.of(plan.FOUR_ROOMS, plan.PLAIN)}
    if focused := sets.get("focused VIC"):
        cut = [result[f"limit {_SHORT_LIMIT}"] for result in focused]
        sets[f"focused VIC, cut at {_SHORT_LIMIT} steps"] = cut
    order = ["focused VIC", "VIC"]
    bands = {
        label: Band(lengths, *interval(each(sets[label], "coverage")))
        for label in dict.fromkeys([*order, *sets])
        if sets.get(label)
    } | {"focused VIC, published": Band(lengths, published, published, published)}
    with figure_file(path, 15.5, 4.2) as figure:
        left, middle, right = figure.subplots(1, 3, width_ratios=(1, 1, 1.2))
        _paths(left, results, plan.FOUR_ROOMS)
        _paths(middle, results, plan.FORAGE)
        panel = Panel("FourRooms", "skills in a chain", "share of states reached", bands)
        legend(figure, plot(right, panel, styles_of(bands)))
        right.set_xticks(lengths)


def _paths(axes: Axes, results: Results, world: str) -> None:
    """Of the first seed's default skills. Every fetch is among the focused ones."""
    axes.imshow(colours(truth_of(world).rules.rows))
    axes.set(title=world, xticks=[], yticks=[])
    for method, colour, width in (plan.PLAIN, COLOURS[1], 0.8), (plan.FOCUSED, COLOURS[0], 1.6):
        for result in results.of(world, method)[:1]:
            moving = [path for path in result["paths"] if len(path) > 1]
            shown = moving[-_SHOWN:] if method == plan.FOCUSED else moving[::4]
            for place, cells in enumerate(shown):
                shift = 0.6 * (place / len(shown) - 0.45)  # paths would hide each other
                rows, columns = (np.array(cells) + shift).T
                axes.plot(columns, rows, color=colour, lw=width, marker="o", markevery=[-1], ms=5)
            row, column = result["paths"][0][0]
            axes.fill_between([column - 0.5, column + 0.5], row - 0.5, row + 0.5, color="0.8")


def _learning(results: Results, world: str, name: str, label: str) -> Panel:
    episodes = np.arange(BIN, plan.EPISODES + 1, BIN)
    agents = results.agents(world)
    bands = {who: Band(episodes, *interval(curves(runs, name))) for who, runs in agents.items()}
    return Panel(world, "episodes", label, bands)


def _by_limit(results: Results, name: str, label: str) -> Panel:
    bands = {
        who: Band(
            np.array(plan.LIMITS),
            *interval(each(found, lambda r: [r[f"limit {limit}"][name] for limit in plan.LIMITS])),
        )
        for who, found in results.coverage_sets().items()
    }
    return Panel("FourRooms", "steps that a skill may take", label, bands)
