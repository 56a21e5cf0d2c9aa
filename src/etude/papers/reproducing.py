"""`reproduce`."""

import importlib
import json
import os
import time
from collections.abc import Sequence
from concurrent.futures import as_completed
from contextlib import suppress
from pathlib import Path
from typing import Any

from etude.core.arrays import write_atomically, writing
from etude.core.errors import FileError, SettingError, suggest
from etude.core.settings import Record
from etude.papers.paper import Job, Paper, Result
from etude.report import tables
from etude.report.display import Display
from etude.runs.folder import RunFolder
from etude.study.design import seed_list
from etude.worlds.pool import Pool

PAPERS = ("focused", "continual", "extensions")
_TABLES = "tables.md"
COMMAND = "reproduce.json"


class Command(Record):
    """The last one that was given in a folder."""

    name: str
    parts: list[str]
    seeds: list[int]


def resume_reproduction(folder: Path, progress: bool | Display) -> dict[str, list[dict[str, Any]]]:
    with RunFolder.reading(folder / COMMAND):
        name, parts, seeds = dict(
            Command.model_validate_json((folder / COMMAND).read_bytes())
        ).values()
    return reproduce(name, parts=parts, seeds=seeds, out=folder, progress=progress)


def reproduce(
    name: str,
    *,
    parts: str | Sequence[str] | None = None,
    seeds: int | Sequence[int] = 5,
    out: str | os.PathLike[str] | None = None,
    progress: bool | Display = True,
) -> dict[str, list[dict[str, Any]]]:
    """Repeat a paper's experiments, draw its figures, and return our tables by their titles.

    Args:
        name: The paper: "focused" or "continual"; or "extensions", for what etude adds to them.
        parts: Of "continual": "maze", "cheetah", "gate" and "ant", all by default; or "quick",
            which shows the maze on one seed. Of "extensions": "tabletop", "pusher", "ant",
            "growth", "prune" and "mapping".
        seeds: How many discovery seeds, or which.
        out: The folder. A rerun does only the jobs that it lacks. Default: runs/NAME-reproduction.
        progress: False prints nothing.
    """
    if name not in PAPERS:
        raise SettingError(f"There is no paper {name!r}. {suggest(str(name), PAPERS)}")
    paper: Paper = importlib.import_module(f"etude.papers.{name}.whole").PAPER
    chosen = seed_list(seeds)
    command = Command(name=name, parts=list(_checked(name, paper, parts)), seeds=chosen)
    waves = paper.waves(chosen, command.parts)
    folder, display = Path(out or f"runs/{name}-reproduction").expanduser(), Display.of(progress)
    saved, outputs = folder / "jobs", (_TABLES, *paper.pictures)
    with writing(folder):
        for output in () if saved.exists() else outputs:
            if (folder / output).exists():
                raise FileError(f"This would overwrite {folder / output}. Choose another folder.")
        saved.mkdir(parents=True, exist_ok=True)
    with RunFolder(folder).locked():
        write_atomically(folder / COMMAND, command.model_dump_json().encode())
        results = _complete(waves, saved, display)
        # The tables and pictures keep what earlier commands did of the other parts.
        everything = [job for wave in paper.waves(chosen, paper.parts) for job in wave]
        results = _saved(everything, saved) | results
        found = paper.tabulate(results)
        text = "\n".join(f"## {title}\n\n{tables.markdown(t)}" for title, t in found.items())
        write_atomically(folder / _TABLES, text.encode())
        paper.draw(results, folder)
    for title, table in found.items():
        display.result(f"\n{title}")
        display.table(table)
    display.result(f"\nIn {folder}: {', '.join(o for o in outputs if (folder / o).exists())}")
    return {
        title: [dict(zip(table.headings, line, strict=True)) for line in table.lines]
        for title, table in found.items()
    }


def _checked(name: str, paper: Paper, parts: str | Sequence[str] | None) -> Sequence[str]:
    listed = [parts] if isinstance(parts, str) else parts or paper.parts
    for part in listed:
        if part not in paper.parts:
            choices = suggest(str(part), paper.parts) if paper.parts else "It is run whole."
            raise SettingError(f"{name!r} has no part {part!r}. {choices}")
    return listed


def _saved(jobs: Sequence[Job], folder: Path) -> dict[Job, Result]:
    """A result that cannot be read is left out, and so is made again."""
    found = {}
    for job in jobs:
        with suppress(OSError, ValueError):
            found[job] = json.loads((folder / f"{job.name}.json").read_bytes())
    return found


def _complete(waves: Sequence[Sequence[Job]], folder: Path, display: Display) -> dict[Job, Result]:
    jobs = [job for wave in waves for job in wave]
    done = _saved(jobs, folder)
    display.note(f"{len(jobs) - len(done)} of {len(jobs)} jobs to do.")
    with Pool(len(jobs) - len(done)) as pool:
        for wave in waves:
            # The long ones first, so that no core waits at the end.
            missing = sorted((job for job in wave if job not in done), key=lambda job: -job.cost)
            running = {pool.submit(_timed, job, folder): job for job in missing}
            for future in as_completed(running):
                job = running[future]
                done[job] = future.result()
                write_atomically(folder / f"{job.name}.json", json.dumps(done[job]).encode())
                display.note(f"[{len(done)}/{len(jobs)}] {job.name}, {done[job]['seconds']:.0f} s")
    return {job: done[job] for job in jobs}


def _timed(job: Job, folder: Path) -> Result:
    began = time.perf_counter()
    return job.run(folder) | {"seconds": time.perf_counter() - began}
