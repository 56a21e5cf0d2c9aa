"""Import what may not be there: optional packages, and a user's own files and modules."""

import importlib
import importlib.util
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from etude.core.errors import EnvError, EtudeError, SettingError, suggest


def import_extra(extra: str, module: str) -> ModuleType:
    """A module that needs one of etude's optional dependencies."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise SettingError(
            f"`{extra}` needs the package {error.name}. Install etude with its extra: '.[{extra}]'."
        ) from error


def import_place(place: str, error_type: type[EtudeError] = EnvError) -> ModuleType:
    if place.endswith(".py"):
        return _import_file(Path(place).expanduser().resolve(), error_type)
    _search(Path.cwd())
    try:
        return importlib.import_module(place)
    except ModuleNotFoundError as error:
        if not f"{place}.".startswith(f"{error.name}."):
            raise
        raise error_type(
            f"There is no module {place!r}. For a file, write 'file.py:Name'."
        ) from None


def _import_file(path: Path, error_type: type[EtudeError]) -> ModuleType:
    if not path.is_file():
        raise error_type(f"There is no file {path}.")
    # Named after the content too, so that a notebook sees the file's edits.
    name = f"{path.stem}_{zlib.crc32(bytes(path) + path.read_bytes()):08x}"
    if name not in sys.modules:
        _search(path.parent)
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
        cloudpickle.register_pickle_by_value(sys.modules[name])  # no worker knows this name
    return sys.modules[name]


def _search(folder: Path) -> None:
    """Let a user's code import its neighbours, as it could when run as a script."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def import_path(factory: Callable[..., Any]) -> str | None:
    """None for what lives in the main script: importing that would run it again."""
    module, name = getattr(factory, "__module__", ""), getattr(factory, "__qualname__", "")
    found = getattr(sys.modules.get(module), name, None) is factory
    return (
        f"{lasting_place(sys.modules[module])}:{name}" if found and module != "__main__" else None
    )


def lasting_place(module: ModuleType) -> str:
    """A lone file goes by its path, so that it is found from any working folder."""
    file = getattr(module, "__file__", None) or ""
    return (
        str(Path(file).resolve())
        if file.endswith(".py") and not module.__package__
        else module.__name__
    )


def not_defined(name: str, module: ModuleType, place: str) -> str:
    """An error's message."""
    members = vars(module).items()
    own = [key for key, value in members if getattr(value, "__module__", None) == module.__name__]
    return f"{place} has no {name!r}. {suggest(name, own)}"
