"""The parts of a run's page."""

import io
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from etude.core.arrays import Array
from etude.core.trainer import Row
from etude.measures.portrait import Portrait
from etude.report.charts import Backdrop, Chart, Line, chart
from etude.report.page.render import data_address
from etude.skills.base import Attempt

_CURVE_POINTS = 200
_CURVES = {"return": "Return, while exploring", "reach": "Distance from the start"}
_NOT_CURVES = {"steps", "phase", "attempt", "kept", "episodes", "entropy_without", "entropy_with"}
_NOT_CURVES |= {"similarity", "travel"}


class Map(NamedTuple):
    """What an environment's `etude_map()` returns."""

    variable: str  # two numbers: a row and a column
    image: Array  # (rows, columns, 3), with a pixel for each unit
    first: float  # the variable's value at the middle of the first row, and of the first column


class Effect(NamedTuple):
    text: str
    shade: float  # as a share of its column's largest, or of half the feature's known range


def paths(portrait: Portrait, floor: Map | None, key: int | None = None) -> list[Chart]:
    """With a `key`, every skill is drawn under that one."""
    charts = []
    for plane in portrait.planes:
        names, backdrop = [portrait.columns[column] for column in plane], None
        axes = [0, *(1 + column for column in plane)][-2:]
        if floor and names == [f"{floor.variable}[0]", f"{floor.variable}[1]"]:
            names, axes, backdrop = names[::-1], axes[::-1], _backdrop(floor)
        lines = []
        for place, sketch in enumerate(portrait.sketches):
            for turn, path in enumerate(np.array(path)[:, axes] for path in sketch.paths):
                if len(plane) == 2 and (path == path.round()).all():
                    # On a grid they would hide each other.
                    path = path + 0.5 * ((place + 0.5) / len(portrait.sketches) - 0.5)
                mark = str(sketch.number) * (key is None and not turn)
                lines.append(Line(sketch.number if key is None else key, path, mark))
        x, y = ["step", *names][-2:]
        charts.append(chart("", x, y, lines, is_plane=len(plane) == 2, backdrop=backdrop))
    return charts


def own_planes(portrait: Portrait) -> list[int]:
    """For each skill, the first plane in which it really moves."""
    moves = np.array([np.ptp(sketch.paths[0], axis=0)[1:] for sketch in portrait.sketches])
    moves = np.column_stack([moves[:, plane].sum(axis=1) for plane in portrait.planes])
    is_moving = moves > moves.max(axis=0) / 10
    return is_moving.argmax(axis=1).tolist()


def effects(portrait: Portrait, ranges: Mapping[str, float]) -> list[list[Effect]]:
    """(skills, features)"""
    moved = np.array([list(sketch.effects.values()) for sketch in portrait.sketches])
    halves = [ranges.get(name, 0) / 2 for name in portrait.sketches[0].effects]
    shades = moved / np.where(moved.any(axis=0), np.maximum(moved.max(axis=0), halves), 1)
    return [
        [
            Effect(f"{distance:.2g}" if distance < 10 else f"{distance:,.0f}", round(shade, 2))
            for distance, shade in zip(*row, strict=True)
        ]
        for row in zip(moved.tolist(), shades.tolist(), strict=True)
    ]


def curves(log: Sequence[Row]) -> list[Chart]:
    """Every logged value that has more than one point, the telling ones first."""
    logged = dict.fromkeys([*_CURVES, *(name for row in log for name in row)])
    charts = []
    for name in logged:
        points = np.array([(row["steps"], row[name]) for row in log if name in row], float)
        if len(points) > 1 and name not in _NOT_CURVES:
            parts = np.array_split(points, min(len(points), _CURVE_POINTS))
            line = Line(None, np.array([part.mean(axis=0) for part in parts]))
            charts.append(chart(_CURVES.get(name, name.replace("_", " ")), "steps", "", [line]))
    return charts


def numbered(attempts: Sequence[Attempt], count: int) -> list[int | None]:
    """The skill that each attempt became, in a set of `count`."""
    numbers = iter(range(count - sum(attempt.kept for attempt in attempts), count))
    return [next(numbers) if attempt.kept else None for attempt in attempts]


def _backdrop(floor: Map) -> Backdrop:
    content, (rows, columns) = io.BytesIO(), floor.image.shape[:2]
    Image.fromarray(floor.image).save(content, "png")
    edge = floor.first - 0.5
    return Backdrop(
        data_address(content.getvalue(), "png"), (edge, edge + columns, edge, edge + rows)
    )
