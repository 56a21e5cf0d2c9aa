"""What a run shows while it goes, and when it ends."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.text import Text

from etude.core.trainer import Row
from etude.report import tables

_QUALITY = {
    "states": "{:,} states",
    "tried": "{:.0%} of actions tried",
    "return": "return {:.4g}",
    "reach": "reach {:.3g}",
    "accuracy": "accuracy {:.0%}",
}
_SECONDS_PER_LINE = 10  # where there is no terminal to draw a bar on


class Display:
    """Progress goes to standard error, and so do results unless they are given a console."""

    def __init__(self, *, quiet: bool = False, results: Console | None = None) -> None:
        self._console = Console(stderr=True, quiet=quiet, highlight=False)
        self._results = results or self._console

    @classmethod
    def of(cls, progress: bool | Display) -> Display:
        """For a user's `progress` argument."""
        return progress if isinstance(progress, Display) else cls(quiet=not progress)

    def note(self, text: RenderableType) -> None:
        self._console.print(text, markup=False, soft_wrap=True)

    def result(self, text: RenderableType) -> None:
        self._results.print(text, markup=False, highlight=False, soft_wrap=True)

    def table(self, table: tables.Table) -> None:
        self.result(Text(tables.terminal(table, self._results.width)))

    @contextmanager
    def progress(self, total: int) -> Iterator[Callable[[int, Row], None]]:
        """Yields a function to call with the steps done and the latest row of the log."""
        console = self._console
        has_bar = not console.quiet and (console.is_interactive or console.is_jupyter)
        columns = (BarColumn(24), TaskProgressColumn(), TextColumn("{task.description}"))
        marks: list[tuple[float, int]] = []
        printed = time.monotonic()
        with Progress(
            *columns, console=console, disable=not has_bar, transient=True, refresh_per_second=2
        ) as bar:
            task = bar.add_task("starting", total=total)

            def show(steps: int, row: Row) -> None:
                nonlocal printed
                now = time.monotonic()
                marks.append((now, steps))
                del marks[:-200]
                quality = [form.format(row[name]) for name, form in _QUALITY.items() if name in row]
                status = ", ".join([_time_left(marks, total), *quality])
                bar.update(task, completed=steps, description=status)
                if not has_bar and now - printed > _SECONDS_PER_LINE:
                    printed = now
                    self.note(f"{steps / total:4.0%}  {steps:,} steps, {status}")

            yield show


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return "{} h {} min".format(*divmod(minutes, 60))
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def _time_left(marks: list[tuple[float, int]], total: int) -> str:
    """At the median of the recent rates, which compilation does not distort."""
    rates = [(t - s) / (n - m) for (s, m), (t, n) in pairwise(marks) if n > m]
    if marks[-1][1] == total:
        return "finishing"
    if not rates:
        return "starting"
    return f"{duration((total - marks[-1][1]) * statistics.median(rates))} left"
