"""Turn the words of a command line into Python values."""

import ast
import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any

from etude.core.errors import SettingError

_WORDS = {"true": True, "false": False, "none": None, "null": None, "inf": float("inf")}
_COUNT = re.compile(r"(\d+(?:\.\d+)?(?:e\d{1,2})?)([km]?)")


def step_count(text: str) -> int:
    """200000, 200,000, 200_000, 200k, 1.5M or 2e5."""
    match = _COUNT.fullmatch(re.sub(r"[,_](?=\d{3})", "", text.strip().lower()))
    number = Decimal(match[1]) * {"": 1, "k": 10**3, "m": 10**6}[match[2]] if match else None
    if number is None or number != int(number):
        raise SettingError(
            f"--steps takes a whole number such as 50000, 200k or 1.5M, not {text!r}."
        )
    return int(number)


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
        except (ValueError, SyntaxError):
            values[name] = text
    return values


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
    name = re.sub(r"[^\w.-]+", "-", f"{env.rpartition(':')[2]}-{method}")
    return next(path for n in count(1) if not (path := Path("runs", f"{name}-{n}")).exists())
