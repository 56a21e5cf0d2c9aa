"""What `reproduce` needs of a paper."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from etude.report.tables import Table

type Result = dict[str, Any]  # ready for JSON


class Job(Hashable, Protocol):
    @property
    def name(self) -> str: ...

    @property
    def cost(self) -> float:
        """Only its order among the other jobs' matters."""

    def run(self, folder: Path) -> Result:
        """`folder` is where jobs leave files for later waves."""


class Paper(NamedTuple):
    parts: tuple[str, ...]  # that can be run apart; none if it is run whole
    pictures: tuple[str, ...]  # the files that `draw` may write
    waves: Callable[[list[int], Sequence[str]], Sequence[Sequence[Job]]]  # of seeds and parts
    tabulate: Callable[[Mapping[Any, Result]], dict[str, Table]]
    draw: Callable[[Mapping[Any, Result], Path], None]
