"""Open an environment for a run or a skill set that already exists."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from etude.core.actions import Actions
from etude.core.config import RunConfig
from etude.core.errors import EnvError, EtudeError
from etude.core.variables import Layout
from etude.runs.folder import RunFolder
from etude.worlds.probe import Probe, probe
from etude.worlds.source import Env, EnvLike, Source, find, follow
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
    later: Sequence[Source] = (),
) -> Iterator[World]:
    """A world that is known to have these variables and actions, to be used for about `steps`."""
    with source.closing(source.make()) as first, later_phases(later, layout, actions) as phases:
        seen = checked(first, layout, actions)
        processes = processes_for(seen.step_seconds, steps, learner=learner)
        with World(
            source, first, layout, actions, copies, processes, is_task=is_task, later=phases
        ) as world:
            yield world


def checked(env: Env, layout: Layout, actions: Actions) -> Probe:
    require_actions(env.action_space, actions)
    seen = probe(env, actions)
    seen.check(layout)
    return seen


@contextmanager
def later_phases(
    sources: Sequence[Source], layout: Layout, actions: Actions
) -> Iterator[list[tuple[Source, Env]]]:
    """Each with its first environment. A misfit shows now, and not after hours of training."""
    with ExitStack() as cleanup:
        phases = []
        for phase, source in enumerate(sources, 1):
            try:
                first = cleanup.enter_context(source.closing(source.make()))
                checked(first, layout, actions)
            except EtudeError as error:
                raise type(error)(f"In phase {phase}, {source.name}: {error}") from error
            phases.append((source, first))
        yield phases
