"""`write_report`."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from etude.api.reporting import read_portrait, write_page
from etude.core.arrays import new_file
from etude.core.errors import SettingError
from etude.report.charts import Chart, Line, chart
from etude.report.curves import Panel
from etude.report.page import render, run
from etude.runs.folder import RunFolder
from etude.study.folder import is_study, read_results, saved_design
from etude.study.jobs import job_path
from etude.study.results import Study
from etude.worlds.source import EnvLike


def write_report(
    folder: str | os.PathLike[str],
    env: EnvLike | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    videos: bool = True,
) -> Path:
    """Write one HTML page about a run or a study, which opens offline. Returns its path.

    Args:
        folder: Of `discover`, `solve` or `compare`. A run need not be finished.
        env: For a run's map and videos. Default: the run's own, if it can be found.
        out: The file, ending in .html. Default: report.html in the folder.
        videos: False animates the skills' paths instead, which is quicker.
    """
    source = Path(folder).expanduser()
    if out is not None and Path(out).suffix.lower() not in (".html", ".htm"):
        raise SettingError(f"A report's name must end in .html, unlike {out}.")
    path = source / "report.html" if out is None else new_file(out)
    if is_study(source):
        _write_study(source, path)
    else:
        write_page(RunFolder(source), env, videos, path)
    return path


def _write_study(folder: Path, path: Path) -> None:
    design, study = saved_design(folder), read_results(folder)
    rows, seeds = list(study.rows), len(study.seeds)
    methods = [_method(folder, study, label) for label in rows if label in design["methods"]]
    has_passed = not study.failures and all(method["passed"] == seeds for method in methods)
    render.write(
        "study.html",
        path,
        design["shared"] | {label: settings for label, (_, settings) in design["methods"].items()},
        title=f"A study on {design['shared'].get('env')}",
        subtitle=f"{folder.resolve().name}: {seeds} seed{'s' * (seeds > 1)}",
        outcome="passed" if has_passed else "failed",
        methods=methods,
        seeds=seeds,
        rows=rows,
        table=study.table(),
        curves=[_chart(panel, rows) for panel in study.panels()],
    )


def _method(folder: Path, study: Study, label: str) -> dict[str, Any]:
    runs = [RunFolder(job_path(folder, label, seed, "skills")) for seed in study.seeds]
    runs, verdicts = [each for each in runs if each.portrait_file.exists()], []
    for each in runs:
        with each.reading(each.evaluation_file):
            verdict = each.read_evaluation()["verdict"]
            failures = [f"{f['text']} {f['remedy']}" for f in verdict["findings"] if f["remedy"]]
            verdicts.append(failures)
    key = list(study.rows).index(label)
    return {
        "label": label,
        "key": key,
        "passed": sum(not failures for failures in verdicts),
        "findings": dict.fromkeys(text for failures in verdicts for text in failures),
        "paths": run.paths(read_portrait(runs[0]), None, key) if runs else [],
    }


def _chart(panel: Panel, rows: list[str]) -> Chart:
    lines = []
    for row, (x, mean, low, high) in panel.bands.items():
        outline = np.column_stack([np.append(x, x[::-1]), np.append(low, high[::-1])])
        band = None if np.isnan(outline).any() else outline
        lines.append(Line(rows.index(row), np.column_stack([x, mean]), str(rows.index(row)), band))
    return chart(panel.title, panel.x, panel.y, lines)
