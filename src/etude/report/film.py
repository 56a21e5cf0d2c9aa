"""Skills as an environment itself draws them. MuJoCo needs no display for it."""

import io
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from etude.core.arrays import Array, write_atomically
from etude.core.errors import EnvError, SettingError
from etude.core.importing import import_extra
from etude.skills.base import Skills
from etude.worlds.source import Env

SUFFIXES = (".mp4", ".gif", ".webp")
_FASTEST = 25  # frames a second

_NO_OPENGL = (
    "Without a display MuJoCo draws through EGL. On Debian or Ubuntu: apt install libegl1 "
    "libgl1-mesa-dri. Or set MUJOCO_GL to a backend that works here."
)


class Film(NamedTuple):
    frames: list[Image.Image]
    seconds: float  # of a frame


def checked_video(path: str | os.PathLike[str]) -> Path:
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise SettingError(f"A video's name must end in {', '.join(SUFFIXES)}, unlike {path}.")
    if suffix == ".mp4":
        import_extra("video", "imageio_ffmpeg")
    return Path(path)


def shoot(
    skills: Skills,
    env: Env,
    codes: Array,
    horizon: int,
    seed: int,
    *,
    pixels: int,
    frames: int,
    is_borrowed: bool,
) -> list[Film]:
    """Each skill from the same start, in real time and in about `frames` frames at most."""
    rate = env.metadata.get("render_fps") or 20
    films = []
    with _drawing(env, None if is_borrowed else pixels):
        for code in codes:
            # A skill that stops is often short, so only a dry run tells how many steps to skip.
            length = sum(1 for _ in _run(skills, env, code, horizon, seed))
            every = max(-(-length // frames), round(rate / _FASTEST), 1)
            ages = _run(skills, env, code, horizon, seed)
            shots = [_frame(env, pixels) for age in ages if age % every == 0 or age == length - 1]
            films.append(Film(shots, every / rate))
    return films


def side_by_side(films: Sequence[Film], labels: Sequence[str]) -> Film:
    """A grid. A skill that has ended holds its last frame."""
    columns, (width, height) = int(np.ceil(np.sqrt(2 * len(films)))), films[0].frames[0].size
    columns, seconds = min(columns, len(films)), min(film.seconds for film in films)
    size = width * columns, height * -(-len(films) // columns)
    frames = []
    for turn in range(round(max(len(film.frames) * film.seconds for film in films) / seconds)):
        frames.append(Image.new("RGB", size, "white"))
        for place, (film, label) in enumerate(zip(films, labels, strict=True)):
            left, top = width * (place % columns), height * (place // columns)
            own = min(int(turn * seconds / film.seconds), len(film.frames) - 1)
            frames[-1].paste(film.frames[own], (left, top))
            pen = ImageDraw.Draw(frames[-1])
            pen.text(
                (left + 6, top + 4),
                label,
                "white",
                stroke_width=2,
                stroke_fill="black",
                font_size=14,
            )
    return Film(frames, seconds)


def encoded(film: Film, kind: str) -> bytes:
    """As a "gif" or a "webp" that loops."""
    content, (first, *others) = io.BytesIO(), film.frames
    first.save(content, kind, append_images=others, duration=round(1000 * film.seconds), loop=0)
    return content.getvalue()


def write(film: Film, path: Path) -> None:
    if (kind := path.suffix.lower()[1:]) != "mp4":
        write_atomically(path, encoded(film, kind))
        return
    ffmpeg, (width, height) = import_extra("video", "imageio_ffmpeg"), film.frames[0].size
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {1 / film.seconds} -i -"
    # Players need even sides, and a pipe needs a fragmented file.
    target = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -movflags empty_moov -f mp4 -"
    command = [ffmpeg.get_ffmpeg_exe(), "-v", "error", *source.split(), *target.split()]
    pixels = b"".join(frame.tobytes() for frame in film.frames)
    write_atomically(path, subprocess.check_output(command, input=pixels))


def _run(skills: Skills, env: Env, code: Array, horizon: int, seed: int) -> Iterator[int]:
    """Yields the age in each state, the first included."""
    obs, info = env.reset(seed=seed)
    run, is_over = skills.start(skills.header.prior.skill(code), obs, info), False
    yield 0
    while not is_over and run.age < horizon and (action := run.act(obs, info)) is not None:
        obs, _, terminated, truncated, info = env.step(action)
        is_over = terminated or truncated
        yield run.age


@contextmanager
def _drawing(env: Env, pixels: int | None) -> Iterator[None]:
    """With `pixels`, a MuJoCo environment is changed for good, to draw quickly."""
    inner: Any = getattr(env, "unwrapped", env)
    if "rgb_array" not in getattr(env, "metadata", {}).get("render_modes", ()):
        raise EnvError("The environment cannot draw itself: it lacks the render mode 'rgb_array'.")
    with ExitStack() as cleanup:
        cleanup.callback(setattr, inner, "render_mode", inner.render_mode)
        inner.render_mode = "rgb_array"
        if (renderer := getattr(inner, "mujoco_renderer", None)) and renderer.viewer is None:
            if pixels:  # on a CPU, size, shadows and reflections are most of a frame's cost
                renderer.width = renderer.height = pixels
                inner.model.vis.quality.shadowsize, inner.model.mat_reflectance[:] = 0, 0
            if sys.platform == "linux" and not {"DISPLAY", "MUJOCO_GL"} & os.environ.keys():
                os.environ["MUJOCO_GL"] = "egl"
                cleanup.callback(os.environ.pop, "MUJOCO_GL")
        yield


def _frame(env: Env, pixels: int) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"):
            drawn: Any = env.render()
    except Exception as error:  # each OpenGL backend and drawing library has its own kinds
        remedy = _NO_OPENGL if hasattr(env.unwrapped, "mujoco_renderer") else ""
        raise EnvError(
            f"The environment failed to draw itself: {error}. {remedy}".strip()
        ) from error
    image = Image.fromarray(np.asarray(drawn, np.uint8)).convert("RGB")
    image.thumbnail((pixels, pixels))
    return image
