"""One picture of a skill set: its paths, beside untrained ones or beside its effects."""

from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from etude.core.arrays import Array
from etude.measures.episodes import CELL_EPISODES
from etude.measures.evaluation import Evaluation
from etude.measures.portrait import planes_of
from etude.report.figures import figure_file
from etude.skills.rollouts import Rollouts

_MOST_LABELS = 32


def draw(evaluation: Evaluation, path: Path) -> None:
    """Write a file of the kind that its suffix says."""
    with figure_file(path, 11, 5.2) as figure:
        figure.suptitle(f"{evaluation.header.method}: {evaluation.header.prior}")
        if evaluation.header.engine == "tabular":
            left, right = figure.subplots(1, 2)
            _paths(left, evaluation, evaluation.rollouts, evaluation.header.prior.size)
            left.set_title("From one start")
            _effects(right, evaluation)
        else:
            left, right = figure.subplots(1, 2, sharex=True, sharey=True)
            count = max(CELL_EPISODES, evaluation.header.prior.size)
            _paths(left, evaluation, evaluation.rollouts, count)
            _paths(right, evaluation, evaluation.untrained_rollouts, count)
            left.set_title("Trained")
            right.set_title("Untrained")
        if 0 < len(evaluation.per_skill) <= _MOST_LABELS:
            figure.legend(
                *left.get_legend_handles_labels(), loc="outside left center", frameon=False
            )


def _paths(axes: Axes, evaluation: Evaluation, rollouts: Rollouts, count: int) -> None:
    """In the plane where there are two coordinates to show, otherwise against time."""
    columns, labels = planes_of(evaluation)[0], evaluation.layout.labels
    is_tabular = evaluation.header.engine == "tabular"
    colours = _colours(evaluation, rollouts.codes)
    for i, (path, length) in enumerate(zip(rollouts.paths[:count], rollouts.lengths, strict=False)):
        points = path[: length + 1, columns]
        if len(columns) == 1:
            points = np.column_stack([np.arange(length + 1), points])
        if is_tabular:  # paths on a grid would hide each other
            points = points + 0.5 * (i / count - 0.5) * np.array([1, -1])
        label = None
        if i < len(evaluation.per_skill):
            label = f"{i} {evaluation.per_skill[i].target or ''}"
        axes.plot(
            *points.T, color=colours[i], linewidth=1.3, marker="o", markevery=[-1], label=label
        )
    axes.set_xlabel(labels[columns[0]] if len(columns) == 2 else "step")
    axes.set_ylabel(labels[columns[-1]])
    if is_tabular:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    extents = np.ptp(evaluation.rollouts.paths[..., columns], axis=(0, 1))
    if len(columns) == 2 and extents.max() < 2 * extents.min():
        axes.set_aspect("equal")


def _colours(evaluation: Evaluation, codes: Array) -> Array:
    size = evaluation.header.prior.size
    codes = codes[:, -size:]
    if evaluation.header.prior.kind != "discrete":
        angle = np.arctan2(codes[:, 1] if size > 1 else 0, codes[:, 0])
        return mpl.colormaps["hsv"](angle / (2 * np.pi) % 1) * [0.85, 0.85, 0.85, 1]
    skill = codes.argmax(axis=1)
    if size <= 20:
        return mpl.colormaps["tab10" if size <= 10 else "tab20"](skill)
    return mpl.colormaps["turbo"](skill / (size - 1))


def _effects(axes: Axes, evaluation: Evaluation) -> None:
    """A skill × feature table of how often each feature ends changed."""
    features = list(evaluation.per_skill[0].changed)
    shares = np.array([list(scores.changed.values()) for scores in evaluation.per_skill])
    image = axes.imshow(100 * shares, cmap="Blues", vmin=0, vmax=100, aspect="auto")
    axes.figure.colorbar(image, label="% of episodes")
    if len(features) <= _MOST_LABELS:
        axes.set_xticks(range(len(features)), features, rotation=90 * (len(features) > 5))
    axes.yaxis.set_major_locator(MaxNLocator(nbins=_MOST_LABELS // 2, integer=True))
    axes.set_ylabel("skill")
    axes.set_title("What ends changed")
