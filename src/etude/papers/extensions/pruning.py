"""FourRooms' task over focused skills, before and after `prune`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from etude.api.discovery import discover
from etude.api.pruning import prune
from etude.papers.focused import jobs, plan
from etude.papers.paper import Result
from etude.report.tables import Table
from etude.skills.table import TableSkills

_WORLD = f"etude/{plan.FOUR_ROOMS}-v0"


@dataclass(frozen=True)
class Job:
    seed: int
    cost: float = 0

    @property
    def name(self) -> str:
        return f"prune-{self.seed}"

    def run(self, folder: Path) -> Result:
        whole = discover(_WORLD, plan.FOCUSED, seed=self.seed, progress=False)
        pruned = prune(whole, _WORLD, seed=self.seed, progress=False)
        truth = jobs.truth_of(plan.FOUR_ROOMS)
        solver = jobs.Job(plan.Case(plan.FOUR_ROOMS, plan.FOCUSED), self.seed)
        result = {}
        for label, skills in ("all", whole), ("pruned", pruned):
            assert isinstance(skills, TableSkills)
            agents, states = solver.agents(truth.choices(skills)), skills.arrays["states"]
            result[label] = {
                "skills": skills.header.prior.size,
                "that never move": int((~skills.would_move(states).any(axis=0)).sum()),
                **{name: agents[name] for name in ("success", "steps")},
            }
        return result


def table(results: Mapping[Job, Result]) -> Table:
    forms = {"skills": ".3g", "that never move": ".3g", "success": ".1%", "steps": ".1f"}
    lines = [
        [
            label,
            *(
                format(np.mean([r[label][n] for r in results.values()]), f)
                for n, f in forms.items()
            ),
        ]
        for label in ("all", "pruned")
    ]
    note = f"Means over {len(results)} discovery seeds, with {plan.FEWER_RUNS} agents each."
    return Table(["FourRooms", *forms], lines, [note])
