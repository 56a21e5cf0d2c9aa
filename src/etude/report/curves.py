"""Learning curves."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from etude.core.trainer import Row
from etude.measures.statistics import Band
from etude.report.figures import figure_file

if TYPE_CHECKING:  # Matplotlib takes a second to import
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", ":", "-.")


class Panel(NamedTuple):
    title: str
    x: str
    y: str
    bands: Mapping[str, Band]


def draw_learning(task: str, log: Sequence[Row], path: Path) -> None:
    rows = [row for row in log if "return" in row]
    with figure_file(path, 7, 4.2) as figure:
        axes = figure.subplots()
        steps, returns = [row["steps"] for row in rows], [row["return"] for row in rows]
        axes.plot(steps, returns, color=COLOURS[0], marker=".")
        _label(axes, Panel(task, "primitive steps", "return, while exploring", {}))


def draw_panels(panels: Sequence[Panel], path: Path) -> None:
    """Side by side. A name has the same line in every panel."""
    styles = styles_of(name for panel in panels for name in panel.bands)
    with figure_file(path, 2 + 4.5 * len(panels), 4) as figure:
        lines: dict[str, Line2D] = {}
        for place, panel in enumerate(panels, 1):
            lines |= plot(figure.add_subplot(1, len(panels), place), panel, styles)
        legend(figure, lines)


def legend(figure: Figure, lines: Mapping[str, Line2D]) -> None:
    figure.legend(list(lines.values()), list(lines), loc="outside right center", frameon=False)


def styles_of(names: Iterable[str]) -> dict[str, tuple[str, str]]:
    """A colour and a dash for each."""
    lines = cycle((colour, dash) for dash in _DASHES for colour in COLOURS)
    return dict(zip(dict.fromkeys(names), lines, strict=False))


def plot(axes: Axes, panel: Panel, styles: Mapping[str, tuple[str, str]]) -> dict[str, Line2D]:
    lines = {}
    for name, band in panel.bands.items():
        colour, dash = styles[name]
        marker = "o" if len(band.x) < 12 else ""
        (lines[name],) = axes.plot(band.x, band.mean, dash, color=colour, marker=marker)
        axes.fill_between(band.x, band.low, band.high, color=colour, alpha=0.2, lw=0)
    _label(axes, panel)
    return lines


def _label(axes: Axes, panel: Panel) -> None:
    from matplotlib.ticker import EngFormatter

    axes.set(title=panel.title, xlabel=panel.x, ylabel=panel.y)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
