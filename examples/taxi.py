"""Gymnasium's Taxi, with its one-number observation decoded into named variables.

etude discover examples/taxi.py:make_taxi --method focused-vic
"""

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.wrappers import TransformObservation

import etude


def make_taxi(**kwargs):
    env = gymnasium.make("Taxi-v4", **kwargs)

    def decode(state):
        row, column, passenger, destination = env.unwrapped.decode(state)
        return {"taxi": np.array([row, column]), "passenger": passenger, "destination": destination}

    space = spaces.Dict(
        taxi=spaces.MultiDiscrete([5, 5]),
        passenger=spaces.Discrete(5),  # one of the four stands, or 4: in the taxi
        destination=spaces.Discrete(4),
    )
    return TransformObservation(env, decode, space)


if __name__ == "__main__":
    skills = etude.discover(make_taxi, "focused-vic", seed=0)
    env = make_taxi()
    for z in range(skills.space.n):
        start, info = obs, _ = env.reset(seed=1)
        run = skills.start(z, obs, info)
        while (action := run.act(obs, info)) is not None:
            obs, _, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                break
        print(
            f"skill {z:2} on {skills.target(z):9}  taxi {start['taxi']} -> {obs['taxi']}  "
            f"passenger {start['passenger']} -> {obs['passenger']}"
        )
