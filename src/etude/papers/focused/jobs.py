"""One case on one seed: discover the skills, measure them, and train agents over them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from etude.api.discovery import discover
from etude.core.arrays import Array
from etude.papers.focused import plan
from etude.papers.focused.plan import Case
from etude.papers.focused.truth import Truth
from etude.papers.paper import Result
from etude.skills.table import TableSkills
from etude.tabular import chains, episodes
from etude.tabular.objective import QLearning

BIN = 100  # episodes for each point of a curve
_SHOWN_STARTS = {plan.FOUR_ROOMS: (3, 3), plan.FORAGE: (3, 3)}

truth_of = cache(lambda world: Truth(f"etude/{world}-v0"))


@dataclass(frozen=True)
class Job:
    case: Case
    seed: int

    @property
    def name(self) -> str:
        return f"{self.case.world}-{self.case.method}-{self.case.preset}-{self.seed}"

    @property
    def cost(self) -> float:
        return self.case.paper_steps

    def run(self, folder: Path) -> Result:
        case, truth = self.case, truth_of(self.case.world)
        if case.method == plan.PRIMITIVES:
            result: Result = {"agent": self.agents(truth.choices(None))}
        else:
            skills = discover(
                f"etude/{case.world}-v0",
                case.method,
                preset="paper" if case.paper_steps else "default",
                steps=case.paper_steps or None,
                seed=self.seed,
                progress=False,
            )
            assert isinstance(skills, TableSkills)
            choices = truth.choices(skills)
            result = self._measure(skills, choices) | {"agent": self.agents(choices)}
            if case.method.startswith("focused"):
                result["agent"]["short"] = self.agents(choices, plan.SHORT_RUN)["success"]
            if case.also_primitives:
                result["mixed"] = self.agents(choices._replace(has_primitives=True))
        return result

    def _measure(self, skills: TableSkills, choices: episodes.Choices) -> Result:
        world, truth = self.case.world, truth_of(self.case.world)
        model = chains.Model(truth.table.rows(skills.inputs), truth.table.dynamics)
        starts = np.random.default_rng(self.seed).choice(truth.starts, chains.STARTS, replace=False)

        @cache
        def cut_at(limit: int) -> Result:
            finals, rng = truth.finals(choices._replace(limit=limit), self.seed), self._rng()
            found: Result = {"clean": truth.clean_fetches(finals)}
            if skills.header.targets:
                found["side_effects"], found["fewest"] = truth.side_effects(finals, skills)
            if world == plan.FOUR_ROOMS:
                found["coverage"] = chains.chain_coverage(skills, model, starts, limit, rng)
                found["auc"] = chains.area(found["coverage"])
            return found

        if world == plan.MUD:  # every fetch there leaves tracks
            return {}
        limits = {f"limit {limit}": cut_at(limit) for limit in self.case.limits}
        return cut_at(choices.limit) | limits | {"paths": self._paths(skills)}

    def _paths(self, skills: TableSkills) -> list[list[list[int]]]:
        """Each skill's cells from one start, in the real environment."""
        env, paths = gymnasium.make(f"etude/{self.case.world}-v0"), []
        for z in range(skills.header.prior.size):
            obs, _ = env.reset(seed=z, options={"position": _SHOWN_STARTS[self.case.world]})
            run, path = skills.start(z, obs), [obs["position"].tolist()]
            while (action := run.act(obs)) is not None:
                obs = env.step(action)[0]
                path.append(obs["position"].tolist())
            paths.append(path)
        return paths

    def agents(self, choices: episodes.Choices, length: int = plan.EPISODES) -> Result:
        """For each run: `curves` while it learns, and the means of its tests afterwards."""
        truth, seeds = truth_of(self.case.world), self._rng().integers(2**31, size=self.case.runs)
        runs = [
            episodes.run(truth.task, choices, QLearning(), length, plan.TESTS, seed)
            for seed in seeds
        ]
        steps, picks, finals = np.swapaxes(runs, 0, 1)
        success, broken = truth.task.is_goal[finals], truth.broken[finals]
        series = {"steps": steps, "picks": picks, "success": success, "broken": broken}
        curves = {
            name: values[:, :length].reshape(len(runs), -1, BIN).mean(axis=2).tolist()
            for name, values in series.items()
        }
        tests = {name: values[:, length:].mean() for name, values in series.items()}
        return {"curves": curves, **tests}

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, 1])


class Results:
    def __init__(self, results: Mapping[Job, Result]) -> None:
        self._results = results

    def of(self, world: str, method: str, preset: str = "default") -> list[Result]:
        """One for each seed."""
        return [
            result
            for job, result in self._results.items()
            if (job.case.world, job.case.method, job.case.preset) == (world, method, preset)
        ]

    def agents(self, world: str) -> dict[str, list[Result]]:
        """Those of the paper's Figure 2, and two over the `paper` preset; or MudWorld's."""
        listed = {
            "focused VIC": (plan.FOCUSED, "default", "agent"),
            "focused VIC + primitives": (plan.FOCUSED, "default", "mixed"),
            "VIC": (plan.PLAIN, "default", "agent"),
            "VIC + primitives": (plan.PLAIN, "default", "mixed"),
            "primitives": (plan.PRIMITIVES, "default", "agent"),
            "focused VIC, paper preset": (plan.FOCUSED, "paper", "agent"),
            "VIC, paper preset": (plan.PLAIN, "paper", "agent"),
        }
        if world == plan.MUD:
            listed = {
                f"focused {m}": (f"focused-{m.lower()}", "default", "agent")
                for m in ("VIC", "DIAYN", "LSD")
            }
        agents = {
            label: [result[key] for result in self.of(world, method, preset)]
            for label, (method, preset, key) in listed.items()
        }
        return {label: results for label, results in agents.items() if results}

    def coverage_sets(self) -> dict[str, list[Result]]:
        """The skill sets that are measured at each length limit."""
        sets = {
            "focused VIC": self.of(plan.FOUR_ROOMS, plan.FOCUSED),
            "focused VIC, paper preset": self.of(plan.FOUR_ROOMS, plan.FOCUSED, "paper"),
            "VIC, paper preset": self.of(plan.FOUR_ROOMS, plan.PLAIN, "paper"),
        }
        return {label: results for label, results in sets.items() if results}


def each(results: list[Result], read: str | Callable[[Result], Any]) -> Array:
    """A figure, or a key's value, for each seed."""
    return np.array([result[read] if isinstance(read, str) else read(result) for result in results])


def curves(agents: list[Result], name: str) -> Array:
    """(runs of all seeds, points)"""
    return np.concatenate([agent["curves"][name] for agent in agents])
