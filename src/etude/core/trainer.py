"""What a run needs of an engine."""

from collections.abc import Callable
from typing import Protocol, TypeAlias, TypeVar

from etude.core.arrays import Arrays

Row: TypeAlias = dict[str, int | float]  # one line of the log
Tick: TypeAlias = Callable[[], None]

Result_co = TypeVar("Result_co", covariant=True)


class Trainer(Protocol[Result_co]):
    """Between rounds, `state` is all there is: a restored trainer goes on exactly alike."""

    device: str

    def round(self, tick: Tick) -> Row:
        """Train for one round of steps, calling `tick` now and then."""

    def state(self) -> Arrays: ...

    def restore(self, state: Arrays) -> None: ...

    def finish(self) -> tuple[Result_co, Row]:
        """The result, and any figures that are known only now."""
