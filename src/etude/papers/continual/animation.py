"""The cheetah going through the tunnel and over the hurdles, as a GIF."""

import io
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from etude.core.arrays import write_atomically
from etude.papers.continual import plan, scenery
from etude.papers.paper import Result

_FRAMES, _MILLISECONDS = 200, 50  # a frame is a step, in real time


def animate(record: Result, path: Path) -> None:
    figure = Figure(figsize=(6.4, 1.9), dpi=90)
    canvas, axes = FigureCanvasAgg(figure), figure.add_axes((0.02, 0.14, 0.96, 0.84))
    palette, frames = scenery.colours(record["count"]), []
    for pose, skill in zip(record["poses"][:_FRAMES], record["pose_skills"], strict=False):
        axes.clear()
        scenery.course(axes, plan.MIXED, pose[0] - 3, pose[0] + 4)
        scenery.cheetah(axes, pose, palette[skill], 5)
        axes.text(0.01, 0.88, f"skill {skill}", transform=axes.transAxes)
        canvas.draw()
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").quantize(16))
    content = io.BytesIO()
    frames[0].save(content, "GIF", append_images=frames[1:], duration=_MILLISECONDS, loop=0)
    write_atomically(path, content.getvalue())
