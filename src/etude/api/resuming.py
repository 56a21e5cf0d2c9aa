"""Go on with a run of `discover` or `solve`."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from etude.agents.file import as_skills, load
from etude.api.discovery import Discovery, discover
from etude.api.reopening import reopened, source_of
from etude.api.solving import Solving, options_of
from etude.core.config import Config, RunConfig
from etude.core.errors import EnvError, SettingError
from etude.core.settings import Method
from etude.methods import table
from etude.report.display import Display
from etude.runs.folder import RunFolder
from etude.skills.base import Skills
from etude.worlds.source import EnvLike, Source, find_phases


def resume_run(
    out: str | os.PathLike[str],
    env: EnvLike | Sequence[EnvLike] | None = None,
    *,
    method: type[Method] | Method | None = None,
    progress: bool | Display = True,
    callback: Callable[..., object] | None = None,
) -> Any:
    """See `etude.resume`."""
    folder, display = RunFolder(out), Display.of(progress)
    config = folder.read_config()
    if folder.is_finished(config):
        display.result(f"The run in {folder.path} is already finished.")
        return load(folder.path)
    with folder.locked():
        first, *later = _phases(config, env)
        if isinstance(config, Config):
            layout = config.roles.layout()
        else:
            options = options_of(config, as_skills(folder.frozen_file) if config.method else None)
            layout = options.layout
        with reopened(
            first,
            layout,
            config.actions,
            config.copies,
            config.steps,
            learner=config.engine == "neural",
            is_task=config.command == "solve",
            later=later,
        ) as world:
            if world.copies != config.copies:
                raise EnvError(
                    f"The run steps {config.copies} copies. Pass a factory, not one instance."
                )
            if isinstance(config, Config):
                extended = as_skills(folder.frozen_file) if config.extends else None
                run = Discovery(_method(config, method), config, world, display, extended, callback)
                return run.complete(folder)
            return Solving(options, config, world, display, callback).complete(folder)


def discover_or_resume(out: Path, env: Any, method: str | Method, **arguments: Any) -> Skills:
    """For a job that may have been begun before, with the same arguments. It prints nothing."""
    if not RunFolder(out).config_file.exists():
        return discover(env, method, out=out, progress=False, **arguments)
    phases = find_phases(env, arguments.get("env_kwargs"))
    return resume_run(
        out, phases, method=None if isinstance(method, str) else method, progress=False
    )


def _method(config: Config, given: type[Method] | Method | None) -> Method:
    if given is None and config.method_reference:
        return table.build(config.method_reference, config.settings)
    if given is None:
        raise SettingError(
            f"The run's method, {config.method!r}, cannot be found by name. "
            "Pass it again, as in etude.resume(out, method=...)."
        )
    method = given(**config.settings) if isinstance(given, type) else given
    described = (
        (method.name, method.model_dump(mode="json")) if isinstance(method, Method) else None
    )
    if described != (config.method, config.settings):
        raise SettingError(f"The run's method is {config.method!r} with other settings than this.")
    return method


def _phases(config: RunConfig, env: EnvLike | Sequence[EnvLike] | None) -> list[Source]:
    references = [*(config.earlier if isinstance(config, Config) else ()), config.reference]
    if env is None:
        return [source_of(config.model_copy(update={"reference": r}), None) for r in references]
    sources = find_phases(env)
    if len(sources) != len(references):
        raise EnvError(f"The run has {len(references)} phases, but `env` lists {len(sources)}.")
    return sources
