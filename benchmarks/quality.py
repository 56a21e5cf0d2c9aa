"""The figures in docs/results.md: run `etude discover`, then measure the skills on fresh episodes.

    python benchmarks/quality.py taxi point cheetah ant hopper

Finished runs under --out are measured again but not repeated, and unfinished ones are resumed.
"""

import argparse
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from timing import ETUDE, EXAMPLES, timed

import etude

EVALUATION_SEED = 1000
sys.path.append(str(EXAMPLES))


def taxi(run: Path) -> str:
    """From each of Taxi's 300 starts: is the passenger carried to both free stands, and back?"""
    from taxi import make_taxi

    skills, env = etude.load(run), make_taxi()
    seed_of: dict[str, int] = {}
    for seed in range(10_000):
        seed_of.setdefault(repr(env.reset(seed=seed)[0]), seed)

    def end(z: int, seed: int) -> dict[str, Any] | None:
        obs, info = env.reset(seed=seed)
        execution = skills.start(z, obs, info)
        while (action := execution.act(obs, info)) is not None:
            obs, _, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                return None
        return obs

    carriers = [z for z in range(skills.space.n) if skills.target(z) == "passenger"]
    solved = 0
    for seed in seed_of.values():
        start = env.reset(seed=seed)[0]
        ends = filter(None, (end(z, seed) for z in carriers))
        reached = {obs["passenger"] for obs in ends if (obs["taxi"] == start["taxi"]).all()}
        solved += reached >= {0, 1, 2, 3} - {start["passenger"], start["destination"]}
    return f"{solved} of {len(seed_of)} starts"


def point(run: Path) -> str:
    evaluation = etude.evaluate(run, episodes=800, seed=EVALUATION_SEED)
    ours, theirs = evaluation.trained.closest_pair, evaluation.untrained.closest_pair
    return (
        f"accuracy {evaluation.trained.accuracy:.1%}, closest two {ours:.2f} apart, "
        f"untrained {theirs:.2f} ({ours / theirs:.1f}×)"
    )


def cheetah(run: Path) -> str:
    rollouts = etude.evaluate(run, seed=EVALUATION_SEED).rollouts
    metres = rollouts.paths[:, -1, 0] - rollouts.paths[:, 0, 0]
    means = [metres[rollouts.codes[:, 0] * sign > 0].mean() for sign in (1, -1)]
    return f"{max(means):.1f} m forward, {-min(means):.1f} m backward"


def cells(run: Path) -> str:
    evaluation = etude.evaluate(run, seed=EVALUATION_SEED)
    return f"{evaluation.trained.cells:,} cells, untrained {evaluation.untrained.cells}"


def falls(run: Path) -> str:
    evaluation = etude.evaluate(run, seed=EVALUATION_SEED)
    ours, theirs = evaluation.trained, evaluation.untrained
    return (
        f"{ours.fall_rate:.0%} falls, {ours.reach:.2f} from the start; "
        f"untrained {theirs.fall_rate:.0%}, {theirs.reach:.2f}"
    )


def goals(run: Path) -> str:
    """Twenty random goals, 1 to 4 from the start. The skill is chosen again at every step."""
    from point import Point

    skills, env, rng = etude.load(run), Point(), np.random.default_rng(EVALUATION_SEED)
    misses = []
    for seed in range(20):
        (obs, _), angle, truncated = env.reset(seed=seed), rng.uniform(0, 2 * np.pi), False
        goal = obs + rng.uniform(1, 4) * np.array([np.cos(angle), np.sin(angle)])
        while not truncated:
            obs, _, _, truncated, _ = env.step(skills.start(skills.toward(goal, obs), obs).act(obs))
        misses.append(np.linalg.norm(obs - goal))
    return f"{sum(miss <= 0.3 for miss in misses)} of 20 within 0.3, median {np.median(misses):.2f}"


def outcomes(run: Path) -> str:
    scores = etude.evaluate(run, episodes=1600, seed=EVALUATION_SEED).trained
    return f"{scores.outcomes:.1f} outcomes, {scores.fall_rate:.0%} falls"


class Case(NamedTuple):
    env: str
    flags: str
    measure: Callable[[Path], str]


ANT = "--env-kwargs terminate_when_unhealthy=false include_cfrc_ext_in_observation=false"
CASES = {
    "taxi": Case(f"{EXAMPLES}/taxi.py:make_taxi", "--method focused-vic", taxi),
    "point": Case(f"{EXAMPLES}/point.py:Point", "--method diayn --skills 8", point),
    "cheetah": Case("HalfCheetah-v5", "--method metra", cheetah),
    "ant": Case("Ant-v5", f"--method metra --steps 1.5M {ANT}", cells),
    "hopper": Case("Hopper-v5", "--method metra", falls),
    "goals-metra": Case(f"{EXAMPLES}/point.py:Point", "--method metra --steps 50k", goals),
    "goals-lsd": Case(f"{EXAMPLES}/point.py:Point", "--method lsd --steps 50k", goals),
    "goals-dads": Case(f"{EXAMPLES}/point.py:Point", "--method dads", goals),
    "lake": Case("FrozenLake8x8-v1", "--method vic --skills 8", outcomes),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", choices=CASES)
    parser.add_argument("--seeds", nargs="+", default=["0", "1", "2"])
    parser.add_argument("--flags", default="", help="more for `etude discover`, as for an ablation")
    parser.add_argument("--out", type=Path, default=Path("runs/quality"))
    options = parser.parse_args()
    variant = hashlib.sha256(options.flags.encode()).hexdigest()[:6] if options.flags else "default"
    for name in options.cases:
        case = CASES[name]
        for seed in options.seeds:
            run = options.out / f"{name}-{variant}-{seed}"
            if (run / "config.json").exists():
                timed([*ETUDE, "resume", run])
                cost = "resumed, so not timed"
            else:
                flags = f"{case.flags} {options.flags} --seed {seed}".split()
                cost = str(timed([*ETUDE, "discover", case.env, *flags, "--out", run]))
            print(f"{name} {options.flags} seed {seed}: {case.measure(run)}; {cost}", flush=True)


if __name__ == "__main__":
    main()
