"""The hyperparameters of the master and of the gate."""

from pydantic import Field

from etude.core.settings import Settings
from etude.neural.settings import SAC


class Master(SAC):
    """SAC over skills. Its discount and its replay count picks, not steps."""

    width: int = Field(default=64, gt=0, le=4096)
    steps_per_update: int = Field(default=24, gt=0, le=10_000, description="per critic update")
    learning_rate: float = Field(default=3e-3, gt=0)
    discount: float = Field(default=0.9, ge=0, lt=1)
    return_steps: int = Field(default=1, ge=1, le=1, description="a pick is already many steps")
    target_rate: float = Field(default=0.05, gt=0, le=1, description="per actor update")
    discrete_entropy: float = Field(default=0.15, gt=0, lt=1, description="as a share of log n")
    replay: int = Field(default=10_000, ge=1000, le=10_000_000, description="picks kept")
    neighbours: int = Field(default=8, gt=0, le=32, description="k, among 128 remembered picks")
    new_ground: bool = Field(default=True, description="pay only for ground new to the episode")


class Gate(Settings):
    """It keeps a skill that moves, raises the entropy by more than `margin`, and is new."""

    margin: float = Field(default=0.1, description="0.1 asks for 10% more room between states")
    travel: float = Field(
        default=0.01, ge=0, description="the least; 1 is a typical step each step"
    )
    similarity: float = Field(default=0.98, ge=-1, le=1, description="η")
    neighbours: int = Field(default=32, gt=0, le=256, description="k, among 512 states")
    episodes: int = Field(default=16, gt=0, le=10_000, description="for each of its three samples")
    updates: int = Field(default=400, gt=0, le=20_000, description="of each skill's ψ")
