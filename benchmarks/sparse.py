"""Success on examples/far_goal.py: METRA's skills beside primitive actions. It can be resumed.

python benchmarks/sparse.py skills primitives
"""

import argparse
import json
import sys
from pathlib import Path

from timing import ETUDE, EXAMPLES, timed

sys.path.append(str(EXAMPLES))
from far_goal import DISCOVERY_STEPS, HOLD, TASK_STEPS

BODY, TASK = (f"{EXAMPLES}/far_goal.py:{name}" for name in ("make_ant", "FarGoal"))


def finish(command: str, run: Path) -> None:
    is_begun = (run / "config.json").exists()
    timed([*ETUDE, "resume", run] if is_begun else [*ETUDE, *command.split(), "--out", run])


def report(agent: str, seed: str, out: Path) -> None:
    """Primitives see what the agent over skills sees, and get discovery's steps too."""
    flags = f"--observe obs info.x_position info.y_position --steps {TASK_STEPS + DISCOVERY_STEPS}"
    if agent == "skills":
        skills, method = out / f"metra-{seed}", f"--method metra --settings hold={HOLD}"
        finish(f"discover {BODY} {method} --steps {DISCOVERY_STEPS} --seed {seed}", skills)
        flags = f"--skills {skills} --steps {TASK_STEPS}"
    run = out / f"{agent}-{seed}"
    finish(f"solve {TASK} {flags} --seed {seed}", run)
    means = json.loads((run / "evaluation.json").read_text())
    log = map(json.loads, (run / "metrics.jsonl").read_text().splitlines())
    wins = [(row["steps"], row["episodes"] * row.get("return", 0)) for row in log]
    early = sum(count for steps, count in wins if steps <= TASK_STEPS)
    print(
        f"{agent}, seed {seed}: {means['return']:.0%} of {means['episodes']} episodes after "
        f"{wins[-1][0]:,} steps; {early:.0f} successes in the first {TASK_STEPS:,}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="+", choices=["skills", "primitives"])
    parser.add_argument("--seeds", nargs="+", default=["0", "1", "2"])
    parser.add_argument("--out", type=Path, default=Path("runs/far-goal"))
    options = parser.parse_args()
    for agent in options.agents:
        for seed in options.seeds:
            report(agent, seed, options.out)
