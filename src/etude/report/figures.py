"""What every picture shares."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from etude.core.arrays import write_atomically
from etude.core.errors import SettingError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def checked_picture(path: str | os.PathLike[str]) -> Path:
    if Path(path).suffix.lower() not in (".png", ".pdf", ".svg"):
        raise SettingError(f"A picture's name must end in .png, .pdf or .svg, unlike {path}.")
    return Path(path)


@contextmanager
def figure_file(path: Path, width: float, height: float) -> Iterator[Figure]:
    """A figure, in inches, that is saved as the kind of file that `path`'s suffix says."""
    import matplotlib as mpl  # it takes a second
    from matplotlib.figure import Figure

    with mpl.rc_context({"text.parse_math": False, "text.usetex": False}):  # names stay text
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        content = io.BytesIO()
        figure.savefig(content, format=path.suffix[1:].lower(), dpi=110)
    write_atomically(path, content.getvalue())
