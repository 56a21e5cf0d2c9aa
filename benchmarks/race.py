"""Time etude beside a peer, to the same quality. Use an idle Linux machine.

python benchmarks/race.py diayn dads metra lsd disk sac-cheetah sac-hopper sac-pendulum sac-alike

Each run starts with an empty cache, on cores of its own. Finished runs under --out are kept.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from statistics import median

from races import RACES
from timing import COLD

PACKAGES = {
    "sbx": ["sbx-rl"],
    "qdax": ["qdax"],
    "qdax-dads": ["qdax", "jax<0.7"],  # with a later JAX, its DADS fails to import
}
PYTHONS = {"qdax-dads": "3.13"}  # the last that this JAX is built for
UV = [sys.executable, "-m", "uv", "--quiet"]


def python_of(who: str, out: Path) -> Path:
    if who not in PACKAGES:
        return Path(sys.executable)
    python, done = out / who / "bin" / "python", out / who / "installed"
    if not done.exists():
        version = PYTHONS.get(who, sys.executable)
        subprocess.run([*UV, "venv", "--clear", "--python", version, out / who], check=True)
        install = [*UV, "pip", "install", "--compile-bytecode", "--python", python]
        subprocess.run([*install, *PACKAGES[who], "gymnasium[mujoco]"], check=True)
        done.touch()
    return python


def curves(runs: list[tuple[str, str, int, float]], out: Path) -> list[list[dict]]:
    """Runs are (race, contestant, seed, level), and their races take equally many cores."""
    pythons = {who: python_of(who, out) for _, who, _, _ in runs}
    cores, each, free = sorted(os.sched_getaffinity(0)), RACES[runs[0][0]].cores, SimpleQueue()
    for first in range(0, len(cores) - each + 1, each):
        free.put(",".join(map(str, cores[first : first + each])))

    def curve(run: tuple[str, str, int, float]) -> list[dict]:
        if not (path := out / "{}-{}-{}-{:g}.jsonl".format(*run)).exists():
            script, own = Path(__file__).with_name("contestants.py"), free.get()
            command = ["taskset", "-c", own, pythons[run[1]], script, *map(str, run)]
            with (partial := path.with_suffix(".partial")).open("w") as file:
                try:
                    subprocess.run([*command, str(time.time())], env=COLD, stdout=file, check=True)
                finally:
                    free.put(own)
            partial.rename(path)
        return [json.loads(line) for line in path.read_text().splitlines() if line[:1] == "{"]

    with ThreadPoolExecutor(free.qsize()) as threads:
        return list(threads.map(curve, runs))


def median_seconds(who: str, runs: list[list[dict]], level: float) -> float:
    """Infinite if most seeds fell short."""
    times = []
    for curve in runs:
        point = next((point for point in curve if point["score"] >= level), curve[-1])
        times.append(point["seconds"] if point["score"] >= level else math.inf)
        print(
            f"  {who} {'reached' if point['score'] >= level else 'stopped at'} {point['score']:.5g}"
            f" in {point['seconds']:.1f} s and {point['steps']:,} steps;"
            f" its last score was {curve[-1]['score']:.5g}"
        )
    return median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="+", choices=RACES)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--out", type=Path, default=Path("runs/race"))
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)

    def peer_runs(name: str) -> list[tuple[str, str, int, float]]:
        return [(name, RACES[name].peer, s, RACES[name].level or math.inf) for s in given.seeds]

    if long := [run for name in given.races if RACES[name].cores == 1 for run in peer_runs(name)]:
        curves(long, given.out)  # all together, so that no core waits
    for name in given.races:
        race, theirs = RACES[name], curves(peer_runs(name), given.out)
        level = race.level or median(curve[-1]["score"] for curve in theirs)
        ours = curves([(name, "etude", seed, level) for seed in given.seeds], given.out)
        print(f"{name}, to {level:.5g}:")
        peer, own = median_seconds(race.peer, theirs, level), median_seconds("etude", ours, level)
        lead = f"{peer / own:.1f}×" if peer < math.inf else f"over {race.patience / own:.0f}×"
        print(f"  medians {own:.1f} s and {peer:.1f} s: {lead} sooner", flush=True)


if __name__ == "__main__":
    main()
