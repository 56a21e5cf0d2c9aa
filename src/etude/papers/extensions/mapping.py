"""The four mazes, for a user who cannot say which part of the observation is the position."""

from pathlib import Path

from etude.api.composing import compose
from etude.methods.table import build
from etude.papers.continual import plan
from etude.papers.continual.recording import composed
from etude.papers.extensions.jobs import Experiment, Job
from etude.papers.paper import Result

_MAZE = plan.PARTS["maze"]


def _through(job: Job, folder: Path) -> Result:
    envs, layouts = [place.env for place in plan.MAZES], [dict(p.kwargs) for p in plan.MAZES]
    method, everything = build("continual", {"mapping": job.label}), ["position", "velocity"]
    skills = job.discover(folder, envs, method, env_kwargs=layouts, coverage=everything)
    arrivals = []
    for place, kwargs in zip(plan.MAZES, layouts, strict=True):
        agent = compose(
            place.env,
            skills,
            env_kwargs=kwargs,
            steps=_MAZE.master_steps,
            seed=job.seed,
            progress=False,
        )
        arrivals.append(composed(agent, place)["arrivals"])
    return {
        "skills kept": skills.header.prior.size,
        "layouts passed": sum(share >= 0.5 for share in arrivals),
        "episodes that arrive": sum(arrivals) / len(arrivals),
    }


MAPPING = Experiment(
    "mapping",
    "The mazes, from the whole observation",
    ("learned", "named"),
    _MAZE.steps,
    _through,
    (("skills kept", ".1f"), ("layouts passed", ".1f"), ("episodes that arrive", ".0%")),
    "A layout is passed if half of the episodes reach the end of its open passage.",
)
