"""FourRooms' task over focused skills, before and after `prune`."""

from pathlib import Path

from etude.api.discovery import discover
from etude.api.pruning import prune
from etude.papers.extensions.jobs import Experiment, Job
from etude.papers.focused import jobs, plan
from etude.papers.paper import Result
from etude.skills.table import TableSkills

_WORLD = f"etude/{plan.FOUR_ROOMS}-v0"


def _solve(job: Job, folder: Path) -> Result:
    skills = discover(_WORLD, plan.FOCUSED, seed=job.seed, progress=False)
    if job.label == "pruned":
        skills = prune(skills, _WORLD, seed=job.seed, progress=False)
    assert isinstance(skills, TableSkills)
    solver = jobs.Job(plan.Case(plan.FOUR_ROOMS, plan.FOCUSED), job.seed)
    agents = solver.agents(jobs.truth_of(plan.FOUR_ROOMS).choices(skills))
    return {
        "skills": skills.header.prior.size,
        "that never move": int((~skills.would_move(skills.arrays["states"]).any(axis=0)).sum()),
        **{name: agents[name] for name in ("success", "steps")},
    }


PRUNING = Experiment(
    "prune",
    "Pruning FourRooms' skills",
    ("all", "pruned"),
    0,
    _solve,
    (("skills", ".3g"), ("that never move", ".3g"), ("success", ".1%"), ("steps", ".1f")),
    f"Each seed has {plan.FEWER_RUNS} agents.",
)
