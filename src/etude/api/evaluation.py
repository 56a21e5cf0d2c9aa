"""`evaluate`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from etude.agents.agent import Agent
from etude.agents.file import load
from etude.api.reopening import reopened, saved_config, source_of
from etude.core.arrays import new_file
from etude.core.checks import optional_whole, whole
from etude.core.errors import LimitError, SettingError
from etude.core.variables import Layout
from etude.measures.evaluation import episode_count, measure
from etude.measures.returns import TASK_EPISODES, Returns, measure_agent
from etude.report.figures import checked_picture
from etude.skills.base import MAX_HORIZON, Skills
from etude.skills.table import TableSkills
from etude.worlds.source import EnvLike, Source
from etude.worlds.world import COPIES

_MOST_EPISODES = 100_000_000
_MOST_RECORDED = 500_000_000  # numbers in the paths


def evaluate(
    skills: Skills | Agent | str | os.PathLike[str],
    env: EnvLike | None = None,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    episodes: int | None = None,
    horizon: int | None = None,
    seed: int = 0,
    picture: str | os.PathLike[str] | None = None,
    chains: bool | None = None,
) -> Any:
    """Measure skills on fresh, noise-free episodes, beside untrained skills from the same starts.

    Returns an `Evaluation`. An agent is measured by its task's reward, and gives `Returns`.

    Args:
        skills: A skill set, an agent, or a file or run folder with one.
        env: As for `discover`. Default: the run folder's own.
        env_kwargs: Arguments for an id, a class or a factory.
        episodes: Default: 48, or 8 for each discrete skill if that is more; 32 for an agent.
        horizon: Episodes are cut after this many steps. Default: as in training.
        seed: Chooses the starts and the continuous skills.
        picture: A PNG, PDF or SVG file to draw the skills in.
        chains: Measure tabular skills' chain coverage, for which the environment is explored
            afresh. Default: yes, unless it is one instance.
    """
    picture = None if picture is None else checked_picture(picture)
    given, skills = skills, skills if isinstance(skills, Skills | Agent) else load(skills)
    assert isinstance(skills, Skills | Agent)
    episodes = optional_whole("episodes", episodes, 1, _MOST_EPISODES)
    horizon = optional_whole("horizon", horizon, 1, MAX_HORIZON) or skills.header.horizon
    seed = whole("seed", seed, 0)
    source = source_of(saved_config(given, env), env, env_kwargs)
    if isinstance(skills, Agent):
        if picture is not None:
            raise SettingError("`picture` draws skills, and this is an agent. Leave it out.")
        return _returns(skills, source, episodes or TASK_EPISODES, horizon, seed)
    header = skills.header
    episodes = episode_count(header, episodes)
    recorded = Layout(header.roles.coverage + header.roles.features)
    require_room(episodes, horizon, recorded, remedy="Lower `episodes` or `horizon`.")
    layout, steps = header.roles.layout(), 2 * episodes * horizon
    with reopened(source, layout, header.actions, COPIES, steps, learner=False) as world:
        evaluation = measure(skills, world, episodes, horizon, seed)
        if isinstance(skills, TableSkills) and (not source.borrowed if chains is None else chains):
            from etude.tabular.chains import area, measure_chains  # Numba takes half a second

            curve = measure_chains(skills, world, horizon, seed)
            evaluation = replace(evaluation, chain_coverage=curve, auc=area(curve))
    if picture is not None:
        from etude.report.picture import draw  # Matplotlib takes a second to import

        draw(evaluation, new_file(picture))
    return evaluation


def require_room(episodes: int, horizon: int, recorded: Layout, remedy: str) -> None:
    if (numbers := episodes * horizon * recorded.width) > _MOST_RECORDED:
        raise LimitError(
            f"{episodes:,} episodes of {horizon:,} steps would record {numbers:,} numbers; "
            f"the limit is {_MOST_RECORDED:,}. {remedy}"
        )


def _returns(agent: Agent, source: Source, episodes: int, horizon: int, seed: int) -> Returns:
    layout, actions, copies = agent.options.layout, agent.header.actions, min(COPIES, episodes)
    steps = episodes * horizon
    with reopened(source, layout, actions, copies, steps, learner=False, is_task=True) as world:
        return measure_agent(agent, world, episodes, horizon, seed)
