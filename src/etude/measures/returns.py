"""What an agent earns on fresh episodes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from etude.agents.agent import Agent
from etude.agents.options import Running
from etude.core.arrays import Array
from etude.worlds.copies import Step
from etude.worlds.rounds import evaluation_rng
from etude.worlds.world import World

TASK_EPISODES = 32


@dataclass(frozen=True)
class Returns:
    """Each array has one entry for each noise-free episode."""

    returns: Array = field(repr=False)
    lengths: Array = field(repr=False)  # in primitive steps
    decisions: Array = field(repr=False)  # the controller's
    terminated: Array = field(repr=False)

    @property
    def mean_return(self) -> float:
        return float(self.returns.mean())

    def __repr__(self) -> str:
        return f"<Returns: {self.mean_return:.4g} on average over {len(self.returns)} episodes>"

    def to_dict(self) -> dict[str, Any]:
        """The means, ready for JSON."""
        return {
            "episodes": len(self.returns),
            "return": self.mean_return,
            "length": float(self.lengths.mean()),
            "decisions": float(self.decisions.mean()),
            "terminated": float(self.terminated.mean()),
        }


class Played(NamedTuple):
    """One step of the episodes that are still going. Each field has a leading axis of them."""

    episodes: Array  # their numbers
    is_decision: Array  # the controller has just picked
    picks: Array
    step: Step


def play_agent(
    agent: Agent, world: World, episodes: int, horizon: int, seed: int
) -> Iterator[Played]:
    seeds = evaluation_rng(seed).integers(2**31, size=episodes)
    for first in range(0, episodes, world.copies):
        batch = seeds[first : first + world.copies]
        live, running = np.arange(len(batch)), Running(agent.options, len(batch))
        rows = world.reset(live, batch)
        for _ in range(horizon):
            is_decision = running.is_over[live]
            step = world.step(live, running.commands(rows, agent.choose)[live])
            rows[live] = step.rows
            running.advance(rows)
            yield Played(first + live, is_decision, running.picks[live], step)
            live = live[~(step.terminated | step.truncated)]
            if not len(live):
                break


def measure_agent(agent: Agent, world: World, episodes: int, horizon: int, seed: int) -> Returns:
    result = Returns(*(np.zeros(episodes, kind) for kind in (float, int, int, bool)))
    for which, is_decision, _, step in play_agent(agent, world, episodes, horizon, seed):
        result.decisions[which] += is_decision
        result.returns[which] += step.rewards
        result.lengths[which] += 1
        result.terminated[which] = step.terminated
    return result
