"""Open an environment for a run or a skill set that already exists."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from etude.core.actions import Actions
from etude.core.config import RunConfig
from etude.core.errors import EnvError
from etude.core.variables import Layout
from etude.runs.folder import RunFolder
from etude.worlds.probe import probe
from etude.worlds.source import EnvLike, Source, find, follow
from etude.worlds.spaces import require_actions
from etude.worlds.world import World, processes_for


def saved_config(given: object, env: EnvLike | None) -> RunConfig | None:
    """Where `given` is a run folder whose environment is wanted."""
    if env is None and isinstance(given, str | os.PathLike) and RunFolder(given).path.is_dir():
        return RunFolder(given).read_config()
    return None


def source_of(
    config: RunConfig | None, env: EnvLike | None, env_kwargs: Mapping[str, Any] | None = None
) -> Source:
    """`env` if it is given, otherwise the run's own. `env_kwargs` add to the run's."""
    if env is not None:
        return find(env, env_kwargs)
    if config is None:
        raise EnvError(
            "Skills and agents hold no environment. Name one, or pass their run's folder."
        )
    if config.reference is None:
        raise EnvError(
            f"The run's environment, {config.env}, cannot be found by name. "
            "Pass it again, as a factory in Python or as file.py:Name."
        )
    return follow(config.reference, env_kwargs or {})


@contextmanager
def reopened(
    source: Source,
    layout: Layout,
    actions: Actions,
    copies: int,
    steps: int,
    *,
    learner: bool,
    is_task: bool = False,
) -> Iterator[World]:
    """A world that is known to have these variables and actions, to be used for about `steps`."""
    with source.closing(source.make()) as first:
        require_actions(first.action_space, actions)
        seen = probe(first, actions)
        seen.check(layout)
        processes = processes_for(seen.step_seconds, steps, learner=learner)
        with World(source, first, layout, actions, copies, processes, is_task=is_task) as world:
            yield world
