"""`compare`."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from etude.api.arguments import Targets
from etude.api.solving import DEFAULT_STEPS
from etude.core.arrays import writing
from etude.core.checks import optional_whole, whole
from etude.core.errors import SettingError
from etude.core.targeted import Targeted
from etude.methods import table
from etude.report.display import Display
from etude.runs.folder import RunFolder
from etude.study import file
from etude.study.design import PRIMITIVES, Design, Methods, labelled, seed_list, untrained
from etude.study.errands import dask_executor
from etude.study.folder import (
    DESIGN,
    OUTPUTS,
    record_design,
    saved_command,
    saved_design,
    write_results,
)
from etude.study.jobs import jobs_of
from etude.study.results import Study
from etude.study.running import complete
from etude.worlds.naming import Names
from etude.worlds.source import EnvLike, find, follow
from etude.worlds.spaces import Bounds

_SHARED = (
    "observe",
    "features",
    "coverage",
    "targets",
    "skills",
    "horizon",
    "action_bounds",
    "steps",
)


def compare(
    env: EnvLike | os.PathLike[str],
    methods: Methods | None = None,
    *,
    seeds: int | Sequence[int] | None = None,
    steps: int | None = None,
    observe: Names | None = None,
    features: Names | None = None,
    coverage: Names | None = None,
    targets: Targets | None = None,
    env_kwargs: Mapping[str, Any] | None = None,
    skills: int | None = None,
    horizon: int | None = None,
    action_bounds: Bounds | None = None,
    task: EnvLike | None = None,
    task_kwargs: Mapping[str, Any] | None = None,
    task_steps: int | None = None,
    hold: int | None = None,
    primitives: bool | None = None,
    executor: Executor | None = None,
    cluster: str | None = None,
    out: str | os.PathLike[str] | None = None,
    progress: bool | Display = True,
) -> Study:
    """Run every method on every seed with one budget, and measure all from the same starts.

    Arguments that are not listed here are those of `discover` and, for the task, of `solve`.

    Args:
        env: As for `discover`, or a TOML file of these arguments. Those given here override it.
        methods: Names or method objects, or a mapping from labels to them.
        seeds: How many, or which. Default: 5.
        steps: Each discovery's budget. Default: the largest of the methods' own.
        task: Also solve this task with each set, trained and untrained, and with no skills.
        task_kwargs: Arguments for the task.
        task_steps: Each agent's budget in primitive steps. Default: 200,000.
        executor: Any `concurrent.futures` executor to run the jobs. It needs no shared disk.
        cluster: The address of a Dask scheduler to run them.
        out: The study's folder. A rerun does only the jobs that it lacks.
    """
    given = {name: value for name, value in locals().items() if value is not None}
    if file.is_study(env):
        return compare(**file.read(Path(given.pop("env")).expanduser()) | given)
    for name in ("task_kwargs", "task_steps", "hold", "primitives") if task is None else ():
        if name in given:
            raise SettingError(f"`{name}` needs a `task`.")
    chosen, display = seed_list(5 if seeds is None else seeds), Display.of(progress)
    design = Design(
        env=find(given["env"], env_kwargs),
        methods=labelled(methods or ()),
        discovery={
            **{name: given.get(name) for name in _SHARED},
            "steps": optional_whole("steps", steps, 1),
        },
        task=None if task is None else find(task, task_kwargs),
        solving={
            "steps": optional_whole("task_steps", task_steps, 1) or DEFAULT_STEPS,
            "hold": whole("hold", given.get("hold", 10), 1),
            "primitives": bool(primitives),
        },
    )
    if targets is not None and not any(isinstance(m, Targeted) for m in design.methods.values()):
        raise SettingError("`targets` needs a focused method such as 'focused-vic'.")
    if not isinstance(executor, Executor | None) or (executor and cluster):
        raise SettingError("Give a `concurrent.futures` `executor` or a `cluster`, and not both.")
    with ExitStack() as cleanup:
        if cluster:
            executor = cleanup.enter_context(dask_executor(cluster))
        folder = Path(out or cleanup.enter_context(tempfile.TemporaryDirectory())).expanduser()
        design = _equalised(design, saved_design(folder).get("shared", {}))
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        cleanup.enter_context(RunFolder(folder).locked())
        record_design(design, chosen, folder)
        jobs = jobs_of(design, chosen, folder)
        outcomes = zip([job.seed for job in jobs], complete(jobs, display, executor), strict=True)
        rows = [row for label in design.methods for row in (label, untrained(label))]
        study = Study(rows + [PRIMITIVES] * bool(design.task), chosen, list(outcomes))
        display.table(study.table())
        if out:
            write_results(study, folder)
            display.result(f"\nIn {folder}: {', '.join(OUTPUTS)}")
    return study


def resume_study(folder: Path, env: EnvLike | None, progress: bool | Display) -> Study:
    """Repeat the last `compare` in `folder`, on this machine's cores."""
    command, design = saved_command(folder), saved_design(folder)
    is_named = [env or command.env, command.task or not command.has_task, *command.methods.values()]
    if not all(is_named):
        raise SettingError(
            f"The study in {folder} uses something that cannot be found by name, such as a lambda. "
            "Call etude.compare again as before, and it will do only what is missing."
        )
    with RunFolder.reading(folder / DESIGN):
        shared = design["shared"]
        given = {name: shared[name] for name in _SHARED}
        settings = {label: design["methods"][label][1] for label in command.methods}
        if command.task:
            given |= {name: shared[f"task {name}"] for name in ("hold", "primitives")}
            given |= {"task_steps": shared["task steps"]}
    methods = {key: table.build(name or "", settings[key]) for key, name in command.methods.items()}
    return compare(
        follow(command.env, {}) if env is None and command.env else find(env or ""),
        methods,
        seeds=command.seeds,
        task=follow(command.task, {}) if command.task else None,
        out=folder,
        progress=progress,
        **given,
    )


def _equalised(design: Design, saved: Mapping[str, Any]) -> Design:
    """One budget and one horizon for all. A method that is added later takes the study's."""
    configs = design.checked().values()
    largest = {name: max(getattr(c, name) for c in configs) for name in ("steps", "horizon")}
    filled = {name: design.discovery[name] or saved.get(name, largest[name]) for name in largest}
    return replace(design, discovery=design.discovery | filled)
