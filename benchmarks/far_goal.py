"""Success on examples/far_goal.py: METRA's skills beside primitive actions. It can be resumed.

python benchmarks/far_goal.py
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timing import ETUDE, EXAMPLES, timed

import etude
from etude.core.machine import cores

BODY, TASK = (f"{EXAMPLES}/far_goal.py:{name}" for name in ("make_ant", "FarGoal"))
WHERE = "--observe obs info.x_position info.y_position"  # what the agent over skills sees too


def finish(command: str, run: Path) -> dict:
    is_begun = (run / "config.json").exists()
    timed([*ETUDE, "resume", run] if is_begun else [*ETUDE, *command.split(), "--out", run])
    return json.loads((run / "evaluation.json").read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs="+", default=["0", "1", "2"])
    parser.add_argument("--out", type=Path, default=Path("runs/far-goal"))
    options = parser.parse_args()
    budget = etude.METRA.default_steps

    def report(agent: str, steps: int, seed: str) -> None:
        flags = WHERE
        if agent == "skills":
            flags = f"--skills {options.out / f'metra-{seed}'}"
            finish(f"discover {BODY} --method metra --seed {seed}", options.out / f"metra-{seed}")
        command = f"solve {TASK} {flags} --steps {steps} --seed {seed}"
        means = finish(command, options.out / f"{agent}-{steps}-{seed}")
        result = f"{means['return']:.0%} of {means['episodes']} in {means['length']:.0f} steps"
        print(f"{agent}, {steps:,} steps, seed {seed}: {result}", flush=True)

    agents = ("skills", 500_000), ("primitives", 500_000 + budget), ("primitives", 500_000)
    with ThreadPoolExecutor(cores()) as pool:
        for job in [pool.submit(report, *a, seed) for a in agents for seed in options.seeds]:
            job.result()


if __name__ == "__main__":
    main()
