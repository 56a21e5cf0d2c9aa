"""One table of text for the terminal, Markdown, LaTeX and spreadsheets. Text stays text."""

import csv as csv_format
import io
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
_LATEX |= {character: f"\\{character}" for character in "&%$#_{}"} | {"\n": " "}


class Table(NamedTuple):
    """The first column is set to the left, and the others to the right."""

    headings: Sequence[str]
    lines: Sequence[Sequence[str]]
    notes: Sequence[str] = ()


def estimate(mean: float, low: float | None, high: float | None, form: str = "") -> str:
    """By default three significant digits, and the interval to the same place."""
    ends = [end for end in (low, high) if end is not None and not math.isnan(end)]
    size = max(abs(number) for number in (mean, *ends))
    places = min(max(0, 2 - math.floor(math.log10(size))), 6) if size else 0
    first, *rest = (format(n, form or f"z,.{places}f") for n in (mean, *ends))
    return f"{first} ({' to '.join(rest)})" if rest else first


def terminal(table: Table, width: int) -> str:
    """Columns that do not fit in `width` go on in another block, under the first column again."""
    first, *columns = zip(table.headings, *table.lines, strict=True)
    names = [name.ljust(max(map(len, first))) for name in first]
    blocks = [names]
    for column in columns:
        size = 2 + max(map(len, column))
        if len(blocks[-1][0]) + size > width and blocks[-1] is not names:
            blocks.append(names)
        blocks[-1] = [
            line + cell.rjust(size) for line, cell in zip(blocks[-1], column, strict=True)
        ]
    return "\n\n".join([*map("\n".join, blocks), *table.notes])


def markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~#])", r"\\\1", text.replace("\n", " "))

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(map(escaped, cells))} |\n"

    rule = "|---|" + "--:|" * (len(table.headings) - 1) + "\n"
    notes = "".join(f"\n{escaped(note)}\n" for note in table.notes)
    return line(table.headings) + rule + "".join(map(line, table.lines)) + notes


def latex(table: Table) -> str:
    """It needs the booktabs package."""

    def escaped(text: str) -> str:
        return text.translate(str.maketrans(_LATEX))

    def line(cells: Iterable[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    parts = [
        rf"\begin{{tabular}}{{l{'r' * (len(table.headings) - 1)}}}",
        *(r"\toprule", line(table.headings), r"\midrule"),
        *map(line, table.lines),
        *(r"\bottomrule", r"\end{tabular}"),
        *(f"\n{escaped(note)}" for note in table.notes),
    ]
    return "\n".join(parts) + "\n"


def csv(headings: Sequence[str], lines: Iterable[Sequence[Any]]) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""

    def guarded(cell: Any) -> Any:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula else cell

    text = io.StringIO()
    csv_format.writer(text).writerows([headings, *([guarded(c) for c in line] for line in lines)])
    return text.getvalue()
