"""Train Stable-Baselines3's PPO to choose among discovered skills.

pip install stable-baselines3
"""

from point import Point
from reach import Reach
from stable_baselines3 import PPO

import etude


def solve_with_ppo(skills, decisions=4000):
    task = etude.SkillEnv(Reach(), skills, hold=10)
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
