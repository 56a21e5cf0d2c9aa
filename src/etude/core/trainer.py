"""What a run needs of an engine."""

from collections.abc import Callable
from typing import Protocol

from etude.core.arrays import Arrays

type Row = dict[str, int | float]  # one line of the log
type Tick = Callable[[], None]


class Trainer[Result](Protocol):
    """Between rounds, `state` is all there is: a restored trainer goes on exactly alike."""

    device: str

    def round(self, tick: Tick) -> Row:
        """Train for one round of steps, calling `tick` now and then."""

    def state(self) -> Arrays: ...

    def restore(self, state: Arrays) -> None: ...

    def finish(self) -> tuple[Result, Row]:
        """The result, and any figures that are known only now."""
