"""Jobs for workers that share no disk with the study: all that they need and make is carried."""

import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from etude.core.arrays import write_atomically, writing
from etude.core.errors import EnvError, SettingError
from etude.core.importing import import_extra
from etude.runs.folder import RunFolder
from etude.study.design import Design
from etude.study.jobs import RESULT, Failure, Job, Result

type Files = dict[str, bytes]

_CONNECT_SECONDS = 20


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    distributed = import_extra("cluster", "distributed")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SettingError(f"No Dask scheduler answers at {address!r}: {error}") from error
    with client:
        yield client.get_executor(pure=False)


def packed(design: Design) -> bytes:
    """With the user's own files inside, by value."""
    sources = [source for source in (design.env, design.task) if source]
    if any(source.borrowed for source in sources):
        raise EnvError("One instance cannot go to an executor. Pass an id or a factory.")
    design = replace(design, env=design.env.direct(), task=design.task and design.task.direct())
    registered = cloudpickle.list_registry_pickle_by_value()
    own = [
        m for m in list(sys.modules.values()) if _is_lone_file(m) and m.__name__ not in registered
    ]
    for module in set(own):
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(design)
    except Exception as error:
        raise EnvError(f"The study cannot be sent to an executor: {error}") from error
    finally:
        for module in set(own):
            cloudpickle.unregister_pickle_by_value(module)


def luggage(job: Job) -> Files:
    """The skills that it needs."""
    file = RunFolder(job.skills_job.path).result_file() if job.skills_job else None
    return {file.name: file.read_bytes()} if file else {}


def run(
    design: bytes, ticket: tuple[str, int, Any], given: Files
) -> tuple[Result | Failure, Files]:
    """On the worker. `ticket` is the job's label, seed and kind."""
    with tempfile.TemporaryDirectory() as out:
        job = Job(cloudpickle.loads(design), Path(out), *ticket)
        if job.skills_job:
            _write(job.skills_job.path, given)
        outcome = job.run()
        made = job.path.glob("[!.]*") if isinstance(outcome, Result) else ()
        return outcome, {file.name: file.read_bytes() for file in made}


def unpack(job: Job, outcome: Result | Failure, made: Files) -> Result | Failure:
    if made:
        _write(job.path, made)
        RunFolder(job.path).drop_checkpoint()
    return outcome


def _write(folder: Path, files: Files) -> None:
    """The result last, since it says that the job is done."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for name in sorted(files, key=lambda name: name == RESULT):
        write_atomically(folder / Path(name).name, files[name])


def _is_lone_file(module: object) -> bool:
    """Packages, and whatever is installed, must be installed on the workers too."""
    if not isinstance(module, ModuleType) or vars(module).get("__package__"):
        return False
    file = Path(vars(module).get("__file__") or "")
    libraries = (sysconfig.get_path(name) for name in ("stdlib", "purelib"))
    is_installed = "site-packages" in file.parts or any(map(file.is_relative_to, libraries))
    return file.suffix == ".py" and not is_installed and sys.modules.get(module.__name__) is module
