"""One method on one seed: discovering its skills, or solving the task with them."""

import traceback
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from etude.agents.file import as_skills
from etude.api.evaluation import evaluate
from etude.api.resuming import discover_or_resume, resume_run
from etude.api.solving import solve
from etude.core.arrays import write_atomically
from etude.core.errors import EtudeError
from etude.core.settings import Record
from etude.measures.episodes import skills_per_start
from etude.runs.folder import RunFolder
from etude.study.design import PRIMITIVES, Design, folder_name, untrained

STARTS = 24  # of the evaluation: with two continuous skills from each, METRA's 48 episodes

RESULT = "result.json"

type Kind = Literal["skills", "task", "untrained-task"]

_CURVES = ("return", "reach", "states")


class Result(Record):
    """Each field is keyed by a row of the table."""

    measures: dict[str, dict[str, float]]
    curves: dict[str, dict[str, list[tuple[int, float]]]]  # logged value -> (steps, value)


@dataclass(frozen=True)
class Failure:
    row: str
    seed: int
    stage: str  # "discover" or "solve"
    message: str


def job_path(out: Path, label: str, seed: int, kind: str) -> Path:
    return out / folder_name(label) / f"seed-{seed}-{kind}"


def saved_result(path: Path) -> Result | None:
    """A result that cannot be read is measured again."""
    try:
        return Result.model_validate_json((path / RESULT).read_bytes())
    except OSError, ValueError:
        return None


@dataclass(frozen=True)
class Job:
    design: Design
    out: Path
    label: str  # a method's, or PRIMITIVES
    seed: int
    kind: Kind

    @property
    def row(self) -> str:
        return untrained(self.label) if self.kind == "untrained-task" else self.label

    @property
    def path(self) -> Path:
        return job_path(self.out, self.label, self.seed, self.kind)

    @property
    def skills_job(self) -> Job | None:
        """The job that must be done first."""
        if self.kind == "skills" or self.label == PRIMITIVES:
            return None
        return Job(self.design, self.out, self.label, self.seed, "skills")

    def saved(self) -> Result | None:
        return saved_result(self.path)

    def failure(self, message: str) -> Failure:
        return Failure(
            self.row, self.seed, "discover" if self.kind == "skills" else "solve", message
        )

    def run(self) -> Result | Failure:
        try:
            measures = self._discover() if self.kind == "skills" else self._solve()
            log = RunFolder(self.path).read_log()
            curves = {n: [(row["steps"], row[n]) for row in log if n in row] for n in _CURVES}
            shown = next(({name: points} for name, points in curves.items() if points), {})
            result = Result.model_validate({"measures": measures, "curves": {self.row: shown}})
            write_atomically(self.path / RESULT, result.model_dump_json().encode())
        except EtudeError as error:
            return self.failure(str(error))
        except Exception:
            return self.failure(traceback.format_exc().strip())
        return result

    def _discover(self) -> dict[str, dict[str, float]]:
        design = self.design
        method, given = design.methods[self.label], design.discovery_of(self.label)
        skills = discover_or_resume(self.path, design.env, method, seed=self.seed, **given)
        episodes = STARTS * skills_per_start(skills.header)
        evaluation = evaluate(skills, design.env, episodes=episodes, seed=self.seed, chains=False)
        rows = {self.label: evaluation.trained, untrained(self.label): evaluation.untrained}
        return {
            row: {name: value for name, value in asdict(scores).items() if value is not None}
            for row, scores in rows.items()
        }

    def _solve(self) -> dict[str, dict[str, float]]:
        design, task = self.design, self.design.task
        assert task is not None
        if RunFolder(self.path).config_file.exists():
            resume_run(self.path, task, progress=False)
        else:
            skills = as_skills(self.skills_job.path) if self.skills_job else None
            if skills and self.kind == "untrained-task":
                skills = skills.untrained(np.random.default_rng(self.seed))
            own: dict[str, Any] = {"seed": self.seed, "out": self.path, "progress": False}
            bounds = None if skills else design.discovery["action_bounds"]
            solve(task, skills, action_bounds=bounds, **design.solving, **own)
        means = RunFolder(self.path).read_evaluation()
        return {self.row: {name: means[name] for name in ("return", "length", "terminated")}}


def jobs_of(design: Design, seeds: list[int], out: Path) -> list[Job]:
    """Discovery first. Seed by seed, so that a study that is stopped early is still balanced."""
    jobs = [Job(design, out, label, seed, "skills") for seed in seeds for label in design.methods]
    for seed in seeds if design.task else ():
        jobs.append(Job(design, out, PRIMITIVES, seed, "task"))
        for label in design.methods:
            jobs += [Job(design, out, label, seed, k) for k in ("task", "untrained-task")]
    return jobs
