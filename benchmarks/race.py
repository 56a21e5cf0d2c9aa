"""Time `solve`, with no skills, beside SBX's and Stable-Baselines3's SAC. Use an idle machine.

python benchmarks/race.py HalfCheetah-v5 Hopper-v5 Pendulum-v1
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from timing import COLD


class Race(NamedTuple):
    level: float
    patience: float  # a peer is stopped at this many times etude's median


RACES = {
    "HalfCheetah-v5": Race(4000, 20),
    "Hopper-v5": Race(1500, 2),
    "Pendulum-v1": Race(-200, 5),
}
PEERS = ("sbx", "stable_baselines3")


def peers_python(folder: Path) -> Path:
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        packages = ["sbx-rl", "torch==2.13.0", "gymnasium[mujoco]"]
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def median_seconds(python: Path, library: str, env: str, most: float, seeds: list[int]) -> float:
    """Infinite if most seeds fell short."""
    level, times = RACES[env].level, []
    for seed in seeds:
        arguments = map(str, (library, env, level, most, seed))
        command = [python, Path(__file__).with_name("contestants.py"), *arguments]
        run = json.loads(
            subprocess.run(command, env=COLD, check=True, stdout=subprocess.PIPE).stdout
        )
        times.append(run["seconds"] if run["best"] >= level else math.inf)
        print(
            f"{env} {library} seed {seed}: {'reached' if run['best'] >= level else 'stopped at'} "
            f"{run['best']:.0f} in {run['seconds']:.1f} s and {run['steps']:,} steps",
            flush=True,
        )
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("envs", nargs="+", choices=RACES)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--peers", type=Path, default=Path("runs/peers"), help="their environment")
    options = parser.parse_args()
    python = peers_python(options.peers)
    for env in options.envs:
        ours = median_seconds(Path(sys.executable), "etude", env, 600, options.seeds)
        most = RACES[env].patience * min(ours, 600)
        theirs = min(median_seconds(python, peer, env, most, options.seeds) for peer in PEERS)
        lead = f"{theirs / ours:.1f}×" if theirs < math.inf else f"over {most / ours:.0f}×"
        print(f"{env}: median {ours:.1f} s, {lead} sooner than the faster peer", flush=True)


if __name__ == "__main__":
    main()
