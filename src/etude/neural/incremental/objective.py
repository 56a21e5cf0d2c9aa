"""What an incremental method provides."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NamedTuple

import jax.numpy as jnp
import numpy as np
from pydantic import Field, field_validator

from etude.core.networks import Tensor
from etude.core.priors import Prior
from etude.core.settings import IncrementalMethod
from etude.neural.incremental.settings import Gate, Master
from etude.neural.objective import Metrics, Objective, Params, Rewarding, Transitions
from etude.neural.settings import SAC

# A network for one skill can be smaller than one for all, and learn faster.
_LEARNER = SAC(width=64, steps_per_update=4, learning_rate=3e-3, discount=0.98)


class Steps(NamedTuple):
    """σ_S is encoded: in typical steps if it is a change, and otherwise standardised."""

    motion: Transitions  # of what the skill observes
    features: Tensor  # (..., F): σ_S
    progress: Tensor  # (...,): the growth of σ_M's distance from the episode's start
    earlier: Tensor  # (N, F): σ_S of the kept skills, each run alone in this phase
    recent: Tensor  # (N, F): σ_S of the latest steps, whoever took them
    own: Tensor  # (N, F): σ_S of the new skill's latest steps
    has_earlier: Tensor  # (): 0 for the first skill, and `earlier` is then its own
    share: Tensor  # (): of this skill's training that is done


class Incremental(Rewarding, IncrementalMethod):
    """For the incremental schedule. Its batches are `Steps`, and each skill has a new model."""

    default_steps: ClassVar[int] = 100_000

    learner: SAC = _LEARNER
    effort: float = Field(
        default=0.02, ge=0, description="the cost of ‖action‖², in typical rewards"
    )
    selector: Literal["master", "random", "newest"] = Field(
        default="newest", description="who acts: the master's picks, or one skill an episode"
    )
    hold: int = Field(default=10, gt=0, description="K: the steps that a pick lasts")
    practice: float = Field(
        default=0.0, ge=0, le=1, description="the share of episodes left to the new skill alone"
    )
    warm_start: bool = Field(default=False, description="begin as the earlier skill that goes far")
    pool: int = Field(default=64, gt=1, le=4096, description="N: samples to find neighbours among")
    master: Master = Master()
    gate: Gate | None = None

    @field_validator("learner", mode="before")
    @classmethod
    def _over_our_defaults(cls, given: Any) -> Any:
        return _LEARNER.overlaid(given) if isinstance(given, SAC | Mapping) else given

    def embedding(self) -> Objective | None:
        """What learns σ_M from `coverage`, if anything. Its model has layers named `phi`."""
        return None

    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        """`features` counts the skill's inputs. By default there is no model."""
        return {}

    def loss(
        self, params: Params, batch: Steps, prior: Prior, key: Tensor
    ) -> tuple[Tensor, Metrics]:
        return jnp.zeros(()), {}
