"""Checks of plain arguments."""

import operator
from typing import Any

from etude.core.errors import LimitError, SettingError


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


def optional_whole(name: str, value: Any, least: int, most: int = 2**53) -> int | None:
    return None if value is None else whole(name, value, least, most)
