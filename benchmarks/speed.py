"""The figures in the speed table of docs/results.md. Run it on an idle machine.

python benchmarks/speed.py
"""

import statistics
import tempfile
import timeit
from pathlib import Path

import gymnasium
from timing import ETUDE, timed

import etude

WORLDS = Path(__file__).with_name("worlds.py")
RUNS = {
    "neural, 2 ms a step": f"{WORLDS}:Slow --method metra --steps 20k",
    "neural, Humanoid": "Humanoid-v5 --method metra --steps 120k",
    "neural, Pendulum": "Pendulum-v1 --method metra --steps 50k",
}


def main() -> None:
    seconds = statistics.median(timed([*ETUDE, "--help"]).seconds for _ in range(9))
    print(f"etude --help: {seconds:.2f} s")
    with tempfile.TemporaryDirectory() as temporary:
        for name, arguments in RUNS.items():
            run = Path(temporary, name)
            cost = timed([*ETUDE, "discover", *arguments.split(), "--out", run])
            print(f"{name}: {cost}", flush=True)
        print(f"etude evaluate, Pendulum: {timed([*ETUDE, 'evaluate', run])}")
        skills = etude.load(run)
        print(f"etude.load: {timeit.timeit(lambda: etude.load(run), number=100) * 10:.1f} ms")
    obs, info = gymnasium.make("Pendulum-v1").reset(seed=0)
    execution = skills.start(skills.space.sample(), obs, info)
    print(f"act: {timeit.timeit(lambda: execution.act(obs, info), number=10_000) * 100:.0f} µs")


if __name__ == "__main__":
    main()
