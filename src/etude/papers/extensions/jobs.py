"""What the experiments share: a job is one row of one table, on one seed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from etude.api.resuming import discover_or_resume
from etude.measures.statistics import interval
from etude.papers.paper import Result
from etude.report.tables import Table, estimate
from etude.skills.base import Skills
from etude.study.design import folder_name

EVALUATION_SEED = 1000


class Experiment(NamedTuple):
    name: str
    title: str
    labels: tuple[str, ...]
    steps: int  # of each discovery
    measure: Callable[[Job, Path], Result]
    forms: tuple[tuple[str, str], ...]  # each column's name and format
    note: str

    def jobs(self, seeds: Sequence[int]) -> list[Job]:
        return [Job(self, label, seed) for seed in seeds for label in self.labels]

    def table(self, results: Mapping[Job, Result]) -> Table:
        lines = []
        for label in self.labels:
            own = [r for job, r in results.items() if (job.experiment, job.label) == (self, label)]
            if own:
                cells = [_cell([result[name] for result in own], form) for name, form in self.forms]
                lines.append([label, str(len(own)), *cells])
        headings = ["", "seeds", *(name for name, _ in self.forms)]
        return Table(headings, lines, [f"Means with 95% intervals. {self.note}"])


@dataclass(frozen=True)
class Job:
    experiment: Experiment
    label: str
    seed: int

    @property
    def name(self) -> str:
        return folder_name(
            f"{self.experiment.name}-{self.label}-{self.seed}".replace(" ", "-").lower()
        )

    @property
    def cost(self) -> float:
        return self.experiment.steps

    def run(self, folder: Path) -> Result:
        return self.experiment.measure(self, folder)

    def discover(
        self, folder: Path, env: Any, method: Any, stage: str = "", **given: Any
    ) -> Skills:
        out, steps = folder / f"{self.name}{stage}", self.experiment.steps
        return discover_or_resume(out, env, method, steps=steps, seed=self.seed, **given)


def _cell(values: list[float], form: str) -> str:
    mean, low, high = map(float, interval(np.array(values, float)))
    return estimate(mean, low, high, form) if low < high else format(mean, form)
