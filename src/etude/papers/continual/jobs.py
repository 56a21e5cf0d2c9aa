"""The jobs: discover a skill set, and then compose it, solve a task with it, or test the gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from etude.agents.file import as_skills
from etude.api.composing import compose
from etude.api.evaluation import evaluate
from etude.api.resuming import discover_or_resume
from etude.api.solving import solve
from etude.neural.incremental.objective import Incremental
from etude.papers.continual import plan
from etude.papers.continual.plan import Part, Place
from etude.papers.continual.planting import useless, verdict_on
from etude.papers.continual.recording import alone, composed
from etude.papers.paper import Result
from etude.skills.separate import SeparateSkills
from etude.study.design import folder_name
from etude.worlds.source import find

TASK_EPISODES = 100


@dataclass(frozen=True)
class Discover:
    part: Part
    label: str
    seed: int

    @property
    def name(self) -> str:
        return folder_name(f"{self.part.name}-{self.label}-{self.seed}".lower().replace(" ", "-"))

    @property
    def cost(self) -> float:
        return self.part.steps

    def run(self, folder: Path) -> Result:
        part, (method, count) = self.part, self.part.method(self.label)
        skills = discover_or_resume(
            folder / self.name,
            [place.env for place in part.phases],
            method,
            env_kwargs=[dict(place.kwargs) for place in part.phases],
            skills=count,
            steps=part.steps,
            horizon=_horizon(part),
            seed=self.seed,
        )
        skills.save(folder / f"{self.name}.safetensors")
        attempts = [attempt.model_dump() for attempt in skills.header.attempts]
        return {"kept": skills.header.prior.size, "attempts": attempts}

    def skills(self, folder: Path, which: str = "kept") -> SeparateSkills:
        skills = as_skills(folder / f"{self.name}.safetensors")
        assert isinstance(skills, SeparateSkills)
        if which == plan.UNTRAINED:
            return skills.untrained(np.random.default_rng(self.seed))
        return skills.with_dropped() if which == "all" else skills


@dataclass(frozen=True)
class Use:
    """Of a discovered set in one place. `which` is "kept", "all" or `plan.UNTRAINED`."""

    discovered: Discover
    kind: Literal["compose", "solve", "cover", "plant"]
    place: Place
    which: str = "kept"

    @property
    def name(self) -> str:
        return f"{self.discovered.name}-{self.kind}-{self.place.name}-{self.which}"

    @property
    def cost(self) -> float:
        part = self.discovered.part
        return part.task_steps if self.kind == "solve" else part.master_steps

    def run(self, folder: Path) -> Result:
        is_primitive = self.discovered.label == plan.PRIMITIVES
        skills = None if is_primitive else self.discovered.skills(folder, self.which)
        return getattr(self, f"_{self.kind}")(skills)

    def _compose(self, skills: SeparateSkills) -> Result:
        part, place = self.discovered.part, self.place
        settings = dict(part.method(self.discovered.label)[0])
        master = settings.get("master") if self.discovered.label in plan.ABLATIONS else None
        agent = compose(place.env, skills, steps=part.master_steps, master=master, **self._shared())
        return {"composed": composed(agent, place), "alone": alone(skills, place)}

    def _solve(self, skills: SeparateSkills | None) -> Result:
        place, curve = self.place, []
        own = plan.AGENTS[self.discovered.part.name] if skills else {}
        if not skills and place in plan.SEQUENCES:
            own = {"observe": ["obs", "info.x_position"]}  # as an agent over skills does
        agent = solve(
            place.env,
            skills,
            **own,
            steps=self.discovered.part.task_steps,
            callback=lambda row, _: curve.append(row),
            **self._shared(),
        )
        returns = evaluate(agent, place.env, env_kwargs=dict(place.kwargs), episodes=TASK_EPISODES)
        return {
            "return": returns.mean_return,
            "curve": [(row["steps"], row["return"]) for row in curve if "return" in row],
            "composed": composed(agent, place, agent.header.horizon) if skills else None,
        }

    def _cover(self, skills: SeparateSkills) -> Result:
        place, seed = self.place, self.discovered.seed
        evaluation = evaluate(skills, place.env, env_kwargs=dict(place.kwargs), seed=seed)
        return {"cells": evaluation.trained.cells, "alone": alone(skills, place)}

    def _plant(self, skills: SeparateSkills) -> Result:
        part, seed = self.discovered.part, self.discovered.seed
        method, source = part.method(plan.OURS)[0], find(self.place.env, dict(self.place.kwargs))
        assert isinstance(method, Incremental)
        return {
            name: verdict_on(member, skills, method, source, part.planted_steps, seed)._asdict()
            for name, member in useless(skills).items()
        }

    def _shared(self) -> dict[str, Any]:
        kwargs = dict(self.place.kwargs)
        return {"env_kwargs": kwargs, "seed": self.discovered.seed, "progress": False}


def _horizon(part: Part) -> int:
    """Cell coverage on Ant is defined on 200 steps."""
    return 200 if part.phases == (plan.ANT,) else plan.HORIZON


def waves(seeds: list[int], names: Sequence[str]) -> tuple[list[Discover], list[Use]]:
    discoveries, uses = [], []
    for name in names:
        is_quick = name == "quick"
        part = plan.PARTS["maze" if is_quick else name]
        for job in _discoveries(part, seeds[:1] if is_quick else seeds):
            if is_quick and job.label not in (plan.OURS, *plan.BASELINES):
                continue
            discoveries += [job] * (job.label != plan.PRIMITIVES)
            uses += [use for use in _uses(job) if not (is_quick and use.kind == "solve")]
    return list(dict.fromkeys(discoveries)), list(dict.fromkeys(uses))


def _discoveries(part: Part, seeds: list[int]) -> list[Discover]:
    counts: dict[str, int | None] = {plan.OURS: None}
    if part.tasks:
        counts |= dict.fromkeys((*plan.BASELINES, plan.PRIMITIVES), plan.BASELINE_SEEDS)
        counts |= dict.fromkeys((plan.PAPER, *plan.ABLATIONS), part.ablation_seeds)
    return [Discover(part, label, seed) for label, most in counts.items() for seed in seeds[:most]]


def _uses(job: Discover) -> list[Use]:
    part, label = job.part, job.label
    if part.planted_steps:
        kind: Any = "compose" if part.composed_in else "cover"
        places = part.composed_in or part.phases
        compared = [Use(job, kind, place, which) for place in places for which in ("kept", "all")]
        return [*compared, Use(job, "plant", part.phases[-1])]
    sets = [] if label == plan.PRIMITIVES else ["kept"]
    sets += [plan.UNTRAINED] * (label == plan.OURS)
    uses = [Use(job, "compose", place, which) for place in part.composed_in for which in sets]
    return uses + [Use(job, "solve", task) for task in part.tasks if label not in plan.ABLATIONS]
