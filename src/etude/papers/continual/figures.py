"""The paper's Figures 2 to 11, from each set's first seed. Those that lack results are left out."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from etude.measures.statistics import Band, interval
from etude.papers.continual import plan, scenery
from etude.papers.continual.animation import animate
from etude.papers.continual.results import Results
from etude.papers.paper import Result
from etude.report.curves import Panel, legend, plot, styles_of
from etude.report.figures import figure_file

ANIMATION = "composition.gif"

_METHODS = (*plan.BASELINES[::-1], plan.OURS)
_TASKS = (plan.MEDIUM, *plan.SEQUENCES)
_STANDING = np.zeros(9)


class _Missing(Exception):
    """A figure's results are not there."""


def draw(results: Results, folder: Path) -> None:
    for name, (width, height, fill) in _FIGURES.items():
        with suppress(_Missing), figure_file(folder / name, width, height) as figure:
            fill(figure, results)
    for result in results.compositions("cheetah", plan.OURS, plan.MIXED)[:1]:
        animate(result["composed"], folder / ANIMATION)


def _first(found: list[Result]) -> Result:
    if not found:
        raise _Missing
    return found[0]


def _worlds(figure: Figure, results: Results) -> None:
    top, bottom = np.array(figure.subfigures(2, height_ratios=(2, 1)))
    for axes, place in zip(top.subplots(1, 4), plan.MAZES, strict=True):
        scenery.maze(axes, place)
        axes.set_title(place.name)
    for axes, place in zip(bottom.subplots(1, 3), plan.COURSES, strict=True):
        scenery.course(axes, place, -1.5, 9)
        scenery.cheetah(axes, _STANDING, "black", 1.5)
        axes.set_title(place.name)


def _cheetah_skills(figure: Figure, results: Results) -> None:
    found = [_first(results.compositions("cheetah", label, plan.MIXED)) for label in _METHODS]
    farthest = max(max(result["composed"]["farthest"]) for result in found)
    columns = figure.subplots(2, len(found), sharex=True, sharey=True).T
    for (top, bottom), label, result in zip(columns, _METHODS, found, strict=True):
        scenery.alone(top, result["alone"])
        scenery.composed(bottom, result["composed"])
        for axes in top, bottom:
            scenery.obstacles(axes, plan.MIXED, max(farthest, 20))
        top.set_title(label)
        bottom.set_xlabel("step")
    columns[0, 0].set_ylabel("x, each skill alone")
    columns[0, 1].set_ylabel("x, composed")


def _maze_paths(figure: Figure, results: Results) -> None:
    labels = (plan.UNTRAINED, *_METHODS)
    rows = figure.subplots(len(plan.MAZES), len(labels))
    for row, place in zip(rows, plan.MAZES, strict=True):
        for axes, label in zip(row, labels, strict=True):
            scenery.maze(axes, place)
            scenery.composed(axes, _first(results.compositions("maze", label, place))["composed"])
            axes.set_title(label if place == plan.MAZES[0] else "")
        row[0].set_ylabel(place.name)


def _gated(results: Results, part: str) -> tuple[np.ndarray, np.ndarray]:
    """Which attempts were kept, and a colour for each attempt."""
    attempts = _first(results.discovered(part, plan.OURS))["attempts"]
    return np.array([attempt["kept"] for attempt in attempts]), scenery.colours(len(attempts))


def _cheetah_gate(figure: Figure, results: Results) -> None:
    (is_kept, palette), place = _gated(results, "gate"), plan.COURSES[1]
    rows = figure.subplots(2, 2, sharex=True, sharey=True)
    for (left, right), which, own in zip(
        rows, ("kept", "all"), (palette[is_kept], palette), strict=True
    ):
        result = _first(results.used("gate", plan.OURS, "compose", place, which))
        scenery.alone(left, result["alone"], own)
        scenery.composed(right, result["composed"], own)
        left.set(title=f"{which} ({len(own)}), each alone", ylabel="x in the tunnel")
        right.set_title(f"{which}, composed")
    for axes in rows[1]:
        axes.set_xlabel("step")


def _ant_gate(figure: Figure, results: Results) -> None:
    is_kept, palette = _gated(results, "ant")
    both = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, which, own in zip(both, ("all", "kept"), (palette, palette[is_kept]), strict=True):
        result = _first(results.used("ant", plan.OURS, "cover", plan.ANT, which))
        scenery.alone(axes, result["alone"], own)
        axes.set(title=f"{which} ({len(own)})", xlabel="x", ylabel="y", aspect="equal")


def _tasks(figure: Figure, results: Results) -> None:
    left, right = np.array(figure.subfigures(1, 2, width_ratios=(1, 4)))
    scenery.maze(axes := left.subplots(), plan.MEDIUM)
    axes.set_title(plan.MEDIUM.name)
    for axes, place in zip(right.subplots(2), plan.SEQUENCES, strict=True):
        scenery.course(axes, place, -1.5, 38)
        scenery.cheetah(axes, _STANDING, "black", 1)
        axes.set_title(place.name)


def _poses(figure: Figure, results: Results) -> None:
    """The median episode, every 1.6 m and where it ends."""
    for axes, label in zip(figure.subplots(len(_METHODS), sharex=True), _METHODS, strict=True):
        record = _first(results.compositions("cheetah", label, plan.MIXED))["composed"]
        poses, palette = np.array(record["poses"]), scenery.colours(record["count"])
        scenery.course(axes, plan.MIXED, 0, 26)
        steps = np.maximum.accumulate(poses[:, 0]).searchsorted(np.arange(1, 26, 1.6))
        for step in np.unique(steps.clip(max=len(poses) - 1)):
            scenery.cheetah(axes, poses[step], palette[record["pose_skills"][step]], 1.8)
        axes.set_ylabel(label)


def _attempts(figure: Figure, results: Results) -> None:
    """Each attempt alone, in the phase that it was tried in."""
    attempts, (_, palette) = (
        _first(results.discovered("gate", plan.OURS))["attempts"],
        _gated(results, "gate"),
    )
    grid = figure.subplots(2, len(attempts) // 2, sharex=True, sharey=True)
    for z, (axes, attempt) in enumerate(zip(grid.flat, attempts, strict=True)):
        place = plan.COURSES[attempt["phase"]]
        paths = np.array(_first(results.used("gate", plan.OURS, "compose", place, "all"))["alone"])
        scenery.alone(axes, paths[:, [z]], palette[[z]])
        title = f"{z}: kept" if attempt["kept"] else f"{z}: dropped"
        if attempt["similarity"] is not None:
            gain = attempt["entropy_with"] - attempt["entropy_without"]
            title += f"\nentropy {gain:+.2f}, similarity {attempt['similarity']:.2f}"
        axes.set_title(title, fontsize=10, color="firebrick" if attempt["kept"] else "black")
        axes.set(ylabel=f"x, {place.name}", xlabel="step")
        axes.label_outer()


def _learning(figure: Figure, results: Results) -> None:
    labels = (plan.OURS, *plan.BASELINES, plan.PRIMITIVES)
    lines: dict[str, Line2D] = {}
    styles = styles_of(labels)
    for axes, task in zip(figure.subplots(1, len(_TASKS)), _TASKS, strict=True):
        bands = {}
        for label in labels:
            if found := results.solutions(label, task):
                curves = np.array([result["curve"] for result in found])
                bands[label] = Band(curves[0, :, 0], *interval(curves[..., 1]))
        panel = Panel(task.name, "primitive steps", "return, while exploring", bands)
        lines |= plot(axes, panel, styles)
    if not lines:
        raise _Missing
    legend(figure, lines)


def _task_paths(figure: Figure, results: Results) -> None:
    rows = figure.subplots(2, len(_METHODS), sharex=True, sharey="row")
    for row, task in zip(rows, plan.SEQUENCES[::-1], strict=True):
        records = [_first(results.solutions(label, task))["composed"] for label in _METHODS]
        for axes, label, record in zip(row, _METHODS, records, strict=True):
            scenery.composed(axes, record)
            scenery.obstacles(axes, task, max(max(each["farthest"]) for each in records))
            axes.set(title=label, xlabel="step", ylabel=f"x, {task.name}")
            axes.label_outer()


_FIGURES: dict[str, tuple[float, float, Callable[[Figure, Results], None]]] = {
    "figure-2.png": (10, 3.9, _worlds),
    "figure-3.png": (11, 5.5, _cheetah_skills),
    "figure-4.png": (10, 8, _maze_paths),
    "figure-5.png": (8, 5.5, _cheetah_gate),
    "figure-6.png": (8, 4.2, _ant_gate),
    "figure-7.png": (11, 2.4, _tasks),
    "figure-8.png": (11, 3.6, _poses),
    "figure-9.png": (13, 5, _attempts),
    "figure-10.png": (13, 3.6, _learning),
    "figure-11.png": (11, 6, _task_paths),
}
NAMES = (*_FIGURES, ANIMATION)
