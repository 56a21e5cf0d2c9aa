"""A task that primitive actions never stumble on, solved over skills. About five minutes.

python examples/far_goal.py
"""

import gymnasium
import numpy as np

import etude

GOAL, RADIUS = np.array([12.0, 9.0]), 2.0  # 15 m from the start


def make_ant():
    return gymnasium.make(
        "Ant-v5", terminate_when_unhealthy=False, include_cfrc_ext_in_observation=False
    )


class FarGoal(gymnasium.Wrapper):
    """Reward 1, and the end of the episode, near the goal. Nothing is paid elsewhere."""

    def __init__(self):
        super().__init__(make_ant())

    def step(self, action):
        obs, _, _, truncated, info = self.env.step(action)
        is_there = bool(np.hypot(*(GOAL - [info["x_position"], info["y_position"]])) < RADIUS)
        return obs, float(is_there), is_there, truncated, info


if __name__ == "__main__":
    skills = etude.discover(make_ant, "metra")
    agent = etude.solve(FarGoal, skills, steps=500_000)
    print(f"{etude.evaluate(agent, FarGoal).mean_return:.0%} of episodes reach the goal.")
