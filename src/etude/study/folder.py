"""A study's folder: what was held equal, and the tables."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from etude.core.arrays import write_atomically
from etude.core.errors import FileError
from etude.runs.folder import FORMAT
from etude.study.design import Design
from etude.study.results import Study

_DESIGN = "study.json"
OUTPUTS = ("results.json", "table.csv", "table.md", "table.tex", "curves.png")


def saved_design(folder: Path) -> dict[str, Any]:
    path = folder / _DESIGN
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


def record_design(design: Design, folder: Path) -> None:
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
    write_atomically(folder / _DESIGN, json.dumps(record, indent=2).encode())


def write_results(study: Study, folder: Path) -> None:
    results = json.dumps(study.to_dict(), indent=2)
    texts = (results, study.to_csv(), study.to_markdown(), study.to_latex())
    for name, text in zip(OUTPUTS, texts, strict=False):
        write_atomically(folder / name, text.encode())
    study.draw(folder / OUTPUTS[-1])
