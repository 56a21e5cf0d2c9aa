"""One run of a race: train until a noise-free evaluation reaches a level, or time is up.

It prints the seconds, the steps and the best return as JSON. The clock starts before the imports
and stands still during evaluations. `race.py` calls it, for the peers in their own environment.
"""

import importlib
import json
import sys
import time

BUDGET = 1_000_000
EPISODES = 3


class Finished(Exception):
    pass


class Judge:
    def __init__(self, env, level, most_seconds):
        self.env, self.level, self.most_seconds = env, level, most_seconds
        self.began, self.best = time.perf_counter(), -float("inf")

    def seconds(self):
        return time.perf_counter() - self.began

    def evaluate(self, act, steps):
        import gymnasium

        seconds, env, total = self.seconds(), gymnasium.make(self.env), 0.0
        for episode in range(EPISODES):
            (obs, _), is_over = env.reset(seed=1000 + episode), False
            while not is_over:
                obs, reward, terminated, truncated, _ = env.step(act(obs))
                total, is_over = total + float(reward), terminated or truncated
        self.best = max(self.best, total / EPISODES)
        self.began = time.perf_counter() - seconds
        if self.best >= self.level or seconds >= self.most_seconds or steps >= BUDGET:
            raise Finished({"seconds": seconds, "steps": steps, "best": self.best})


def run_etude(judge, seed):
    import etude

    def callback(row, agent):
        judge.evaluate(agent.act, row["steps"])

    etude.solve(judge.env, steps=BUDGET, seed=seed, callback=callback, progress=False)


def run_peer(library, judge, seed):
    """Its defaults (2 × 256, batch 256, an update a step), with RL Zoo's changes for the task."""
    is_small = judge.env.startswith("Pendulum")
    tuned = {"learning_rate": 1e-3} if is_small else {"learning_starts": 10_000}
    model = importlib.import_module(library).SAC("MlpPolicy", judge.env, seed=seed, **tuned)

    def callback(*_):
        steps = model.num_timesteps
        if steps % (500 if is_small else 4000) == 0 or judge.seconds() >= judge.most_seconds:
            judge.evaluate(lambda obs: model.predict(obs, deterministic=True)[0], steps)
        return True

    model.learn(BUDGET, callback=callback)


if __name__ == "__main__":
    library, env, level, most_seconds, seed = sys.argv[1:]
    judge = Judge(env, float(level), float(most_seconds))
    try:
        run_etude(judge, int(seed)) if library == "etude" else run_peer(library, judge, int(seed))
    except Finished as finished:
        print(json.dumps(finished.args[0]))
