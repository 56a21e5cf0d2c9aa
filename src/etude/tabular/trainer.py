"""The tabular schedule: spend the budget on exploring, then learn every skill from the counts."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from etude.core.arrays import Arrays
from etude.core.config import Config
from etude.core.machine import cores
from etude.core.priors import Prior
from etude.core.targeted import Targeted
from etude.core.trainer import Row, Tick
from etude.skills.base import Header
from etude.skills.table import TableSkills
from etude.tabular import plans
from etude.tabular.control import controlled, irreversible
from etude.tabular.experience import Experience
from etude.tabular.exploration import explore
from etude.tabular.factors import Factors
from etude.tabular.groups import DEFAULT_SKILLS, Group, focused_groups
from etude.tabular.objective import TabularObjective
from etude.tabular.planning import Planner
from etude.tabular.plans import Solution
from etude.tabular.rewards import GroupReward
from etude.tabular.slips import with_unseen_slips
from etude.worlds.rounds import Round, round_rng
from etude.worlds.world import World


class Survey(NamedTuple):
    """What exploration has shown."""

    factors: Factors
    rewards: list[GroupReward]
    uncontrolled: tuple[str, ...]


class TabularTrainer:
    device = "cpu"

    def __init__(
        self, objective: TabularObjective, wrapper: Targeted | None, config: Config, world: World
    ) -> None:
        self._objective, self._wrapper = objective, wrapper
        self._config, self._world = config, world
        self._layout = config.roles.state()
        self._columns = world.layout.columns(self._layout.variables)
        self._experience = Experience(self._layout.width, config.actions.choices)

    def round(self, tick: Tick) -> Row:
        return self._explore(self._config.steps, tick)

    def state(self) -> Arrays:
        return self._experience.state()

    def restore(self, state: Arrays) -> None:
        self._experience.restore(state)

    def finish(self) -> tuple[TableSkills, Row]:
        survey = self._survey()
        return self._skills(survey, self._plan(survey), self._config.horizon)

    def _explore(self, budget: int, tick: Tick) -> Row:
        experience, world = self._experience, self._world
        rng = round_rng(self._config.seed, world.steps)
        explore(
            experience, Round(world, self._config.horizon, budget, rng), self._columns, rng, tick
        )
        return {"states": len(experience), "tried": float((experience.tries > 0).mean())}

    def _survey(self) -> Survey:
        config, features = self._config, self._config.roles.features
        factors = Factors(self._layout, self._experience.states)
        found = controlled(factors, self._experience.counts(), np.random.default_rng(config.seed))
        # If nothing can be changed, there are still skills, and their evaluation says so.
        changeable = [v for v in features if v in found] or list(features)
        groups = [Group(None, tuple(changeable), (), config.skills or DEFAULT_SKILLS)]
        if self._wrapper:
            groups = focused_groups(factors, features, changeable, config.targets, config.skills)
        count = sum(group.skills for group in groups)
        rewards = [GroupReward(self._objective, self._wrapper, factors, g, count) for g in groups]
        return Survey(factors, rewards, tuple(v.name for v in features if v not in found))

    def _plan(self, survey: Survey) -> list[Solution]:
        """Groups advance side by side, and hand their sweeps to one pool with a thread a core."""
        experience, count = self._experience, len(survey.rewards)
        counts = experience.counts()
        dynamics = experience.dynamics(with_unseen_slips(counts, experience.tries))
        one_way = irreversible(survey.factors, counts)
        rngs = round_rng(self._config.seed, self._world.steps).spawn(count)
        with ThreadPoolExecutor(cores()) as leaders, ThreadPoolExecutor(cores()) as pool:

            def learn(reward: GroupReward, rng: np.random.Generator) -> Solution:
                planner = Planner(reward, dynamics, one_way, self._config.horizon, pool)
                return planner.learn(rng, plans.MAX_PLAN_ENTRIES // count)

            try:
                return list(leaders.map(learn, survey.rewards, rngs))
            finally:
                pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for every sweep

    def _skills(
        self, survey: Survey, solutions: list[Solution], limit: int
    ) -> tuple[TableSkills, Row]:
        config, groups = self._config, [reward.group for reward in survey.rewards]
        header = Header(
            method=config.method,
            engine="tabular",
            prior=Prior(kind="discrete", size=sum(group.skills for group in groups)),
            roles=config.roles,
            actions=config.actions,
            horizon=limit,
            targets=tuple(g.target for g in groups for _ in range(g.skills) if g.target),
            uncontrolled=survey.uncontrolled,
        )
        offsets = np.cumsum([0] + [len(s.plans) for s in solutions[:-1]], dtype=np.uint32)
        arrays = {
            "states": self._experience.states,
            "plans": np.concatenate([solution.plans for solution in solutions]),
            "plan_of": np.concatenate(
                [s.plan_of + o for s, o in zip(solutions, offsets, strict=True)]
            ),
        }
        return TableSkills(header, arrays), {"bits": sum(solution.bits for solution in solutions)}
