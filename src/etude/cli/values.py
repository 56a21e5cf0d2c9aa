"""Turn the words of a command line into Python values."""

import ast
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from etude.core.checks import step_count
from etude.core.errors import SettingError

_WORDS = {"true": True, "false": False, "none": None, "null": None, "inf": float("inf")}


def steps(flag: str, text: str | None) -> int | None:
    return None if text is None else step_count(flag, text)


def assignments(flag: str, words: Sequence[str]) -> dict[str, Any]:
    """name=value words. A value is a Python literal, true, false or none, and otherwise text."""
    values = {}
    for word in words:
        name, equals, text = word.partition("=")
        if not (name and equals):
            raise SettingError(f"{flag} takes name=value words, not {word!r}.")
        try:
            values[name] = (
                _WORDS[text.lower()] if text.lower() in _WORDS else ast.literal_eval(text)
            )
        except ValueError, SyntaxError:
            values[name] = text
    return values


def phases(groups: Sequence[Sequence[str]], shared: dict[str, Any]) -> list[dict[str, Any]]:
    """Each phase's arguments, from the words of each --phase."""
    own = [assignments("--phase", words) for words in groups]
    for values, words in zip(own, groups, strict=True):
        if len(values) < len(words):
            raise SettingError(
                f"--phase {' '.join(words)} repeats a name. Give each its own --phase."
            )
    return [shared | values for values in own or [{}]]


def nested(values: dict[str, Any]) -> dict[str, Any]:
    """{"a.b": 1} -> {"a": {"b": 1}}"""
    tree: dict[str, Any] = {}
    for name, value in values.items():
        group, dot, inner = name.partition(".")
        if dot and isinstance(tree.setdefault(group, {}), dict):
            tree[group][inner] = value
        else:
            tree[name] = value
    return tree


def targets(words: Sequence[str]) -> list[str] | dict[str, Any] | None:
    if any("=" in word for word in words):
        return assignments("--targets, once one has a count,", words)
    return list(words) or None


def new_folder(env: str, method: str) -> Path:
    """runs/ENV-METHOD-N, for the first N that is free."""
    return next(path for n in count(1) if not (path := _under_runs(env, f"{method}-{n}")).exists())


def study_folder(env: str) -> Path:
    """Always the same, so that the same command goes on with the study."""
    return _under_runs(Path(env).name.removesuffix(".toml"), "study")


def _under_runs(env: str, ending: str) -> Path:
    return Path("runs", re.sub(r"[^\w.-]+", "-", f"{env.rpartition(':')[2]}-{ending}"))
