"""Checks of plain arguments."""

import operator
import re
from decimal import Decimal
from numbers import Real
from typing import Any

from etude.core.errors import LimitError, SettingError

_COUNT = re.compile(r"(\d+(?:\.\d+)?(?:e\d{1,2})?)([km]?)")


def whole(name: str, value: Any, least: int, most: int = 2**53) -> int:
    """A whole number, which may be written as a float such as 1e6."""
    try:
        is_whole_float = isinstance(value, float) and value.is_integer()
        number = int(value) if is_whole_float else operator.index(value)
    except TypeError:
        raise SettingError(f"`{name}` must be a whole number, not {value!r}.") from None
    if number < least:
        raise SettingError(f"`{name}` must be at least {least}, not {number}.")
    if number > most:
        raise LimitError(f"`{name}` is {number:,}; the limit is {most:,}.")
    return number


def share(name: str, value: Any) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) <= 1):
        raise SettingError(f"`{name}` must be a number from 0 to 1, not {value!r}.")
    return float(value)


def step_count(name: str, text: str) -> int:
    """200000, 200,000, 200_000, 200k, 1.5M or 2e5."""
    match = _COUNT.fullmatch(re.sub(r"[,_](?=\d{3})", "", text.strip().lower()))
    number = Decimal(match[1]) * {"": 1, "k": 10**3, "m": 10**6}[match[2]] if match else None
    if number is None or number != int(number):
        raise SettingError(
            f"{name} takes a whole number such as 50000, 200k or 1.5M, not {text!r}."
        )
    return int(number)


def optional_whole(name: str, value: Any, least: int, most: int = 2**53) -> int | None:
    return None if value is None else whole(name, value, least, most)
