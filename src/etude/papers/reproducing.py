"""`reproduce`."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import as_completed
from pathlib import Path
from typing import Any

from etude.core.arrays import write_atomically, writing
from etude.core.errors import FileError, SettingError, suggest
from etude.papers.focused import figures, plan, tabulation
from etude.papers.focused.jobs import Job, Result, Results
from etude.report import tables
from etude.report.display import Display
from etude.runs.folder import RunFolder
from etude.study.design import seed_list
from etude.worlds.pool import Pool

PAPERS = ("focused",)
_TABLES = "tables.md"


def reproduce(
    name: str,
    *,
    seeds: int | Sequence[int] = 5,
    out: str | os.PathLike[str] | None = None,
    progress: bool | Display = True,
) -> dict[str, list[dict[str, Any]]]:
    """Repeat a paper's experiments, draw its figures, and return our tables by their titles.

    Args:
        name: The paper: "focused".
        seeds: How many discovery seeds, or which.
        out: The folder. A rerun does only the jobs that it lacks. Default: runs/NAME-reproduction.
        progress: False prints nothing.
    """
    if name not in PAPERS:
        raise SettingError(f"There is no paper {name!r}. {suggest(str(name), PAPERS)}")
    chosen = seed_list(seeds)
    jobs = [Job(c, seed) for c in plan.cases() for seed in chosen[: 1 if c.is_run_once else None]]
    folder, display = Path(out or f"runs/{name}-reproduction").expanduser(), Display.of(progress)
    saved, outputs = folder / "jobs", (_TABLES, *figures.NAMES)
    with writing(folder):
        for output in () if saved.exists() else outputs:
            if (folder / output).exists():
                raise FileError(f"This would overwrite {folder / output}. Choose another folder.")
        saved.mkdir(parents=True, exist_ok=True)
    with RunFolder(folder).locked():
        results = _complete(jobs, saved, display)
        found = tabulation.tabulate(results)
        text = "\n".join(f"## {title}\n\n{tables.markdown(t)}" for title, t in found.items())
        write_atomically(folder / _TABLES, text.encode())
        figures.draw(results, folder)
    for title, table in found.items():
        display.result(f"\n{title}")
        display.table(table)
    display.result(f"\nIn {folder}: {', '.join(outputs)}")
    return {
        title: [dict(zip(table.headings, line, strict=True)) for line in table.lines]
        for title, table in found.items()
    }


def _complete(jobs: list[Job], folder: Path, display: Display) -> Results:
    def path(job: Job) -> Path:
        return folder / f"{job.name}.json"

    def saved(job: Job) -> Result | None:
        try:
            return json.loads(path(job).read_bytes())
        except (OSError, ValueError):
            return None

    done = {job: result for job in jobs if (result := saved(job))}
    # The long ones first, so that no core waits at the end.
    missing = sorted((job for job in jobs if job not in done), key=lambda j: -j.case.paper_steps)
    display.note(f"{len(missing)} of {len(jobs)} jobs to do.")
    with Pool(len(missing)) as pool:
        running = {pool.submit(job.run): job for job in missing}
        for future in as_completed(running):
            job = running[future]
            done[job] = future.result()
            write_atomically(path(job), json.dumps(done[job]).encode())
            display.note(f"[{len(done)}/{len(jobs)}] {job.name}, {done[job]['seconds']:.0f} s")
    return Results({job: done[job] for job in jobs})
