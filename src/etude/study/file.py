"""A study as a TOML file. Its keys are `compare`'s arguments."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from etude.core.checks import step_count
from etude.core.errors import FileError, SettingError, suggest
from etude.core.text import read_text
from etude.methods import table

_KINDS: dict[tuple[type, ...], tuple[str, tuple[str, ...]]] = {
    (str,): ("text in quotes", ("env", "task", "cluster", "out")),
    (dict,): ("a table, such as {name = 1}", ("env_kwargs", "task_kwargs")),
    (str, list): ("a name or a list of names", ("observe", "features", "coverage")),
    (str, list, dict): ("a name, a list or a table", ("methods", "targets")),
    (bool,): ("true or false", ("primitives",)),
    (int, list): ("a whole number or a list of them", ("seeds",)),
    (int, float, str): ('a number, such as 200000 or "200k"', ("steps", "task_steps")),
    (int,): ("a whole number", ("skills", "horizon", "hold")),
    (list,): ("[low, high]", ("action_bounds",)),
}
KEYS = [key for _, keys in _KINDS.values() for key in keys]


def is_study(env: object) -> bool:
    return isinstance(env, os.PathLike) or (isinstance(env, str) and env.lower().endswith(".toml"))


def read(path: Path) -> dict[str, Any]:
    """Paths in the file are taken from its own folder."""
    text = read_text(path, "study file")
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is not valid TOML: {error}.") from error
    for key in values:
        try:
            if key not in KEYS:
                raise SettingError(f"There is no key {key!r}. {suggest(key, KEYS)}")
            values[key] = _converted(key, values[key], path.parent)
        except SettingError as error:
            quoted = re.search(r"has no setting '(.+?)'", str(error))
            raise SettingError(
                f"{path}{_line(text, quoted[1] if quoted else key)}: {error}"
            ) from None
    for key in {"env", "methods"} - values.keys():
        raise SettingError(f"{path} has no `{key}`. Put it above the first [table].")
    return values


def _converted(key: str, value: Any, folder: Path) -> Any:
    for kinds, (wanted, keys) in _KINDS.items():
        if key in keys and not isinstance(value, kinds):
            raise SettingError(f"`{key}` must be {wanted}, not {value!r:.60}.")
    if key in ("steps", "task_steps") and isinstance(value, str):
        return step_count(key, value)
    if key == "env" and is_study(value):
        raise SettingError("`env` must be an environment, not another study.")
    if key == "out":
        return folder / Path(value).expanduser()
    if key == "methods" and isinstance(value, dict):
        return {label: _method(label, given, folder) for label, given in value.items()}
    if key == "methods" and isinstance(value, list):
        return [_located(name, folder) for name in value]
    if key in ("env", "task", "methods"):
        return _located(value, folder)
    return value


def _located(name: Any, folder: Path) -> Any:
    is_file = isinstance(name, str) and ".py:" in name
    return str(folder / Path(name).expanduser()) if is_file else name


def _method(label: str, given: Any, folder: Path) -> Any:
    """A name, or a table of settings whose `method` is the label unless it says otherwise."""
    if not isinstance(given, dict):
        return _located(given, folder)
    return table.build(_located(str(given.pop("method", label)), folder), given)


def _line(text: str, key: str) -> str:
    found = re.search(rf"""(^|[{{,.])[ \t\["']*{re.escape(key)}["' \t]*[=\].]""", text, re.M)
    return f", line {text.count(chr(10), 0, found.end()) + 1}" if found else ""
