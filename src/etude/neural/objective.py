"""What a neural method provides: a model, its loss, and the reward that the model gives."""

from abc import abstractmethod
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from etude.core.errors import SettingError
from etude.core.networks import Tensor
from etude.core.priors import MAX_SKILLS, Prior
from etude.core.settings import NeuralMethod
from etude.neural.settings import SAC

type Params = Any  # a tree of arrays
type Metrics = dict[str, Tensor]  # scalars, for the log


class Transitions(NamedTuple):
    """Features are encoded: standardised coordinates and one-hot categories."""

    features: Tensor  # (..., F)
    next_features: Tensor  # (..., F)
    skill: Tensor  # (..., Z): its code
    step_size: Tensor  # (): the root mean square of ‖next_features − features‖ over the run
    start: Tensor = None  # (..., F): where the execution began, if it `sees_start` or `relabels`
    end: Tensor = None  # (..., F): where it ended; `next_features` while it is still running


class Rewarding(NeuralMethod):
    """`loss` and `reward` are pure and are compiled. The schedule descends the loss with Adam."""

    learner: SAC = SAC()
    width: int = Field(default=64, gt=0, le=4096, description="of the model's two hidden layers")
    learning_rate: float = Field(default=3e-4, gt=0, description="the model's")
    fall_penalty: float = Field(
        default=100.0, ge=0, description="termination's cost, in typical rewards"
    )
    effort: float = Field(
        default=0.2, ge=0, description="the cost of ‖action‖², in typical rewards"
    )

    @abstractmethod
    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        """The model's first parameters, as float32 NumPy arrays."""

    @abstractmethod
    def loss(self, params: Params, batch: Any, prior: Prior, key: Tensor) -> tuple[Tensor, Metrics]:
        """A scalar to minimise. `key` is a fresh JAX random key."""

    @abstractmethod
    def reward(self, params: Params, batch: Any, prior: Prior, key: Tensor) -> Tensor:
        """(...,) on any scale: the schedule divides rewards by their root mean square."""

    @property
    def relabels(self) -> bool:
        return False

    def relabelled(self, params: Params, batch: Any, prior: Prior) -> Tensor:
        """If it `relabels`: the codes to learn these steps under. They have `start` and `end`."""
        return batch.skill

    def parts(self, prior: Prior) -> int:
        """m, if the critics are to learn successor features: a value for each of `reward_parts`."""
        return 0

    def reward_parts(self, params: Params, batch: Any, prior: Prior) -> tuple[Tensor, Tensor]:
        """Parts and their weights, (..., m) each, whose dot product is the reward."""
        raise NotImplementedError


class Objective(Rewarding):
    """For the joint schedule. Its batches are `Transitions`."""

    default_steps: ClassVar[int] = 500_000
    published: ClassVar[dict[str, Any]] = {}  # fields of `learner`, for the `paper` preset
    sees_start: ClassVar[bool] = False  # the policy is told how far the features have moved

    hold: int | None = Field(default=None, gt=0, description="steps until a new skill is drawn")
    networks: Literal["shared", "separate"] = Field(
        default="shared", description="one policy for all skills, or one for each discrete skill"
    )
    stop: bool = Field(default=False, description="skills learn to end when no gain is left")
    step_cost: float = Field(
        default=0.2, gt=0, description="with `stop`: the least gain a step, in typical rewards"
    )

    @property
    def pays_states(self) -> bool:
        """Its reward is for being somewhere, and not for moving, so only a rise in it is a gain."""
        return False

    @abstractmethod
    def prior(self, skills: int | None, features: int) -> Prior:
        """`skills` is the user's argument, and `features` is F."""

    def paper(self) -> Self:
        """The source's sizes and rates, without our costs, long returns and cool-down."""
        if not self.published:
            return super().paper()
        method = super().paper() if "tabular" in self.engines else self
        learner = {"return_steps": 1, "cool_down": 0.0, "target_rate": 0.01, **self.published}
        model = {name: self.published[name] for name in ("width", "learning_rate")}
        return method.changed(learner=SAC(**learner), effort=0.0, fall_penalty=0.0, **model)

    def under_focus(self) -> Self:
        """A target often moves only after several unpaid steps, which effort would discourage."""
        focused = self.defaulted(
            effort=min(self.effort, 0.02), hold=self.hold or self._focused_hold
        )
        learner = SAC(discount=0.95).overlaid(self.learner)
        return focused.model_copy(update={"learner": learner})

    @property
    def _focused_hold(self) -> int:
        return 40

    def finished(self, params: Params) -> Params:
        """The model as it is saved. Layers named `phi` or `dynamics` serve `toward`."""
        return params


class ContinuousObjective(Objective):
    """Its skills are continuous unless the user asks for a number of them."""

    prior_kind: ClassVar[Literal["direction", "box"]]

    dimensions: int | None = Field(
        default=None, gt=0, le=MAX_SKILLS, description="of z; default 2, or 1 for a single feature"
    )

    def prior(self, skills: int | None, features: int) -> Prior:
        if skills and self.dimensions:
            raise SettingError("Give `skills` for discrete skills or `dimensions`, not both.")
        if skills:
            return Prior(kind="discrete", size=skills)
        return Prior(kind=self.prior_kind, size=self.dimensions or min(2, features))
