"""The neural learner's hyperparameters, which can be read without importing JAX."""

from pydantic import Field

from etude.core.settings import Settings


class SAC(Settings):
    """The learner's hyperparameters."""

    width: int = Field(default=128, gt=0, le=4096, description="units in each of two hidden layers")
    batch: int = Field(default=128, gt=0, le=8192)
    steps_per_update: int = Field(default=8, gt=0, le=10_000, description="per critic update")
    learning_rate: float = Field(default=1e-3, gt=0)
    cool_down: float = Field(default=0.3, ge=0, le=1, description="see `pace`")
    discount: float = Field(default=0.99, ge=0, lt=1)
    return_steps: int = Field(
        default=3, gt=0, le=20, description="rewards summed before bootstrapping"
    )
    target_rate: float = Field(default=0.02, gt=0, le=1, description="per actor update")
    continuous_entropy: float = Field(default=-1.0, lt=0.69, description="target, per dimension")
    discrete_entropy: float = Field(
        default=0.3, gt=0, lt=1, description="target, as a share of log n"
    )
    replay: int = Field(default=50_000, ge=1000, description="transitions kept")

    def pace(self, progress: float) -> float:
        """The learning rates' factor. It falls to 0 over the last `cool_down` of a run.

        At a constant rate the policy keeps jittering, and the last one can be among the worst.
        """
        return min(1.0, (1 - progress) / self.cool_down) if self.cool_down else 1.0


TASK_DEFAULTS = SAC(width=64, steps_per_update=2, learning_rate=3e-3, replay=100_000)
# A pick of a skill lasts many steps, so there are fewer records to learn from. And at a low entropy
# the controller stops trying other skills after its first success.
SKILL_TASK_DEFAULTS = TASK_DEFAULTS.model_copy(
    update={"steps_per_update": 8, "continuous_entropy": 0.0}
)
