"""Built-in environments can step many copies at once, in compiled code."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol, runtime_checkable

import gymnasium
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

from etude.core.arrays import Array
from etude.worlds.copies import Step
from etude.worlds.source import Env, Source


class Batch(Protocol):
    """It stands in for `Copies`."""

    def reset(self, which: Array, seeds: Array) -> Step: ...

    def step(self, which: Array, commands: Array) -> Step: ...


@runtime_checkable
class TabledBatch(Batch, Protocol):
    """Only measures may read its table, and discovery never does."""

    rows: Array  # (S, width)
    is_terminal: Array  # (S,)
    dynamics: Any


type BatchMaker = Callable[..., Batch]


def batch_maker(source: Source, env: Env) -> BatchMaker | None:
    """Only where the steps are sure to be the same: by id, and neither wrapped nor subclassed."""
    inner = env
    while type(inner) in (OrderEnforcing, PassiveEnvChecker, TimeLimit):
        assert isinstance(inner, gymnasium.Wrapper)
        inner = inner.env
    offer = vars(type(inner)).get("etude_batch")
    make = offer(inner) if offer and source.is_id else None
    return make and partial(make, time_limit=env.spec and env.spec.max_episode_steps)
