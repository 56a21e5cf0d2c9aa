"""A batch of environments behind arrays. It never resets by itself."""

import warnings
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import Self

import numpy as np

from etude.core.actions import Actions
from etude.core.arrays import Array
from etude.core.errors import EnvError, NonFiniteError
from etude.core.machine import cores
from etude.core.timesheet import Timesheet
from etude.core.variables import Layout
from etude.worlds.copies import Copies, Step, open_copies
from etude.worlds.native import Batch, batch_maker
from etude.worlds.source import Env, Source
from etude.worlds.time_limit import HiddenTimeLimit
from etude.worlds.worker import Worker

COPIES = 16

_WORTH_A_MESSAGE = 1e-4  # seconds a step
_WORTH_THE_LEARNERS_CORE = 6e-4  # seconds a step
_WORTH_STARTING = 3.0  # seconds of stepping in all


def processes_for(step_seconds: float, steps: int, *, learner: bool) -> int:
    """How many processes should step. `learner` says that updates keep one core busy."""
    if step_seconds < _WORTH_A_MESSAGE or step_seconds * steps < _WORTH_STARTING:
        return 1
    reserved = learner and step_seconds < _WORTH_THE_LEARNERS_CORE
    return max(1, min(cores() - reserved, COPIES // 2))


def tabular_copies(source: Source, first: Env, steps: int) -> int:
    """A compiled batch spends its time on each call, not on each copy."""
    return min(max(COPIES, steps // 8000), 1024) if batch_maker(source, first) else COPIES


class World:
    """Up to `copies` environments, the first being `first`, shared among `processes` processes.

    Each copy has its own random stream, so results do not depend on where it runs. A changing
    world has `later` phases, each with its own first environment.
    """

    def __init__(
        self,
        source: Source,
        first: Env,
        layout: Layout,
        actions: Actions,
        copies: int = COPIES,
        processes: int = 1,
        *,
        is_task: bool = False,
        later: Sequence[tuple[Source, Env]] = (),
    ) -> None:
        self.layout, self.actions, self._is_task = layout, actions, is_task
        self.steps = 0
        self.time_limit, self.timesheet = HiddenTimeLimit(), Timesheet()
        self._phases, self._processes = [(source, first), *later], processes
        self._cleanup = ExitStack()
        self.copies = 1 if any(each.borrowed for each, _ in self._phases) else copies
        self._enter(0)

    def enter(self, phase: int) -> None:
        """Become another phase, if it is another. Every copy must then be reset."""
        if phase != self._phase:
            copies = self.copies
            self._cleanup.close()
            self._enter(phase)
            if self.copies != copies:
                raise EnvError(
                    f"The factory of phase {phase} returns the same environment each time. "
                    "Pass that instance itself."
                )

    def _enter(self, phase: int) -> None:
        self._phase, (source, first) = phase, self._phases[phase]
        self._workers: list[Worker] = []
        make_batch = batch_maker(source, first)
        self.batch = make_batch and make_batch(
            count=self.copies, layout=self.layout, actions=self.actions, is_task=self._is_task
        )
        self._local: Batch | Copies = self.batch or self._open(source, first, self._processes)

    def _open(self, source: Source, first: Env, processes: int) -> Copies:
        """Start any workers, and return the copies that stay in this process."""
        copies = self.copies
        with ExitStack() as cleanup:
            envs = [first]
            if copies > 1:
                second = source.make()
                if getattr(second, "unwrapped", second) is not getattr(first, "unwrapped", first):
                    envs.append(cleanup.enter_context(source.closing(second)))
            self.copies = copies if len(envs) > 1 else 1
            self._share = self.copies // processes
            if processes > 1 and self._share > 1:
                self._start_workers(source, processes - 1, cleanup)
            self._local_count = self.copies - self._share * len(self._workers)
            while len(envs) < self._local_count:
                envs.append(cleanup.enter_context(source.closing(source.make())))
            self._cleanup = cleanup.pop_all()
        return Copies(envs, self.layout, self.actions, self._is_task)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def reset(self, which: Array, seeds: Array) -> Array:
        """The first rows of new episodes in copies `which`, ascending. See `Copies.reset`."""
        with self.timesheet.on("simulation"):
            rows = self._everywhere("reset", which, seeds).rows
        self.layout.check(rows, f"after a reset at step {self.steps:,}")
        return rows

    def step(self, which: Array, commands: Array) -> Step:
        """One step in copies `which`, ascending."""
        if not np.isfinite(commands).all():
            raise NonFiniteError(f"The policy's action is not finite at step {self.steps:,}.")
        with self.timesheet.on("simulation"):
            step = self._everywhere("step", which, commands)
        self.steps += len(which)
        self.layout.check(step.rows, f"at step {self.steps:,}")
        if self._is_task and not np.isfinite(step.rewards).all():
            raise NonFiniteError(f"The task's reward is not finite at step {self.steps:,}.")
        return step

    def _everywhere(self, method: str, which: Array, values: Array) -> Step:
        if not self._workers:
            return getattr(self._local, method)(which, values)
        firsts = self._local_count + self._share * np.arange(len(self._workers) + 1)
        cuts = np.searchsorted(which, firsts)
        busy = []
        for worker, first, start, stop in zip(self._workers, firsts, cuts, cuts[1:], strict=False):
            if start < stop:
                worker.send((method, which[start:stop] - first, values[start:stop]))
                busy.append(worker)
        parts = [getattr(self._local, method)(which[: cuts[0]], values[: cuts[0]])]
        parts += [worker.receive() for worker in busy]
        return Step(*(np.concatenate(field) for field in zip(*parts, strict=True)))

    def _start_workers(self, source: Source, count: int, cleanup: ExitStack) -> None:
        share = partial(open_copies, source, self._share, self.layout, self.actions, self._is_task)
        try:
            for _ in range(count):
                worker = Worker(share)
                self._workers.append(cleanup.enter_context(closing(worker)))
            for worker in self._workers:
                worker.receive()
        except Exception as error:  # a factory that holds a lock or a socket cannot travel
            self._workers = []
            message = f"{source.name} cannot be made in another process, so one core steps it"
            warnings.warn(f"{message}: {error}", stacklevel=2)
