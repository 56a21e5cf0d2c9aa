"""Do the jobs that a study's folder lacks."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from pathlib import Path
from typing import Any

import cloudpickle

from etude.report.display import Display
from etude.study import errands
from etude.study.design import Design
from etude.study.jobs import Failure, Job, Result
from etude.worlds.pool import Pool

_NO_SKILLS = "Not run, since its skills were not discovered."


def complete(
    jobs: Sequence[Job], display: Display, executor: Executor | None
) -> list[Result | Failure]:
    """In the order of `jobs`, in which each comes after the one that it needs."""
    outcomes: dict[Path, Result | Failure] = {j.path: r for j in jobs if (r := j.saved())}
    missing = [job for job in jobs if job.path not in outcomes]
    display.note(f"{len(missing)} of {len(jobs)} jobs to do.")

    def record(job: Job, outcome: Result | Failure) -> None:
        outcomes[job.path] = outcome
        verdict = "failed" if isinstance(outcome, Failure) else "done"
        what = "skills" if job.kind == "skills" else "task"
        display.note(f"[{len(outcomes)}/{len(jobs)}] {job.row}, seed {job.seed}, {what}: {verdict}")

    def ready() -> Iterator[Job]:
        for job in list(missing):
            needed = job.skills_job
            if needed is None or needed.path in outcomes:
                missing.remove(job)
                if needed and isinstance(outcomes[needed.path], Failure):
                    record(job, job.failure(_NO_SKILLS))
                else:
                    yield job

    if executor:
        design, away = errands.packed(jobs[0].design), executor

        def send(job: Job) -> Future[Any]:
            ticket = job.label, job.seed, job.kind
            return away.submit(errands.run, design, ticket, errands.luggage(job))

        _in_workers(ready, send, lambda job, back: errands.unpack(job, *back), record)
    elif _can_travel(jobs[0].design):
        with Pool(len(missing)) as pool:
            _in_workers(ready, lambda job: pool.submit(job.run), lambda _, back: back, record)
    for job in ready():
        record(job, job.run())
    return [outcomes[job.path] for job in jobs]


def _in_workers(
    ready: Callable[[], Iterator[Job]],
    send: Callable[[Job], Future[Any]],
    receive: Callable[[Job, Any], Result | Failure],
    record: Callable[[Job, Result | Failure], None],
) -> None:
    """A job reports its own errors, so one from a future means that its worker was lost."""
    running: dict[Future[Any], Job] = {}
    try:
        while running := running | {send(job): job for job in ready()}:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job = running.pop(future)
                if future.cancelled() or (error := future.exception()):
                    record(job, job.failure("Cancelled." if future.cancelled() else str(error)))
                else:
                    record(job, receive(job, future.result()))
    finally:
        for future in running:
            future.cancel()


def _can_travel(design: Design) -> bool:
    """An instance stays where it is, and so does a factory that holds a lock or a socket."""
    if design.env.borrowed or (design.task and design.task.borrowed):
        return False
    try:
        cloudpickle.dumps(design)
    except Exception:
        return False
    return True
