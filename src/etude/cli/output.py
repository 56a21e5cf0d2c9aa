"""Where a command's words go."""

import json as json_format
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from etude.report.display import Display


@contextmanager
def output(json: bool) -> Iterator[Display]:
    """With --json, nothing else reaches standard output, not even the environment's prints."""
    from rich.console import Console

    from etude.report.display import Display

    with redirect_stdout(sys.stderr) if json else nullcontext():
        yield Display(results=Console())


def conclude(result: Any, json: bool) -> None:
    """For a study or a reproduction's tables. Exits with 1 if a job failed."""
    is_study = not isinstance(result, dict)
    if json:
        print(json_format.dumps(result.to_dict() if is_study else result))
    if is_study and result.failures:
        sys.exit(1)


@contextmanager
def running(path: Path, json: bool) -> Iterator[Display]:
    from etude.runs.folder import RunFolder

    folder = RunFolder(path)
    try:
        with output(json) as display:
            yield display
    except KeyboardInterrupt:
        if folder.config_file.exists():
            print(f"Stopped. To go on: etude resume {shlex.quote(str(path))}", file=sys.stderr)
        raise
    if json:
        config = folder.read_config()
        learned = folder.result_of(config)
        files = {"out": path, learned.stem: learned, "picture": folder.picture_of(config)}
        result = {name: str(file) for name, file in files.items()}
        print(json_format.dumps({**result, "evaluation": folder.read_evaluation()}))
