"""A task that primitive actions never stumble on, solved over skills. About seven minutes.

python examples/far_goal.py
"""

import gymnasium
import numpy as np

import etude

GOAL, RADIUS = np.array([12.0, 9.0]), 2.0  # 15 m from the start
HOLD = 50  # skills that are switched in training too do not trip when a controller switches them
DISCOVERY_STEPS, TASK_STEPS = 800_000, 500_000


def make_ant():
    """Its episode ends when it lands on its back, so skills learn not to."""
    return gymnasium.make(
        "Ant-v5", healthy_z_range=(0.3, 2.0), include_cfrc_ext_in_observation=False
    )


class FarGoal(gymnasium.Wrapper):
    """Reward 1, and the end of the episode, near the goal. Nothing is paid elsewhere."""

    def __init__(self):
        super().__init__(make_ant())

    def step(self, action):
        obs, _, has_fallen, truncated, info = self.env.step(action)
        is_there = bool(np.hypot(*(GOAL - [info["x_position"], info["y_position"]])) < RADIUS)
        return obs, float(is_there), is_there or has_fallen, truncated, info


if __name__ == "__main__":
    skills = etude.discover(make_ant, etude.METRA(hold=HOLD), steps=DISCOVERY_STEPS)
    agent = etude.solve(FarGoal, skills, steps=TASK_STEPS)
    print(f"{etude.evaluate(agent, FarGoal).mean_return:.0%} of episodes reach the goal.")
