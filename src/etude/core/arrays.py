"""Array types, and the safetensors files that hold arrays under a JSON header."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from etude.core.errors import FileError

type Array = NDArray[Any]
type Arrays = dict[str, Array]


def prefixed(prefix: str, arrays: Mapping[str, Array]) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def section(prefix: str, arrays: Mapping[str, Array]) -> Arrays:
    """The inverse of `prefixed`."""
    start = f"{prefix}/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failed write into an error that names the path."""
    try:
        yield
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}.") from error


def new_file(path: str | os.PathLike[str]) -> Path:
    """A user's path to write to, with its folder made."""
    file = Path(path).expanduser()
    with writing(file):
        file.parent.mkdir(parents=True, exist_ok=True)
    return file


def partial_path(path: Path) -> Path:
    """Where `path`'s new content is written before it takes the name."""
    return path.parent / f".{path.name}.partial"


def write_atomically(path: Path, content: bytes) -> None:
    """Leave `path` with either its old content or all of the new, whatever happens."""
    partial = partial_path(path)
    with writing(path):
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            with suppress(OSError):
                partial.unlink()


def write_arrays(path: Path, arrays: Mapping[str, Array], header: str) -> None:
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    write_atomically(path, safetensors.numpy.save(contiguous, metadata={"etude": header}))


def read_arrays(path: Path, kind: str) -> tuple[Arrays, str]:
    """The arrays and the header of a file. `kind` names what was expected, for errors."""
    if not path.is_file():
        raise FileError(f"There is no {kind} at {path}.")
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            header = (file.metadata() or {}).get("etude")
            if header is None:
                raise FileError(f"{path} is a safetensors file, but not an etude {kind}.")
            return {name: file.get_tensor(name) for name in file.keys()}, header  # noqa: SIM118
    except (safetensors.SafetensorError, OSError, TypeError) as error:
        raise FileError(f"{path} is cut short, or not an etude {kind}: {error}.") from error
