"""A study's folder: what was held equal, and the tables."""

import json
from itertools import product
from pathlib import Path
from typing import Any, get_args

import numpy as np

from etude.core.arrays import write_atomically
from etude.core.config import Reference
from etude.core.errors import FileError
from etude.core.settings import Record
from etude.methods import table
from etude.runs.folder import FORMAT, RunFolder
from etude.study.design import Design
from etude.study.jobs import Failure, Kind, job_path, saved_result
from etude.study.results import Study

DESIGN = "study.json"
OUTPUTS = ("results.json", "table.csv", "table.md", "table.tex", "curves.png")


class Command(Record):
    """What `resume` needs besides the design. A None is something that cannot be found again."""

    env: Reference | None
    has_task: bool
    task: Reference | None
    methods: dict[str, str | None]  # by label
    seeds: list[int]


def saved_command(folder: Path) -> Command:
    with RunFolder.reading(folder / DESIGN):
        return Command.model_validate(json.loads((folder / DESIGN).read_bytes())["command"])


def is_study(folder: Path) -> bool:
    return (folder / DESIGN).exists()


def read_results(folder: Path) -> Study:
    """As the last `compare` left them."""
    if not (path := folder / OUTPUTS[0]).exists():
        raise FileError(f"The study in {folder} is unfinished. Run its `compare` command again.")
    with RunFolder.reading(path):
        saved = json.loads(path.read_bytes())
        rows, seeds = list(saved["rows"]), list(saved["seeds"])
        outcomes: list[Any] = [(each["seed"], Failure(**each)) for each in saved["failures"]]
    for row, seed, kind in product(rows, seeds, get_args(Kind.__value__)):
        if result := saved_result(job_path(folder, row, seed, kind)):
            outcomes.append((seed, result))
    return Study(rows, seeds, outcomes)


def saved_design(folder: Path) -> dict[str, Any]:
    path = folder / DESIGN
    if not path.exists():
        for name in OUTPUTS:
            if (folder / name).exists():
                raise FileError(f"A study would overwrite {folder / name}. Choose another folder.")
        return {}
    try:
        saved = json.loads(path.read_bytes())
        version, shared, methods = saved["format"], dict(saved["shared"]), dict(saved["methods"])
        if version > FORMAT:
            raise FileError(f"{folder} is from a newer etude. Upgrade etude.")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise FileError(f"{path} is damaged, or not a study's: {error!r}.") from error
    return {"shared": shared, "methods": methods}


def record_design(design: Design, seeds: list[int], folder: Path) -> None:
    """Refuse to mix results from different settings. More seeds and methods are welcome."""
    methods = {label: [m.name, m.model_dump(mode="json")] for label, m in design.methods.items()}
    text = json.dumps([design.shared(), methods], default=lambda v: np.asarray(v).tolist())
    (shared, methods), saved = json.loads(text), saved_design(folder)
    for name in shared.keys() & saved.get("shared", {}).keys():
        # A task may be added or left out later.
        is_optional = name.startswith("task") and not (shared["task"] and saved["shared"]["task"])
        if not is_optional and shared[name] != saved["shared"][name]:
            raise FileError(
                f"{folder} holds a study with {name} = {saved['shared'][name]!r}, not "
                f"{shared[name]!r}. Choose another folder."
            )
    for label, method in methods.items():
        if saved.get("methods", {}).get(label, method) != method:
            raise FileError(
                f"{folder} holds {label!r} with other settings. Give it another label or folder."
            )
    if not shared["task"]:
        shared |= {n: v for n, v in saved.get("shared", {}).items() if n.startswith("task")}
    record = {"format": FORMAT, "shared": shared, "methods": saved.get("methods", {}) | methods}
    record["command"] = Command(
        env=design.env.reference,
        has_task=design.task is not None,
        task=design.task.reference if design.task else None,
        methods={label: table.reference(method) for label, method in design.methods.items()},
        seeds=seeds,
    ).model_dump()
    write_atomically(folder / DESIGN, json.dumps(record, indent=2).encode())


def write_results(study: Study, folder: Path) -> None:
    results = json.dumps(study.to_dict(), indent=2)
    texts = (results, study.to_csv(), study.to_markdown(), study.to_latex())
    for name, text in zip(OUTPUTS, texts, strict=False):
        write_atomically(folder / name, text.encode())
    study.draw(folder / OUTPUTS[-1])
