"""Tiny environments that check how they are used."""

import os
import sys
import time

import gymnasium
import numpy as np
from gymnasium import spaces

import etude
from etude.skills.separate import SeparateSkills


class Toy(gymnasium.Env):
    """Fails on an illegal action, and on a step after an ending."""

    limit = 50
    ended = True

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.age, self.ended = 0, False
        self.begin()
        return self.observe(), self.info()

    def step(self, action):
        assert not self.ended, "stepped after an ending"
        assert action in self.action_space, f"illegal action {action!r}"
        if isinstance(self.action_space, spaces.Box):
            assert isinstance(action, np.ndarray) and action.dtype == self.action_space.dtype
        terminated = bool(self.move(action))
        self.age += 1
        truncated = self.age == self.limit
        self.ended = terminated or truncated
        return self.observe(), self.reward(), terminated, truncated, self.info()

    def begin(self):
        pass

    def move(self, action):
        pass

    def reward(self):
        return 0.0

    def info(self):
        return {}


class Point(Toy):
    observation_space = spaces.Box(-np.inf, np.inf, (2,), np.float64)
    action_space = spaces.Box(-1, 1, (2,), np.float32)

    def __init__(self, speed=0.1, scale=(1, 1), offset=0.0, pit=np.inf):
        self.speed, self.scale, self.offset, self.pit = speed, np.array(scale), offset, pit

    def begin(self):
        self.position = self.np_random.uniform(-0.05, 0.05, 2)

    def move(self, action):
        self.position += self.speed * action
        return self.position[0] > self.pit

    def observe(self):
        return self.position * self.scale + self.offset


class Yard(Point):
    """A point between walls. Its motors are askew, so that each moves both variables."""

    observation_space = spaces.Dict(
        x=spaces.Box(-1, 1, (1,), float), y=spaces.Box(-1, 1, (1,), float)
    )

    def move(self, action):
        self.position = np.clip(
            self.position + np.array([[0.1, 0.05], [0.05, 0.1]]) @ action, -1, 1
        )

    def observe(self):
        return {"x": self.position[:1], "y": self.position[1:]}


class DiscretePoint(Point):
    action_space = spaces.Discrete(5, start=-2)

    def move(self, action):
        return super().move(np.array([[1, 0], [0, 1], [0, 0], [-1, 0], [0, -1]])[action + 2])


class SlowPoint(Point):
    """Slow enough to be given worker processes, each of which leaves its id in `folder`."""

    def __init__(self, folder, fail_in_worker=False):
        super().__init__()
        self.fail = fail_in_worker and "etude.worlds.worker" in " ".join(sys.orig_argv)
        print("a chatty environment")
        (folder / str(os.getpid())).touch()

    def move(self, action):
        time.sleep(0.002)
        if self.fail:
            raise ZeroDivisionError("from the user's code")
        return super().move(action)


class Counter(Toy):
    """Observes (episode, step), so every true transition differs by (0, 1)."""

    observation_space = spaces.Box(0, np.inf, (2,), np.float64)
    action_space = spaces.Discrete(2)

    def __init__(self, limit=3):
        self.limit, self.state = limit, np.zeros(2)

    def begin(self):
        self.state[:] = self.state[0] + 1, 0

    def move(self, action):
        self.state[1] += 1

    def observe(self):
        return self.state  # the same array every time


class Switches(Toy):
    """The vase lies on the short way to the lamp, and breaks when entered."""

    LAMP, VASE = (2, 4), (2, 3)
    MOVES = np.array([[-1, 0], [1, 0], [0, -1], [0, 1]])
    observation_space = spaces.Dict(
        pos=spaces.MultiDiscrete([5, 5]), lamp=spaces.Discrete(2), vase=spaces.Discrete(2)
    )
    action_space = spaces.Discrete(4)

    def __init__(self, slip=0.0, pit=None):
        self.slip, self.pit = slip, pit

    def begin(self):
        self.pos, self.lamp, self.vase = self.np_random.integers((5, 2)), 0, 0

    def move(self, action):
        if self.np_random.random() < self.slip:
            action = self.np_random.integers(4)
        self.pos = np.clip(self.pos + self.MOVES[action], 0, 4)
        self.lamp |= tuple(self.pos) == self.LAMP
        self.vase |= tuple(self.pos) == self.VASE
        return tuple(self.pos) == self.pit

    def observe(self):
        return {"pos": self.pos, "lamp": self.lamp, "vase": self.vase}


class Spaces(Toy):
    """Any two spaces. Observations are random, and every action is remembered."""

    limit = 10

    def __init__(self, observations, actions):
        self.observation_space, self.action_space, self.actions = observations, actions, []

    def begin(self):
        self.observation_space.seed(int(self.np_random.integers(1000)))

    def move(self, action):
        self.actions.append(action)

    def observe(self):
        return self.observation_space.sample()


class TimeIsUp(gymnasium.Wrapper):
    """Reports the time limit as termination, as many home-made environments do."""

    def step(self, action):
        obs, reward, terminated, truncated, info = self.env.step(action)
        return obs, reward, terminated or truncated, False, info


def discover(env, method, steps=1600, **options):
    return etude.discover(env, method, steps=steps, progress=False, **options)


def execute(skills, z, env, seed=0, most=200):
    """Run one skill as the README does. Returns the observations, and the actions."""
    obs, info = env.reset(seed=seed)
    run, seen, actions = skills.start(z, obs, info), [obs], []
    while len(actions) < most and (action := run.act(obs, info)) is not None:
        obs, _, terminated, truncated, info = env.step(action)
        seen.append(obs)
        actions.append(action)
        if terminated or truncated:
            break
    return seen, actions


def same_arrays(a, b):
    return a.arrays.keys() == b.arrays.keys() and all(
        np.array_equal(a.arrays[name], b.arrays[name]) for name in a.arrays
    )


class Errand(Switches):
    """Reward 1, and the end of the episode, in the bottom left corner once the lamp is lit."""

    def move(self, action):
        super().move(action)
        return self.reward()

    def reward(self):
        return float(self.lamp and tuple(self.pos) == (4, 0))


class Eastward(Point):
    def reward(self):
        return self.position[0]


def solve(task, skills, steps, **options):
    return etude.solve(task, skills, steps=steps, progress=False, **options)


def steady(like, *actions):
    """Skills that each repeat one action."""
    members = [
        {"mean": np.zeros(2), "scale": np.ones(2)}
        | {"actor/0/0": np.zeros((2, 5)), "actor/0/1": np.array([*np.arctanh(action), 0, 0, 0])}
        for action in actions
    ]
    return SeparateSkills.of(like.header, members)
