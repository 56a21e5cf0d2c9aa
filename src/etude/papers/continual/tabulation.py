"""Our figures beside the published ones."""

from collections.abc import Sequence

import numpy as np

from etude.core.arrays import Array
from etude.papers.continual import plan
from etude.papers.continual.results import Results
from etude.papers.paper import Result
from etude.report.tables import Table

PASSED = 32.05  # the far side of the fifth hurdle of `plan.MIXED`

_SETS = (plan.OURS, plan.UNTRAINED, *plan.BASELINES, plan.PAPER, *plan.ABLATIONS)


def tabulate(results: Results) -> dict[str, Table]:
    found = {
        "Maze": _maze(results),
        "Cheetah": _cheetah(results),
        "Gate": _gate(results),
        "Table 1": _returns(results),
    }
    return {title: table for title, table in found.items() if table.lines}


def _maze(results: Results) -> Table:
    lines = []
    for label in _SETS:
        layouts = [results.compositions("maze", label, place) for place in plan.MAZES]
        if seeds := min(map(len, layouts)):
            arrivals = np.array([[r["composed"]["arrivals"] for r in rs[:seeds]] for rs in layouts])
            through = f"{(arrivals >= 0.5).all(axis=0).sum()} of {seeds}"
            shares = (f"{share:.0%}" for share in arrivals.mean(axis=1))
            lines.append([label, _count(layouts[0]), *shares, through])
    note = (
        "Under each layout is the share of the master's episodes that enter the last cell of the "
        "open passage. A seed gets through a layout if half of its episodes do."
    )
    layouts_names = [place.name for place in plan.MAZES]
    return Table(["skills of", "skills", *layouts_names, "seeds through all"], lines, [note])


def _cheetah(results: Results) -> Table:
    lines = []
    for label in _SETS:
        if found := results.compositions("cheetah", label, plan.MIXED):
            together = np.array([np.median(r["composed"]["farthest"]) for r in found])
            alone = [np.median(np.max(r["alone"], axis=(2, 3)), axis=0).max() for r in found]
            passed = f"{(together > PASSED).sum()} of {len(found)}"
            lines.append([label, _count(found), _each(together), _each(alone), passed])
    note = (
        "Metres along tunnel-hurdles in 500 steps: each seed's median episode. The tunnel ends at "
        "12, and the fifth hurdle stands at 32."
    )
    headings = ["skills of", "skills", "composed", "best skill alone", "seeds past five hurdles"]
    return Table(headings, lines, [note])


def _gate(results: Results) -> Table:
    lines = []
    for part in plan.PARTS["gate"], plan.PARTS["ant"]:
        sets = results.discovered(part.name, plan.OURS)
        planted = results.used(part.name, plan.OURS, "plant", part.phases[-1])
        kind = "compose" if part.composed_in else "cover"
        for place in part.phases:
            kept, tried = (
                [
                    r.get("composed", r)["cells"]
                    for r in results.used(part.name, plan.OURS, kind, place, which)
                ]
                for which in ("kept", "all")
            )
            if not (kept and len(kept) == len(tried)):
                continue
            attempts = [attempt["kept"] for result in sets for attempt in result["attempts"]]
            refused = (
                f"{sum(not r[name]['kept'] for r in planted)} of {len(planted)}"
                for name in ("copy", "motionless")
            )
            counts = _each([result["kept"] for result in sets]), f"{1 - np.mean(attempts):.0%}"
            cells = _each(kept), _each(tried), f"{sum(kept) / sum(tried):.0%}"
            lines.append([place.name, *counts, *cells, *refused])
    headings = ["in", "kept of 10", "fewer", "cells, kept", "cells, all", "coverage"]
    note = (
        "Both sets are from one run: those that the gate kept, and all that were tried. The "
        "cheetah's cells are metres covered by a master over each set. Ant's are those of 48 "
        "episodes with one skill each. The last columns are two more skills put before the gate."
    )
    return Table([*headings, "copies dropped", "motionless dropped"], lines, [note])


def _returns(results: Results) -> Table:
    lines, tasks = [], (plan.MEDIUM, *plan.SEQUENCES)
    for label in plan.OURS, *plan.BASELINES, plan.PRIMITIVES, plan.PAPER:
        ours = [[result["return"] for result in results.solutions(label, task)] for task in tasks]
        if any(ours):
            lines.append([label, *map(_spread, ours)])
            if label in plan.PUBLISHED:
                lines.append([f"{label}, published", *plan.PUBLISHED[label]])
    note = (
        "The mean return of 100 episodes: its mean ± its standard deviation over (so many) seeds. "
        "Our cheetah episodes have 1,000 steps; the paper's length is unknown."
    )
    return Table(["agent over", *(task.name for task in tasks)], lines, [note])


def _count(compositions: list[Result]) -> str:
    return f"{np.mean([result['composed']['count'] for result in compositions]):.3g}"


def _each(values: Sequence[float] | Array) -> str:
    return ", ".join(f"{value:z.0f}" for value in values)


def _spread(values: list[float]) -> str:
    if len(values) < 2:
        return f"{values[0]:,.0f} (1)" if values else ""
    return f"{np.mean(values):,.0f} ± {np.std(values, ddof=1):,.0f} ({len(values)})"
