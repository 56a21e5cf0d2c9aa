"""`resume`."""

import os
from typing import Any

from etude.agents.file import as_skills, load
from etude.api.discovery import Discovery
from etude.api.reopening import reopened, source_of
from etude.api.solving import Solving, options_of
from etude.core.config import Config
from etude.core.errors import EnvError
from etude.methods import table
from etude.report.display import Display
from etude.runs.folder import RunFolder
from etude.worlds.source import EnvLike


def resume(
    out: str | os.PathLike[str], env: EnvLike | None = None, *, progress: bool | Display = True
) -> Any:
    """Finish the run in the folder `out`, with the same skills or agent as if it had not stopped.

    `env` is needed only if the run was given a lambda, an instance, or something defined in the
    main script, since those cannot be found again.
    """
    folder, display = RunFolder(out), Display.of(progress)
    config = folder.read_config()
    if folder.is_finished(config):
        display.result(f"The run in {folder.path} is already finished.")
        return load(folder.path)
    with folder.locked():
        if isinstance(config, Config):
            layout = config.roles.layout()
        else:
            options = options_of(config, as_skills(folder.frozen_file) if config.method else None)
            layout = options.layout
        with reopened(
            source_of(config, env),
            layout,
            config.actions,
            config.copies,
            config.steps,
            learner=config.engine == "neural",
            is_task=config.command == "solve",
        ) as world:
            if world.copies != config.copies:
                raise EnvError(
                    f"The run steps {config.copies} copies. Pass a factory, not one instance."
                )
            if isinstance(config, Config):
                method = table.build(config.method, config.settings)
                return Discovery(method, config, world, display).complete(folder)
            return Solving(options, config, world, display).complete(folder)
