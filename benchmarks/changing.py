"""How much `continual` wins back when a Swimmer's joint fails. Nothing was tuned on it.

python benchmarks/changing.py
"""

import argparse
import sys

from timing import EXAMPLES

import etude

sys.path.append(str(EXAMPLES))
from failing_joint import grow, make_broken, make_sound


def cells(skills: etude.Skills, env: object, seed: int) -> int:
    return etude.evaluate(skills, env, seed=seed).trained.cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(5))
    for seed in parser.parse_args().seeds:
        old, grown = grow(seed, progress=False)
        before = cells(old, make_sound, seed)
        after, regained = (cells(skills, make_broken, seed) for skills in (old, grown))
        print(
            f"seed {seed}: {old.header.prior} cover {before} cells, and {after} once the joint "
            f"fails; {grown.header.prior} then cover {regained}, or {regained / after:.1f}×",
            flush=True,
        )
