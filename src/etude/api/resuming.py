"""`resume`."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from etude.agents.file import as_skills, load
from etude.api.discovery import Discovery
from etude.api.reopening import reopened, source_of
from etude.api.solving import Solving, options_of
from etude.core.config import Config, RunConfig
from etude.core.errors import EnvError, SettingError
from etude.core.settings import Method
from etude.methods import table
from etude.report.display import Display
from etude.runs.folder import RunFolder
from etude.worlds.source import EnvLike, Source, find_phases


def resume(
    out: str | os.PathLike[str],
    env: EnvLike | Sequence[EnvLike] | None = None,
    *,
    method: type[Method] | Method | None = None,
    progress: bool | Display = True,
    callback: Callable[..., object] | None = None,
) -> Any:
    """Finish the run in the folder `out`, with the same skills or agent as if it had not stopped.

    `env` is needed only if the run was given a lambda, an instance, or something defined in the
    main script, since those cannot be found again. For a changing world, list every phase.
    The same goes for `method`, a class of your own or its object. `callback` is as for the
    command that began the run.
    """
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
