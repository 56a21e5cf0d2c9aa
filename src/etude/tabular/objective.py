"""What a tabular method provides, and the tabular learners' settings."""

import math
from abc import abstractmethod
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import Field

from etude.core.settings import Settings, TabularMethod

if TYPE_CHECKING:
    from etude.tabular.outcomes import Outcomes, Payoff

_TRIES = 25  # of each action in each state that the spaces allow, by default


class Tables(Settings):
    """How skills are learned on the tabular engine."""

    step_cost: float = Field(
        default=0.005, ge=1e-3, description="makes skills short, and makes them stop"
    )
    fall_penalty: float = Field(
        default=5.0, ge=0, description="termination's cost, below the worst stop"
    )
    refits: int = Field(default=2, ge=0, le=100, description="of the discriminators to the skills")
    floor: float = Field(default=0.01, gt=0, le=0.1, description="the least that d can say")


class SkillQLearning(Settings):
    """The focused paper's learner: ε-greedy Q-learning, with one update for each step."""

    discount: float = Field(default=0.99, ge=0, lt=1)
    limit: int = Field(default=60, gt=0, le=10_000, description="a skill's steps")
    epsilon: float = Field(default=0.05, gt=0, le=1)
    step_size: float = Field(default=1.0, gt=0, le=1, description="at first; it falls to a tenth")
    memory: float = Field(default=0.6, ge=0, lt=1, description="of the discriminators, each round")
    practice: float = Field(
        default=0.5, ge=0, lt=1, description="the share of executions that borrow their start"
    )
    practice_epsilon: float = Field(default=0.7, gt=0, le=1)


class QLearning(Settings):
    """How a controller is learned on the tabular engine."""

    discount: float = Field(default=0.99, ge=0, lt=1, description="for each primitive step")
    epsilon: float = Field(default=0.2, ge=0, le=1, description="at the start; it falls to 0")
    step_size: float | None = Field(
        default=None, gt=0, le=1, description="without one, all tries are averaged exactly"
    )
    sweeps: int = Field(
        default=4, ge=0, le=10_000, description="other states revalued after each pick"
    )

    def epsilon_at(self, progress: float) -> float:
        return self.epsilon * (1 - progress)


class TabularObjective(TabularMethod):
    """A skill earns its `payoff` on stopping, at each visit, or as each step's change in it."""

    paid: ClassVar[Literal["stop", "visit", "change"]]

    tables: Tables = Tables()
    q_learning: SkillQLearning | None = Field(default=None, description="in place of planning")

    @abstractmethod
    def payoff(self, outcomes: Outcomes) -> Payoff:
        """What each value is worth to each skill, given where the skills have been ending."""

    @property
    def prefers_tables(self) -> bool:
        return self.q_learning is not None

    def paper(self) -> Self:
        return self.model_copy(update={"q_learning": self.q_learning or SkillQLearning()})

    def tabular_steps(self, pairs: int) -> int:
        if self.q_learning:
            return 100_000_000
        return 100_000 * min(max(math.ceil(_TRIES * pairs / 100_000), 2), 20)
