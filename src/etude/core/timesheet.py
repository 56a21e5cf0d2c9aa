"""Where a run's time goes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, get_args

type Work = Literal["simulation", "learning", "overhead"]


class Timesheet:
    """One thread's wall-clock time. Work on another core counts only while it is waited for."""

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self._seconds: dict[Work, float] = dict.fromkeys(get_args(Work.__value__), 0.0)
        self._work: Work = "overhead"
        self._since = time.perf_counter()

    @contextmanager
    def on(self, work: Work) -> Iterator[None]:
        """The innermost block gets the time."""
        outer = self._switch(work)
        try:
            yield
        finally:
            self._switch(outer)

    def shares(self) -> dict[Work, float]:
        self._switch(self._work)
        total = sum(self._seconds.values()) or 1.0
        return {work: seconds / total for work, seconds in self._seconds.items()}

    def _switch(self, work: Work) -> Work:
        now, previous = time.perf_counter(), self._work
        self._seconds[previous] += now - self._since
        self._work, self._since = work, now
        return previous
