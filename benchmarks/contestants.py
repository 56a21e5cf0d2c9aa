"""One run of a race. `race.py` calls it, for a peer in the peer's own environment."""

import sys
from functools import partial

import numpy as np
from races import RACES, Judge

BUDGET = 1_000_000
# A DISk skill is frozen when its share of the budget ends, so the preset's must fit the limit.
DISK_STEPS = {"default": None, "paper": 15_000}


def etude_solve(race, judge, seed):
    import etude

    def callback(row, agent):
        judge.evaluate(lambda _: agent.act, row["steps"])

    alike = {"width": 256, "batch": 256, "steps_per_update": 1, "return_steps": 1}
    learner = None if race.measure else alike | {"learning_rate": 3e-4}
    options = {"steps": BUDGET, "seed": seed, "learner": learner, "progress": False}
    etude.solve(race.env, callback=callback, **options)


def etude_discover(race, judge, seed, preset="default"):
    from etude.api import discovery

    def actor(skills, turn):
        skills.space.seed(turn)
        z, runs = turn % skills.space.n if race.skills else skills.space.sample(), []

        def act(obs, info):
            runs[:] = runs or [skills.start(z, obs, info)]
            return runs[0].act(obs, info)

        return act

    class Watched(discovery.Discovery):
        """`discover`'s callback is not given the skills so far."""

        def _after_round(self, row):
            if "kept" in row if "attempt" in row else judge.is_due():
                judge.evaluate(partial(actor, self._trainer.finish()[0]), row["steps"])

    discovery.Discovery = Watched
    discovery.discover(
        race.env,
        race.method,
        env_kwargs=race.kwargs,
        preset=preset,
        skills=race.skills,
        horizon=race.horizon,
        steps=DISK_STEPS[preset] if race.method == "disk" else BUDGET,
        seed=seed,
        progress=False,
    )


def sbx(race, judge, seed):
    """Its defaults (2 × 256, batch 256, an update a step), with RL Zoo's changes for the task."""
    from sbx import SAC

    tuned = {"learning_starts": 10_000}
    if race.env.startswith("Pendulum"):
        tuned = {"learning_rate": 1e-3}
    if not race.measure:
        tuned = {"learning_starts": 3200, "policy_delay": 2}  # as etude's learner
    model = SAC("MlpPolicy", race.env, seed=seed, **tuned)

    def act(obs, _):
        return model.predict(obs, deterministic=True)[0]

    def callback(*_):
        if model.num_timesteps % 100 == 0 and judge.is_due():
            judge.evaluate(lambda _: act, model.num_timesteps)
        return True

    model.learn(BUDGET, callback=callback)


def qdax(race, judge, seed):
    """Its own training step, with the settings of its notebooks."""
    from qdax_skills import train

    for steps, act in train(race, seed):
        if judge.is_due():
            judge.evaluate(lambda z, act=act: lambda obs, _: np.asarray(act(obs, z)), steps)


if __name__ == "__main__":
    name, who, seed, level, began = sys.argv[1:]
    race = RACES[name]
    run = {
        "etude": etude_discover if race.method else etude_solve,
        "paper": partial(etude_discover, preset="paper"),
        "qdax": qdax,
        "qdax-dads": qdax,
        "sbx": sbx,
    }[who]
    run(race, Judge(race, float(level), float(began)), int(seed))
