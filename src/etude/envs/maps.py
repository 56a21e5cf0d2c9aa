"""Text maps: the built-in ones, and reading a user's own."""

import os
from pathlib import Path

from etude.core.errors import LimitError, SettingError
from etude.core.text import read_text

WALL, PLAIN, MUD, WATER, TOOL, RESOURCE, GREEN, TREASURE = LETTERS = "#.MWTRG$"
ITEMS = {TOOL: "tool", RESOURCE: "resource", TREASURE: "treasure", GREEN: "green"}
MAX_CELLS = 250_000
MAX_ITEMS = 100

FOUR_ROOMS = """
#############
#.....#.....#
#.....#.....#
#...........#
#.....#.....#
#....T#.....#
##.####T....#
#....T###.###
#.....#T....#
#.....#.....#
#...........#
#.....#.....#
#############
"""
FORAGE_WORLD = """
########
#.....R#
#.....G#
#......#
#G.....#
#.....G#
#R.....#
########
"""
MUD_WORLD = """
############
#..........#
#..........#
#..MMM..WW.#
#.MM$M..WW.#
#.MMM......#
#..........#
#..........#
#..........#
#..........#
#..........#
############
"""


def read(given: str | os.PathLike[str]) -> tuple[str, ...]:
    """The rows of a map that is given as text or as a file."""
    if isinstance(given, str) and ("\n" in given or set(given.strip()) <= set(LETTERS)):
        return _rows(given.removeprefix("\ufeff"), "The map")
    if not isinstance(given, str | os.PathLike):
        raise SettingError(f"`map` must be a map's text or its file's path, not {given!r:.60}.")
    path = Path(given).expanduser()
    return _rows(read_text(path, "map"), str(path))


def _rows(text: str, name: str) -> tuple[str, ...]:
    """Blank lines, and spaces around a row, are left out."""
    rows: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        if not (row := line.strip()):
            continue
        if rest := row.lstrip(LETTERS):
            raise SettingError(
                f"{name}, line {number}, column {len(line.rstrip()) - len(rest) + 1}: "
                f"{rest[0]!r} is not a map's letter. Use {' '.join(LETTERS)}."
            )
        if rows and len(row) != len(rows[0]):
            raise SettingError(
                f"{name}, line {number}: the row has {len(row)} cells, but the first has "
                f"{len(rows[0])}. Make all rows equally long."
            )
        rows.append(row)
    cells = "".join(rows)
    if PLAIN not in cells:
        raise SettingError(f"{name} has no plain cell ({PLAIN}) to start on.")
    sizes = ("cells", len(cells), MAX_CELLS), ("items", sum(map(cells.count, ITEMS)), MAX_ITEMS)
    for what, count, most in sizes:
        if count > most:
            raise LimitError(f"{name} has {count:,} {what}; the limit is {most:,}.")
    return tuple(rows)
