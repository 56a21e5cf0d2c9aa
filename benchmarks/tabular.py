"""The default tabular learner beside the `paper` preset, and on larger maps. Use an idle machine.

python benchmarks/tabular.py learners maps
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import ETUDE, timed

import etude
from etude.papers.focused.truth import Truth

FOUR_ROOMS = "etude/FourRooms-v0"
BUDGETS = (20_000, 40_000, 80_000, 160_000, 320_000)


def clean_fetches(truth: Truth, skills: etude.Skills, limit: int | None = None) -> float:
    choices = truth.choices(skills)
    return truth.clean_fetches(truth.finals(choices._replace(limit=limit or choices.limit), 0))


def learners(seeds: list[int]) -> None:
    """Times are of `discover`, once Python has imported and compiled both learners."""
    truth = Truth(FOUR_ROOMS)

    def run(preset: str, steps: int | None, seed: int) -> tuple[float, float]:
        began = time.perf_counter()
        options = {"preset": preset, "steps": steps, "seed": seed, "progress": False}
        skills = etude.discover(FOUR_ROOMS, "focused-vic", **options)
        return time.perf_counter() - began, clean_fetches(truth, skills, limit=60)

    for preset in "paper", "default":
        run(preset, 20_000, 0)
    leads = []
    for seed in seeds:
        slow, level = run("paper", None, seed)
        for steps in BUDGETS:
            fast, rate = run("default", steps, seed)
            if rate >= level:
                break
        leads.append(slow / fast if rate >= level else 0)
        print(
            f"seed {seed}: paper {level:.1%} in {slow:.1f} s; "
            f"default {rate:.1%} in {fast:.2f} s and {steps:,} steps",
            flush=True,
        )
    print(f"median: {statistics.median(leads):.0f}× sooner")


def four_rooms(side: int) -> str:
    """Four rooms of `side` × `side`, with a tool in each."""
    cells = np.full((2 * side + 3,) * 2, "#")
    for row in 1, side + 2:
        for column in 1, side + 2:
            cells[row : row + side, column : column + side] = "."
            cells[row + side // 3, column + side // 3] = "T"
        cells[row + side // 2, side + 1] = cells[side + 1, row + side // 2] = "."
    return "\n".join(map("".join, cells))


def maps(seeds: list[int]) -> None:
    """Times are of the whole command."""
    with tempfile.TemporaryDirectory() as temporary:
        for side in 5, 9, 16:
            path, run = Path(temporary, f"{side}.txt"), Path(temporary, str(side))
            path.write_text(four_rooms(side))
            flags = f"--method focused-vic --env-kwargs map={path} --seed {seeds[0]} --out {run}"
            cost = timed([*ETUDE, "discover", "etude/Grid-v0", *flags.split()])
            truth = Truth("etude/Grid-v0", map=path)
            megabytes = (run / "skills.safetensors").stat().st_size / 2**20
            print(
                f"{len(truth.table.states):,} states: {cost}; file {megabytes:.0f} MB; "
                f"{clean_fetches(truth, etude.load(run)):.1%} clean fetches",
                flush=True,
            )


if __name__ == "__main__":
    parts = {"learners": learners, "maps": maps}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2, 3, 4])
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options.seeds)
