"""Draw mazes, courses, cheetahs and paths on Matplotlib's axes."""

from functools import cache
from typing import Any

import gymnasium
import matplotlib as mpl
import mujoco
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from etude.core.arrays import Array
from etude.envs import ball
from etude.envs.cheetah import model_of
from etude.envs.courses import COURSES, WALL
from etude.papers.continual.plan import Place
from etude.papers.continual.recording import EVERY
from etude.papers.paper import Result

_STONE = "0.55"


def colours(count: int) -> Array:
    """As in the paper: from red to purple, in the order saved."""
    return mpl.colormaps["rainbow_r"](np.linspace(0, 1, max(count, 2))) * [0.9, 0.9, 0.9, 1]


def maze(axes: Axes, place: Place) -> None:
    env: Any = gymnasium.make(place.env, **dict(place.kwargs)).unwrapped
    low, high = -0.5 - ball.OFFSET, len(env.walls) - 0.5 - ball.OFFSET
    axes.imshow(env.colours(), extent=(low, high, high, low))
    axes.plot(2.8, 2.8, "o", color="black", ms=4, zorder=3)
    axes.plot(*env.goal[::-1], "*", color="black", ms=9, zorder=3)
    axes.set(xticks=[], yticks=[])


def course(axes: Axes, place: Place, left: float, right: float) -> None:
    """From the side."""
    for near, far, bottom, top in WALL, *COURSES[place.name]:
        if far > left and near < right:
            axes.fill_between([near, far], bottom, top, color=_STONE, lw=0.5)
    axes.axhline(0, color="black", lw=1)
    axes.set(xlim=(left, right), ylim=(-0.1, 1.7), yticks=[], aspect="equal")
    axes.spines[["left", "top", "right"]].set_visible(False)


def obstacles(axes: Axes, place: Place, farthest: float) -> None:
    """Behind a plot of x over time: tunnels as bands, and hurdles as lines."""
    for near, far, *_ in COURSES[place.name]:
        if near < farthest:
            axes.axhspan(near, min(far, farthest), color="0.88", lw=0.6, zorder=0)
    axes.set_ylim(-0.02 * farthest, farthest)


def cheetah(axes: Axes, pose: ArrayLike, colour: Any, width: float = 2.5) -> None:
    """`pose` is MuJoCo's qpos."""
    model, data = _body()
    data.qpos = pose
    mujoco.mj_kinematics(model, data)
    limbs = model.geom_bodyid > 0
    centres, halves = (
        data.geom_xpos[limbs],
        data.geom_xmat[limbs, 2::3] * model.geom_size[limbs, 1:2],
    )
    lines = np.stack([centres - halves, centres + halves], axis=1)[..., ::2]
    axes.add_collection(LineCollection(list(lines), color=colour, lw=width, capstyle="round"))


@cache
def _body() -> tuple[Any, Any]:
    model = model_of("flat")
    return model, mujoco.MjData(model)


def composed(axes: Axes, record: Result, palette: Array | None = None) -> None:
    """Each stretch has the colour of its skill."""
    palette = colours(record["count"]) if palette is None else palette
    for path, skills in zip(record["paths"], record["skills"], strict=True):
        points = _points(path, is_maze=True)
        lines = list(np.stack([points[:-1], points[1:]], axis=1))
        axes.add_collection(LineCollection(lines, colors=palette[skills[:-1]], lw=1.4))
    axes.autoscale_view()


def alone(axes: Axes, paths: Any, palette: Array | None = None) -> None:
    """`paths` is (starts, skills, points, coverage)."""
    palette = colours(len(paths[0])) if palette is None else palette
    for start in paths:
        for path, colour in zip(start, palette, strict=False):
            axes.plot(*_points(path, is_maze=False).T, color=colour, lw=1.2)


def _points(path: Any, *, is_maze: bool) -> Array:
    """A line over time, or a plane. A maze's rows run down the page."""
    points = np.array(path)
    if points.shape[1] == 1:
        return np.column_stack([EVERY * np.arange(len(points)), points])
    return points[:, ::-1] if is_maze else points
