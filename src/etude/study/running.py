"""Do the jobs that a study's folder lacks."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path

import cloudpickle

from etude.core.errors import EnvError
from etude.report.display import Display
from etude.study.design import Design
from etude.study.jobs import Failure, Job, Result
from etude.worlds.pool import Pool

_NO_SKILLS = "Not run, since its skills were not discovered."


def complete(jobs: Sequence[Job], display: Display) -> list[Result | Failure]:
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

    if _can_travel(jobs[0].design):
        _in_workers(len(missing), ready, record)
    for job in ready():
        record(job, job.run())
    return [outcomes[job.path] for job in jobs]


def _in_workers(
    count: int, ready: Callable[[], Iterator[Job]], record: Callable[[Job, Result | Failure], None]
) -> None:
    running: dict[Future[Result | Failure], Job] = {}
    with Pool(count) as pool:
        while running := running | {pool.submit(job.run): job for job in ready()}:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job = running.pop(future)
                try:
                    record(job, future.result())
                except EnvError as death:
                    record(job, job.failure(str(death)))


def _can_travel(design: Design) -> bool:
    """An instance stays where it is, and so does a factory that holds a lock or a socket."""
    if design.env.borrowed or (design.task and design.task.borrowed):
        return False
    try:
        cloudpickle.dumps(design)
    except Exception:
        return False
    return True
