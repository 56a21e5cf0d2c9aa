"""A first look at an environment, before any training."""

import copy
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from etude.core.actions import Actions
from etude.core.errors import EnvError
from etude.core.variables import Layout
from etude.worlds.naming import Catalogue
from etude.worlds.source import Env

PROBE_STEPS = 3

_OLD_RESET = (
    "`reset` follows the old Gym interface. Make it `reset(self, *, seed=None, options=None)`, "
    "returning (observation, info)."
)
_OLD_STEP = (
    "`step` follows the old Gym interface. Return five values, "
    "(observation, reward, terminated, truncated, info), in place of four."
)


@dataclass(frozen=True)
class Probe:
    catalogue: Catalogue
    samples: list[tuple[Any, Mapping[str, Any]]]  # (observation, info): a reset, then steps
    step_seconds: float
    time_limit: int | None
    targets: list[str]  # the default ones, if the environment declares any

    def check(self, layout: Layout) -> None:
        """Raise if the variables cannot be read from what the environment really returned."""
        for step, (obs, info) in enumerate(self.samples):
            layout.row(obs, info, f"at step {step}")


def probe(env: Env, actions: Actions) -> Probe:
    """Reset once and take a few random steps."""
    samples = [_keep(*_reset(env))]
    seconds = []
    for action in actions.decode(actions.random(np.random.default_rng(0), PROBE_STEPS)):
        began = time.perf_counter()
        obs, _, terminated, truncated, info = _step(env, action)
        seconds.append(time.perf_counter() - began)
        samples.append(_keep(obs, info))
        if terminated or truncated:
            break
    limit = getattr(getattr(env, "spec", None), "max_episode_steps", None)
    declared = (getattr(env, "metadata", None) or {}).get("etude", {})
    catalogue = Catalogue(env.observation_space, [info for _, info in samples], declared)
    return Probe(catalogue, samples, min(seconds), limit, list(declared.get("targets", ())))


def _keep(obs: Any, info: Mapping[str, Any]) -> tuple[Any, Mapping[str, Any]]:
    """Environments may reuse both objects. `info` can hold anything, so its copy is shallow."""
    if not isinstance(info, Mapping):
        raise EnvError(f"`info` must be a dictionary, not {info!r:.60}. Return {{}} for none.")
    return copy.deepcopy(obs), dict(info)


def _reset(env: Env) -> tuple[Any, Mapping[str, Any]]:
    try:
        result: Any = env.reset(seed=0)
    except TypeError as error:
        if not any(f"unexpected keyword argument '{n}'" in str(error) for n in ("seed", "options")):
            raise
        raise EnvError(_OLD_RESET) from error
    if not (isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], Mapping)):
        raise EnvError(_OLD_RESET)
    return result


def _step(env: Env, action: Any) -> tuple[Any, ...]:
    try:
        result: Any = env.step(action)
    except ValueError as error:
        if "expected 5, got 4" not in str(error):  # as a wrapper meets an old environment
            raise
        raise EnvError(_OLD_STEP) from error
    if not isinstance(result, tuple | list) or len(result) != 5:
        raise EnvError(_OLD_STEP)
    return tuple(result)
