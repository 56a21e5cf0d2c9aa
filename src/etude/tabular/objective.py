"""What a tabular method provides: the reward for stopping."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, TypeAlias

from pydantic import Field

from etude.core.arrays import Array
from etude.core.settings import Engine, Method

# Each non-target variable's distance from the start, as a share of its range, (variables, ...),
# to the penalty for stopping there, (...).
SideEffectCost: TypeAlias = Callable[[Array], Array]


class TabularObjective(Method):
    engine: ClassVar[Engine] = "tabular"
    default_steps: ClassVar[int] = 200_000

    step_cost: float = Field(
        default=0.005, ge=1e-3, description="makes skills short, and makes them stop"
    )
    fall_penalty: float = Field(
        default=5.0, ge=0, description="termination's cost, below the worst stop"
    )
    refits: int = Field(default=2, ge=0, le=100, description="of the discriminators to the skills")

    @abstractmethod
    def reward(self, posterior: Array, skills: int) -> Array:
        """For stopping where the discriminator gives the running skill `posterior`, of `skills`."""
