"""Drive an engine's rounds, with the log, the checkpoints and the display."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack

from rich.text import Text
from threadpoolctl import threadpool_limits

from etude.agents.agent import Agent
from etude.agents.file import load
from etude.core.config import Config, TaskConfig
from etude.core.errors import FileError
from etude.core.trainer import Row, Trainer
from etude.report import summary
from etude.report.display import Display, duration
from etude.runs.folder import Checkpoint, RunFolder
from etude.runs.tensorboard import events
from etude.skills.base import Skills
from etude.worlds.world import World

CHECKPOINT_SECONDS = 2.0  # the least time between checkpoints
_CHECKPOINT_SHARE = 0.015  # of a run's time: the longer one takes, the rarer they are


class Run[Result: (Skills, Agent)](ABC):
    """Build it before the folder is made, so that a refusal leaves nothing behind."""

    def __init__(
        self, trainer: Trainer[Result], config: Config | TaskConfig, world: World, display: Display
    ) -> None:
        self._trainer: Trainer[Result] = trainer
        self._config, self._world, self._display = config, world, display

    def complete(self, folder: RunFolder | None) -> Result:
        """Do whatever the folder shows is left to do."""
        began, timesheet = time.monotonic(), self._world.timesheet
        timesheet.restart()
        self._display.note(summary.plan(self._config, self._trainer.device, folder))
        # Idle BLAS threads spin on the cores that the learner and the workers need.
        with threadpool_limits(1, user_api="blas"):
            is_trained = folder and folder.result_of(self._config).exists()
            result: Result = load(folder.path) if folder and is_trained else self._train(folder)
            took = duration(time.monotonic() - began)
            self._display.result(Text(f"Learned {self._name(result)} in {took}.", style="bold"))
            self._display.result(summary.time_split(timesheet.shares()))
            if folder:
                folder.drop_checkpoint()
                self._describe(result, folder)
        return result

    @abstractmethod
    def _name(self, result: Result) -> str: ...

    @abstractmethod
    def _describe(self, result: Result, folder: RunFolder) -> None:
        """Write the evaluation and, last, the picture."""

    @abstractmethod
    def _after_round(self, row: Row) -> None:
        """For a user's callback."""

    def _train(self, folder: RunFolder | None) -> Result:
        trainer, world, budget = self._trainer, self._world, self._config.steps
        rows = self._restore(folder)
        loggers: list[Callable[[Row], None]] = [folder.log] if folder else []

        def log(figures: Row) -> None:
            rows.append({"steps": world.steps, **figures})
            for logger in loggers:
                logger(rows[-1])

        due = time.monotonic() + CHECKPOINT_SECONDS
        with self._display.progress(budget) as show, ExitStack() as cleanup:
            if folder and self._config.tensorboard:
                loggers.append(cleanup.enter_context(events(folder.events, rows)))
            while world.steps < budget:
                with world.timesheet.on("learning"):
                    figures = trainer.round(lambda: show(world.steps, rows[-1] if rows else {}))
                log(figures)
                if folder and (now := time.monotonic()) >= due:
                    state = trainer.state() | {"time_limit": world.time_limit.state}
                    folder.save(Checkpoint(world.steps, rows, state))
                    took = time.monotonic() - now
                    due = now + max(CHECKPOINT_SECONDS, took / _CHECKPOINT_SHARE)
                self._after_round(rows[-1])
            with world.timesheet.on("learning"):
                result, figures = trainer.finish()
            if figures:
                log(figures)
                self._after_round(rows[-1])
        if folder:
            result.save(folder.result_of(self._config))
        return result

    def _restore(self, folder: RunFolder | None) -> list[Row]:
        checkpoint = folder.rewind() if folder else None
        if checkpoint is None:
            return []
        try:
            self._trainer.restore(checkpoint.state)
            self._world.time_limit.state = checkpoint.state["time_limit"]
        except (KeyError, ValueError) as error:
            raise FileError(f"The checkpoint does not fit the run's config: {error}.") from error
        self._world.steps = checkpoint.steps
        self._display.note(f"Resuming from step {checkpoint.steps:,}.")
        return checkpoint.rows
