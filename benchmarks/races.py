"""The races, and the judge that times and scores every contestant alike.

The peers import this in their own environments, so it knows nothing of etude.
"""

import json
import sys
import time
from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import gymnasium
import numpy as np

ANT = {"terminate_when_unhealthy": False, "include_cfrc_ext_in_observation": False}


def episode(env, act, seed, horizon):
    """Its return, and its path in the plane."""
    (obs, info), total, path = env.reset(seed=1000 + seed), 0.0, []
    for _ in range(horizon):
        obs, reward, terminated, truncated, info = env.step(act(obs, info))
        total += float(reward)
        path.append([info.get("x_position", 0), info.get("y_position", 0)])
        if terminated or truncated:
            break
    return total, np.array(path)


# A measure takes the environment, the horizon, and `actor(turn)`, which gives an episode's policy.
def mean_return(env, horizon, actor):
    return np.mean([episode(env, actor(turn), turn, horizon)[0] for turn in range(3)])


def cells(env, horizon, actor):
    """Unit cells visited in 48 episodes."""
    paths = [episode(env, actor(turn), turn, horizon)[1] for turn in range(48)]
    return len(np.unique(np.floor(np.concatenate(paths)) + 0.0, axis=0))


def spread(env, horizon, actor):
    """Metres between the ends of two of five skills from one start, on average."""
    ends = [[episode(env, actor(z), seed, horizon)[1][-1] for z in range(5)] for seed in range(8)]
    return np.mean([np.linalg.norm(a - b) for row in ends for a, b in combinations(row, 2)])


class Race(NamedTuple):
    peer: str
    env: str
    measure: Callable | None  # None: the score is the steps taken
    horizon: int
    level: float | None = None  # None: the peer's median score when it is stopped
    patience: float = 1200  # seconds until a contestant is stopped
    cores: int = 1
    method: str | None = None  # None: learn the task's reward
    skills: int | None = None
    kwargs: dict | None = None

    def make(self):
        return gymnasium.make(self.env, **self.kwargs or {})


RACES = {
    "diayn": Race("qdax", "Ant-v5", spread, 100, method="diayn", skills=5, kwargs=ANT),
    "dads": Race("qdax-dads", "Ant-v5", spread, 100, method="dads", skills=5, kwargs=ANT),
    "metra": Race("paper", "Ant-v5", cells, 200, method="metra", kwargs=ANT),
    "lsd": Race("paper", "Ant-v5", cells, 200, method="lsd", kwargs=ANT),
    "disk": Race("paper", "HalfCheetah-v5", cells, 200, method="disk", skills=3),
    "sac-cheetah": Race("sbx", "HalfCheetah-v5", mean_return, 1000, 4000, 600, cores=2),
    "sac-hopper": Race("sbx", "Hopper-v5", mean_return, 1000, 1500, 600, cores=2),
    "sac-pendulum": Race("sbx", "Pendulum-v1", mean_return, 200, -200, 600, cores=2),
    "sac-alike": Race("sbx", "HalfCheetah-v5", None, 1000, 16_000, 600, cores=2),
}


class Judge:
    """Prints a line of JSON for each evaluation, and ends the process at the level or the limit.

    The clock began when the process was launched, and stands still during evaluations.
    """

    def __init__(self, race, level, began):
        self._race, self._level, self._began = race, level, began
        self._due = 0.0

    def is_due(self):
        """Evaluations are 5% of the time so far apart; while a level is being set, a minute."""
        return time.time() - self._began >= self._due

    def evaluate(self, actor, steps):
        race, seconds = self._race, time.time() - self._began
        score = float(race.measure(race.make(), race.horizon, actor) if race.measure else steps)
        print(json.dumps({"seconds": seconds, "steps": steps, "score": score}), flush=True)
        if score >= self._level or seconds >= race.patience:
            sys.exit()
        gap = 60 if self._level == np.inf else 0.05 * seconds * bool(race.measure)
        self._began, self._due = time.time() - seconds, min(seconds + gap, race.patience)
