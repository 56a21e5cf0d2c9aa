"""Rollouts as a Minari data set. Each is one execution, with its skill in every step's info."""

import copy
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.storage import get_dataset_path

from etude.core.arrays import writing
from etude.core.errors import EnvError, FileError, SettingError
from etude.skills.base import Skills
from etude.worlds.rounds import evaluation_rng
from etude.worlds.source import Env


def place_of(name: str) -> Path:
    try:
        parse_dataset_id(name)
    except ValueError, TypeError:
        raise SettingError(
            f"{name!r} is not a Minari id. Write NAME-vN or GROUP/NAME-vN, as in point/metra-v0."
        ) from None
    path = get_dataset_path(name)
    if path.exists():
        raise FileError(f"The Minari data set {name} already exists, in {path}. Choose another id.")
    return path


def write(skills: Skills, env: Env, name: str, episodes: int, horizon: int, seed: int) -> None:
    """Discrete skills take turns. An execution that stops at once has no step, and is left out."""
    rng, prior = evaluation_rng(seed), skills.header.prior
    seeds = rng.integers(2**31, size=episodes).tolist()
    is_discrete = prior.kind == "discrete"
    chosen = (
        np.arange(episodes) % prior.size
        if is_discrete
        else map(prior.skill, prior.sample(rng, episodes))
    )
    recorded = (_episode(skills, env, z, s, horizon) for z, s in zip(chosen, seeds, strict=True))
    buffers = [buffer for buffer in recorded if buffer]
    if not buffers:
        raise EnvError("Every skill stopped at once, so there is nothing to export.")
    with writing(place_of(name)), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* is (set to )?None")  # author, permalink and so on
        minari.create_dataset_from_buffers(
            name,
            buffers,
            env=env if getattr(env, "spec", None) else None,
            observation_space=env.observation_space,
            action_space=env.action_space,
            algorithm_name=f"etude {skills.header.method}",
            description=f"Noise-free executions of {prior}. infos['skill'] names the skill.",
        )


def _episode(skills: Skills, env: Env, z: Any, seed: int, horizon: int) -> EpisodeBuffer | None:
    obs, info = env.reset(seed=seed)
    run, read = skills.start(z, obs, info), skills.header.roles.layout()
    from_info = [variable for variable in read.variables if variable.source == "info"]
    observations, rows = [copy.deepcopy(obs)], [read.row(obs, info, "at the start")]
    steps: list[tuple[Any, float, bool]] = []
    while len(steps) < horizon and (action := run.act(obs, info)) is not None:
        obs, reward, terminated, truncated, info = env.step(action)
        observations.append(copy.deepcopy(obs))
        rows.append(read.row(obs, info, f"at step {len(rows)}"))
        steps.append((action, float(reward), bool(terminated)))
        if terminated or truncated:
            break
    if not steps:
        return None
    actions, rewards, terminations = map(list, zip(*steps, strict=True))
    infos = {v.name.removeprefix("info."): np.vstack(rows)[:, read.span(v)] for v in from_info}
    return EpisodeBuffer(
        seed=seed,
        observations=_stacked(observations),
        actions=_stacked(actions),
        rewards=rewards,
        terminations=terminations,
        truncations=[False] * (len(steps) - 1) + [not terminations[-1]],
        infos=infos | {"skill": _stacked([z] * len(observations))},
    )


def _stacked(values: list[Any]) -> Any:
    if isinstance(values[0], Mapping):
        return {key: _stacked([value[key] for value in values]) for key in values[0]}
    if isinstance(values[0], tuple):
        return tuple(_stacked(list(members)) for members in zip(*values, strict=True))
    return values if isinstance(values[0], str) else np.array(values)
