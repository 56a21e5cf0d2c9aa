"""What a tabular method provides, and the tabular learners' settings."""

from abc import abstractmethod
from collections.abc import Callable
from typing import TypeAlias

from pydantic import Field

from etude.core.arrays import Array
from etude.core.settings import Settings, TabularMethod

# Each non-target variable's distance from the start, as a share of its range, (variables, ...),
# to the penalty for stopping there, (...).
SideEffectCost: TypeAlias = Callable[[Array], Array]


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
    tables: Tables = Tables()

    @abstractmethod
    def stop_reward(self, posterior: Array, skills: int) -> Array:
        """For stopping where the discriminator gives the running skill `posterior`, of `skills`."""
