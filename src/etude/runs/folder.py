"""A run's folder. Every write leaves it in a state that can be resumed."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from etude.core.arrays import (
    Arrays,
    partial_path,
    read_arrays,
    write_arrays,
    write_atomically,
    writing,
)
from etude.core.config import Config, TaskConfig
from etude.core.errors import FileError
from etude.core.settings import Record, explain
from etude.core.trainer import Row

FORMAT = 1
_LOCK = ".lock"


class _Version(BaseModel):
    format: int


class _Saved(Record):
    format: int = FORMAT
    config: Config | TaskConfig = Field(discriminator="command")


class _Progress(Record):
    content: str = "checkpoint"
    format: int = FORMAT
    steps: int
    rows: list[Row]


class Checkpoint(NamedTuple):
    steps: int
    rows: list[Row]  # the whole log so far
    state: Arrays


class RunFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.config_file = self.path / "config.json"
        self.log_file = self.path / "metrics.jsonl"
        self.checkpoint_file = self.path / "checkpoint.safetensors"
        self.evaluation_file = self.path / "evaluation.json"
        self.portrait_file = self.path / "paths.json"
        self.frozen_file = self.path / "frozen.safetensors"  # the skills that an agent is given
        self.events = self.path / "tensorboard"
        self._skills_file = self.path / "skills.safetensors"
        self._agent_file = self.path / "agent.safetensors"
        self._skills_picture = self.path / "skills.png"
        self._agent_picture = self.path / "curve.png"

    @classmethod
    def unused(cls, out: str | os.PathLike[str] | None) -> Self | None:
        """For a user's `out` argument."""
        if out is None:
            return None
        folder = cls(out)
        folder.require_unused()
        return folder

    def result_of(self, config: Config | TaskConfig) -> Path:
        return self._skills_file if isinstance(config, Config) else self._agent_file

    def picture_of(self, config: Config | TaskConfig) -> Path:
        return self._skills_picture if isinstance(config, Config) else self._agent_picture

    def is_finished(self, config: Config | TaskConfig) -> bool:
        """The picture is the last thing written."""
        return self.result_of(config).exists() and self.picture_of(config).exists()

    def result_file(self) -> Path:
        for file in self._agent_file, self._skills_file:
            if file.exists():
                return file
        raise FileError(
            f"{self.path} has no {self._skills_file.name} or {self._agent_file.name}. "
            f"If it holds an unfinished run: etude resume {self.path}"
        )

    def require_unused(self) -> None:
        with writing(self.path):
            if self.config_file.exists():
                raise FileError(
                    f"{self.path} already holds a run. Choose another folder, "
                    f"or go on with that one: etude resume {self.path}"
                )
            if self.path.exists() and not self.path.is_dir():
                raise FileError(f"{self.path} is a file. A run needs a folder.")
            for file in vars(self).values():
                if file != self.path and file.exists():
                    raise FileError(f"A run would overwrite {file}. Choose another folder.")

    @contextmanager
    def create(
        self, config: Config | TaskConfig, freeze: Callable[[Path], None] | None = None
    ) -> Iterator[Self]:
        """`freeze` saves the skills that the run is given."""
        with writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
        with self.locked():
            self.require_unused()
            if freeze:
                freeze(self.frozen_file)
            saved = _Saved(config=config).model_dump_json(indent=2)
            write_atomically(self.config_file, saved.encode())
            yield self

    @contextmanager
    def locked(self) -> Iterator[Self]:
        """The system releases the lock when its process dies, so a kill leaves none behind."""
        lock = FileLock(self.path / _LOCK, blocking=False)
        with writing(self.path):
            try:
                lock.acquire()
            except Timeout:
                raise FileError(f"{self.path} is in use by a run that is still going.") from None
        try:
            yield self
        finally:
            lock.release()

    def read_config(self) -> Config | TaskConfig:
        try:
            text = self.config_file.read_text(encoding="utf-8-sig", errors="replace")
            if (version := _Version.model_validate_json(text).format) > FORMAT:
                raise FileError(
                    f"{self.path} has format {version}, and this etude reads up to {FORMAT}. "
                    "Upgrade etude."
                )
            return _Saved.model_validate_json(text).config
        except OSError as error:
            raise FileError(
                f"{self.path} is not a run folder: config.json: {error.strerror}."
            ) from error
        except ValidationError as error:
            raise FileError(f"{self.config_file} is damaged: {explain(error)}.") from error

    def log(self, row: Row) -> None:
        with writing(self.log_file), self.log_file.open("ab") as file:
            file.write(_line(row))

    def read_log(self) -> list[Row]:
        """Without a last line that is still being written."""
        with self.reading(self.log_file):
            return [json.loads(line) for line in self.log_file.read_bytes().split(b"\n")[:-1]]

    @staticmethod
    @contextmanager
    def reading(path: Path) -> Iterator[None]:
        """Turn a missing or damaged file into an error that names it."""
        try:
            yield
        except ValidationError as error:
            raise FileError(f"{path} is damaged: {explain(error)}.") from error
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise FileError(f"Cannot read {path}: {error}.") from error

    def save(self, checkpoint: Checkpoint) -> None:
        header = _Progress(steps=checkpoint.steps, rows=checkpoint.rows).model_dump_json()
        write_arrays(self.checkpoint_file, checkpoint.state, header)

    def rewind(self) -> Checkpoint | None:
        """The last checkpoint, if there is one. The log is cut back to match it."""
        checkpoint = None
        if self.checkpoint_file.exists():
            state, header = read_arrays(self.checkpoint_file, "checkpoint")
            with self.reading(self.checkpoint_file):
                progress = _Progress.model_validate_json(header)
            checkpoint = Checkpoint(progress.steps, progress.rows, state)
        write_atomically(self.log_file, b"".join(map(_line, checkpoint.rows if checkpoint else [])))
        return checkpoint

    def write_evaluation(self, figures: dict[str, Any]) -> None:
        write_atomically(self.evaluation_file, json.dumps(figures, indent=2).encode())

    def read_evaluation(self) -> dict[str, Any]:
        with self.reading(self.evaluation_file):
            return json.loads(self.evaluation_file.read_bytes())

    def drop_checkpoint(self) -> None:
        with writing(self.checkpoint_file):
            self.checkpoint_file.unlink(missing_ok=True)
            partial_path(self.checkpoint_file).unlink(missing_ok=True)  # left by a kill


def _line(row: Row) -> bytes:
    return f"{json.dumps(row)}\n".encode()
