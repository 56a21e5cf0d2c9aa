"""A run's log as TensorBoard's events."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from etude.core.arrays import writing
from etude.core.errors import SettingError
from etude.core.importing import import_extra
from etude.core.trainer import Row


def checked_tensorboard(is_wanted: object, out: object) -> bool:
    if is_wanted:
        if out is None:
            raise SettingError("`tensorboard` writes into the run folder, so it needs `out`.")
        import_extra("tensorboard", "tensorboardX")
    return bool(is_wanted)


@contextmanager
def events(folder: Path, rows: Sequence[Row]) -> Iterator[Callable[[Row], None]]:
    """Yields a function to call with each new row. It begins afresh from `rows`, the log so far."""

    def add(row: Row) -> None:
        with writing(folder):
            for name, value in row.items():
                if name != "steps":
                    writer.add_scalar(name, value, row["steps"])

    with writing(folder):
        for stale in folder.glob("events.out.tfevents.*"):
            stale.unlink()
        writer = import_extra("tensorboard", "tensorboardX").SummaryWriter(
            str(folder), flush_secs=5
        )
    with writer:
        for row in rows:
            add(row)
        yield add
