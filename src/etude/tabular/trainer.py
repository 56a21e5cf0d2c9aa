"""The tabular schedule: spend the budget on exploring, then learn every skill from the counts."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from etude.core.arrays import Array, Arrays
from etude.core.config import Config
from etude.core.machine import cores
from etude.core.priors import Prior
from etude.core.trainer import Row, Tick
from etude.core.variables import Variable
from etude.skills.base import Header
from etude.skills.table import TableSkills
from etude.tabular import exploration
from etude.tabular.control import controlled
from etude.tabular.experience import Experience
from etude.tabular.factors import Factors
from etude.tabular.groups import DEFAULT_SKILLS, Group, focused_groups
from etude.tabular.objective import SideEffectCost, TabularObjective
from etude.tabular.planning import MAX_PLAN_ENTRIES, Planner, Solution
from etude.worlds.rounds import Round, round_rng
from etude.worlds.world import World

_STEPS_PER_ROUTE = 25  # in each copy; more where there are so many states that routing is slow


class TabularTrainer:
    """With a `cost` for side effects, the skills are focused."""

    device = "cpu"

    def __init__(
        self, objective: TabularObjective, cost: SideEffectCost | None, config: Config, world: World
    ) -> None:
        self._objective, self._cost, self._config, self._world = objective, cost, config, world
        self._layout = config.roles.state()
        self._columns = world.layout.columns(self._layout.variables)
        self._experience = Experience(self._layout.width, config.actions.choices)

    def round(self, tick: Tick) -> Row:
        experience, columns, world = self._experience, self._columns, self._world
        rng = round_rng(self._config.seed, world.steps)
        episodes = Round(world, self._config.horizon, self._config.steps, rng)
        states = experience.arrive(episodes.rows[:, columns])
        while episodes.left:
            plan = exploration.route(experience)
            stretch = max(_STEPS_PER_ROUTE, len(experience) // (4 * world.copies))
            for _ in range(min(stretch, episodes.left)):
                actions = exploration.choose(experience, plan, states, rng)
                _, after, fell, ended, *_ = episodes.step(actions[:, None].astype(float))
                states = experience.add(states, actions, after[:, columns], fell)
                if episodes.left and ended.any():
                    states[ended] = experience.arrive(episodes.rows[ended][:, columns])
            tick()
        return {"states": len(experience), "tried": float((experience.tries > 0).mean())}

    def state(self) -> Arrays:
        return self._experience.state()

    def restore(self, state: Arrays) -> None:
        self._experience.restore(state)

    def finish(self) -> tuple[TableSkills, Row]:
        config, states = self._config, self._experience.states
        rng = round_rng(config.seed, self._world.steps)
        factors = Factors(self._layout, states)
        changeable = controlled(factors, self._experience.counts(), rng)
        # If nothing can be changed, there are still skills, and their evaluation says so.
        features = config.roles.features
        groups = self._groups(factors, [v for v in features if v in changeable] or list(features))
        solutions = self._learn(factors, groups, rng)
        header = Header(
            method=config.method,
            engine="tabular",
            prior=Prior(kind="discrete", size=sum(group.skills for group in groups)),
            roles=config.roles,
            actions=config.actions,
            horizon=config.horizon,
            targets=tuple(g.target for g in groups for _ in range(g.skills) if g.target),
            uncontrolled=tuple(v.name for v in features if v not in changeable),
        )
        offsets = np.cumsum([0] + [len(s.plans) for s in solutions[:-1]], dtype=np.uint32)
        arrays = {
            "states": states,
            "plans": np.concatenate([solution.plans for solution in solutions]),
            "plan_of": np.concatenate(
                [s.plan_of + o for s, o in zip(solutions, offsets, strict=True)]
            ),
        }
        return TableSkills(header, arrays), {"bits": sum(solution.bits for solution in solutions)}

    def _groups(self, factors: Factors, changeable: list[Variable]) -> list[Group]:
        config = self._config
        if self._cost is None:
            return [Group(None, tuple(changeable), (), config.skills or DEFAULT_SKILLS)]
        return focused_groups(
            factors, config.roles.features, changeable, config.targets, config.skills
        )

    def _learn(
        self, factors: Factors, groups: list[Group], rng: np.random.Generator
    ) -> list[Solution]:
        """Groups advance side by side, and hand their sweeps to one pool with a thread a core."""
        with ThreadPoolExecutor(cores()) as leaders, ThreadPoolExecutor(cores()) as pool:
            planner = Planner(
                self._objective,
                self._cost or _free,
                factors,
                self._experience.dynamics(),
                self._config.horizon,
                MAX_PLAN_ENTRIES // len(groups),
                pool,
            )
            try:
                return list(leaders.map(planner.learn, groups, rng.spawn(len(groups))))
            finally:
                pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for every sweep


def _free(distances: Array) -> Array:
    return np.zeros(distances.shape[1:], np.float32)
