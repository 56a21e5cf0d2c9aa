"""Train Stable-Baselines3's PPO to choose among discovered skills.

pip install stable-baselines3
"""

import gymnasium
import numpy as np
from point import Point
from stable_baselines3 import PPO

import etude


class Reach(gymnasium.Wrapper):
    """A sparse task: reward 1, and the end of the episode, within 1 of (3, -3)."""

    def step(self, action):
        obs, _, _, truncated, info = self.env.step(action)
        arrived = bool(np.linalg.norm(obs - [3, -3]) < 1)
        return obs, float(arrived), arrived, truncated, info


def solve_with_ppo(skills, decisions=4000):
    task = etude.SkillEnv(Reach(Point()), skills, hold=10)
    agent = PPO("MlpPolicy", task, n_steps=256, seed=0, device="cpu").learn(decisions)
    steps_used, successes = task.primitive_steps, 0
    for seed in range(20):
        (obs, _), terminated, truncated = task.reset(seed=seed), False, False
        while not (terminated or truncated):
            obs, _, terminated, truncated, _ = task.step(agent.predict(obs, deterministic=True)[0])
        successes += terminated
    return successes, steps_used


if __name__ == "__main__":
    successes, steps_used = solve_with_ppo(etude.discover(Point, "metra", steps=30_000))
    print(f"{successes} of 20 episodes reach the goal, after {steps_used:,} primitive steps")
