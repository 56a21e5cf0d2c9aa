"""Line charts for a page, laid out as the numbers of an SVG picture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import EngFormatter, MaxNLocator

from etude.core.arrays import Array
from etude.report.curves import COLOURS

WIDTH = 340
_LEFT, _TOP, _RIGHT, _BOTTOM = 50, 12, 16, 38
_DASHES = ("none", "7 3", "2 3", "9 3 2 3")


class Line(NamedTuple):
    key: int | None  # lines with one key look alike, and are highlighted together
    points: Array  # (n, 2)
    mark: str = ""  # written at its end
    band: Array | None = None  # (m, 2): the outline of an interval around it


class Backdrop(NamedTuple):
    image: str  # a data address
    extent: tuple[float, float, float, float]  # left, right, top, bottom: y runs down the page


class Drawn(NamedTuple):
    key: int | None
    path: str
    end: list[float]
    mark: str
    band: str


class Chart(NamedTuple):
    title: str
    x: str
    y: str
    box: tuple[int, int, int, int]  # left, top, right, bottom
    size: tuple[int, int]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: list[Drawn]
    image: str


def style(key: int | None) -> tuple[str, str]:
    """A colour and a dash. Marks tell lines apart too, so that nothing rests on colour alone."""
    turn, colour = divmod(key or 0, len(COLOURS))
    return COLOURS[colour], _DASHES[turn % len(_DASHES)]


def chart(
    title: str,
    x: str,
    y: str,
    lines: Sequence[Line],
    *,
    is_plane: bool = False,
    backdrop: Backdrop | None = None,
) -> Chart:
    points = np.concatenate(
        [p for line in lines for p in (line.points, line.band) if p is not None]
    )
    low, high = points.min(axis=0), points.max(axis=0)
    middle, half = (low + high) / 2, np.where(high > low, 0.55 * (high - low), 1)
    if is_plane and half.max() < 4 * half.min():
        half[:] = half.max()
    first, last = middle - half, middle + half  # at the box's left and bottom; right and top
    width = WIDTH - _LEFT - _RIGHT
    height = width if is_plane else 150
    if backdrop:
        left, right, top, bottom = backdrop.extent
        first, last = np.array([left, bottom]), np.array([right, top])
        height = round(width * np.clip((bottom - top) / (right - left), 0.3, 1.5))

    def placed(values: Array) -> Array:
        return (
            (values - first) / (last - first) * [width, -height] + [_LEFT, _TOP + height]
        ).round(1)

    def ticks(axis: int) -> list[tuple[float, str]]:
        least, most = sorted((first[axis], last[axis]))
        values = np.array(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(least, most))
        values = values[(least <= values) & (values <= most)]
        places = placed(values[:, None])[:, axis].tolist()
        return list(zip(places, map(_short, values), strict=True))

    def path(values: Array | None) -> str:
        return "" if values is None else "M" + " ".join(f"{a:g},{b:g}" for a, b in placed(values))

    drawn = [
        Drawn(key, path(own), placed(own[-1]).tolist(), mark, path(band))
        for key, own, mark, band in lines
    ]
    box, size = (_LEFT, _TOP, _LEFT + width, _TOP + height), (WIDTH, _TOP + height + _BOTTOM)
    return Chart(
        title, x, y, box, size, ticks(0), ticks(1), drawn, backdrop.image if backdrop else ""
    )


def _short(value: float) -> str:
    return EngFormatter(sep="")(value) if abs(value) >= 1e4 else f"{value:z.4g}"
