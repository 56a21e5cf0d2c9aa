"""Train every method briefly on each of Gymnasium's classic-control, toy-text and MuJoCo worlds.

python benchmarks/matrix.py --out runs/matrix

Each action is checked against its space. Finished rows are kept, so a rerun goes on.
"""

import argparse
import json
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import gymnasium

import etude
from etude.methods.table import METHODS

FAMILIES = ("classic_control", "toy_text", "mujoco")
STEPS = 1200


class Legal(gymnasium.Wrapper):
    def step(self, action):
        assert action in self.action_space, f"illegal action {action!r}"
        return super().step(action)


def environments() -> list[str]:
    """Gymnasium still lists versions that it can no longer make, which have no module."""
    places = {name: spec.entry_point for name, spec in gymnasium.registry.items()}
    families = tuple(f"gymnasium.envs.{family}" for family in FAMILIES)
    return [
        n for n, place in places.items() if isinstance(place, str) and place.startswith(families)
    ]


def outcome(env: str, method: str) -> str:
    """The engine that trained, or the refusal. Any other exception is a fault, and is raised."""
    try:
        skills = etude.discover(
            lambda: Legal(gymnasium.make(env)), method, steps=STEPS, progress=False
        )
    except etude.EtudeError as error:
        return f"refused: {error}"
    return skills.header.engine


def row(out: Path, env: str) -> dict[str, str]:
    warnings.simplefilter("ignore")  # of older versions
    if not (path := out / f"{env}.json").exists():
        try:
            gymnasium.make(env).close()
            outcomes = {method: outcome(env, method) for method in METHODS}
        except ImportError as error:
            outcomes = dict.fromkeys(METHODS, f"Gymnasium cannot make it: {error}")
        path.write_text(json.dumps(outcomes))
    return json.loads(path.read_text())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("envs", nargs="*", default=environments())
    parser.add_argument("--out", type=Path, default=Path("runs/matrix"))
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    alike: dict[tuple[tuple[str, str], ...], list[str]] = {}
    with ProcessPoolExecutor(mp_context=get_context("spawn"), max_tasks_per_child=1) as pool:
        for env, outcomes in zip(
            given.envs, pool.map(partial(row, given.out), given.envs), strict=True
        ):
            alike.setdefault(tuple(outcomes.items()), []).append(env)
    print("| Environments | Methods | Outcome |\n|---|---|---|")
    for outcomes, envs in alike.items():
        for kind in dict.fromkeys(kind for _, kind in outcomes):
            methods = [method for method, its in outcomes if its == kind]
            named = "all" if len(methods) == len(METHODS) else ", ".join(methods)
            print(f"| {', '.join(envs)} | {named} | {kind} |")
