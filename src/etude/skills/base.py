"""What every skill set offers, whichever engine made it."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from gymnasium import spaces
from pydantic import Field, PositiveFloat, model_validator

from etude.core.actions import MAX_CHOICES, Actions
from etude.core.arrays import Array, Arrays, new_file, write_arrays
from etude.core.config import Config
from etude.core.errors import SettingError
from etude.core.priors import Prior
from etude.core.settings import Engine, Record
from etude.core.variables import Layout, Roles, names

FORMAT = 1
MAX_HORIZON = 1_000_000


# A row (inputs.width,) and the steps taken so far -> an action, or None to stop.
type Steer = Callable[[Array, int], Any]


class Attempt(Record):
    """One try at a new skill. The numbers are None where no gate judged it."""

    phase: int
    kept: bool
    target: str | None = None
    entropy_without: float | None = None  # of the states that the earlier skills reach
    entropy_with: float | None = None
    similarity: float | None = None  # to the most similar earlier skill
    travel: float | None = None  # how far it gets alone, in typical steps for each step


def targets_of(attempts: Iterable[Attempt]) -> tuple[str, ...]:
    return tuple(attempt.target for attempt in attempts if attempt.target)


class Header(Record):
    """Everything in a skill file but its arrays."""

    content: Literal["skills"] = "skills"
    format: int = FORMAT
    method: str
    engine: Engine
    prior: Prior
    roles: Roles
    actions: Actions
    horizon: int = Field(gt=0, le=MAX_HORIZON)  # the episode length in training
    targets: tuple[str, ...] = ()  # of each focused skill, or those of continuous ones
    ranges: dict[str, PositiveFloat] = {}  # of focused networks' features, as seen  # noqa: RUF012
    sees_start: bool = False  # a network is also told how the features differ from their start
    uncontrolled: tuple[str, ...] = ()  # features on which actions were seen to have no effect
    networks: Literal["shared", "separate"] = "shared"
    feature_steps: bool = False  # skills were told apart by the features' step-to-step change
    attempts: tuple[Attempt, ...] = ()  # of skills that were added one by one
    origins: tuple[int, ...] = ()  # of a pruned set: each skill's number in the set it came from

    @classmethod
    def of(cls, config: Config, prior: Prior, **more: Any) -> Self:
        shared = ("method", "engine", "roles", "actions", "horizon", "feature_steps")
        return cls(**{name: getattr(config, name) for name in shared}, prior=prior, **more)

    def target_of(self, code: Array) -> str | None:
        return self.targets[code[: len(self.targets)].argmax()] if self.targets else None

    def only(self, kept: Sequence[int]) -> Self:
        """For a set of just these discrete skills."""
        tried = [attempt for attempt in self.attempts if attempt.kept]
        first = self.prior.size - len(tried)  # earlier skills were learned together
        changes = {
            "prior": Prior(kind="discrete", size=len(kept)),
            "targets": tuple(self.targets[z] for z in kept if self.targets),
            "attempts": tuple(tried[z - first] for z in kept if z >= first),
            "origins": tuple(kept),
        }
        return self.model_copy(update=changes)

    @model_validator(mode="after")
    def _check(self) -> Self:
        features = {variable.name for variable in self.roles.features}
        counts = self.prior.targets, self.prior.choices
        if len(self.targets) not in counts or not features.issuperset(self.targets):
            raise ValueError("the targets do not match the skills and features")
        if self.actions.choices > MAX_CHOICES:
            raise ValueError("there are too many discrete actions")
        return self


class Skills(ABC):
    """A set of skills. It needs only NumPy, and holds no environment."""

    inputs: Layout  # the variables that the skills read
    can_stop = False
    can_refuse = False  # they may stop before their first step

    def __init__(self, header: Header, arrays: Arrays) -> None:
        self.header, self.arrays = header, arrays
        self.space: spaces.Space[Any] = header.prior.space()

    def __repr__(self) -> str:
        header = self.header
        return f"<{header.method}: {header.prior} over {names(header.roles.features)}>"

    def target(self, z: Any) -> str | None:
        """The name of the variable that skill `z` is focused on, if any."""
        return self.header.target_of(self.header.prior.code(z))

    def start(self, z: Any, obs: Any, info: Mapping[str, Any] | None = None) -> Execution:
        """Begin skill `z`, a member of `space`, in the state that `obs` and `info` show."""
        return Execution(self, self.header.prior.code(z), obs, info)

    def toward(self, goal: Any, obs: Any, info: Mapping[str, Any] | None = None) -> Any:
        """The skill that heads from here for `goal`, a value of the features."""
        raise SettingError(
            f"{self.header.method!r} skills have no model to find a goal with. "
            "Use 'metra', 'lsd' or 'dads', or choose among these with etude.rank."
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one safetensors file, which `etude.load` reads anywhere."""
        write_arrays(new_file(path), self.arrays, self.header.model_dump_json())

    @abstractmethod
    def begin(self, codes: Array, starts: Array) -> Array:
        """Codes (n, prior.width) and starts (n, inputs.width) -> the executions' memory (n, m)."""

    @abstractmethod
    def behave(self, memory: Array, ages: Array | int, rows: Array) -> tuple[Array, Array]:
        """Commands (n, d + 1), and whether each execution stops instead (n,)."""

    def steering(self, memory: Array) -> Steer:
        """`behave` for one execution, from its memory (m,)."""

        def steer(row: Array, age: int) -> Any:
            commands, stops = self.behave(memory[None], age, row[None])
            return None if stops[0] else self.header.actions.decode(commands)[0]

        return steer

    def would_move(self, rows: Array) -> Array:
        """(n, prior.size): False for discrete skills that would stop at once."""
        return np.ones((len(rows), self.header.prior.size), bool)

    @abstractmethod
    def only(self, kept: Sequence[int]) -> Skills:
        """A set of just these discrete skills, which act as before."""

    @abstractmethod
    def untrained(self, rng: np.random.Generator) -> Skills:
        """Skills of the same form with random contents: what training has to beat."""


class Execution:
    """One run of one skill."""

    def __init__(
        self, skills: Skills, code: Array, obs: Any, info: Mapping[str, Any] | None
    ) -> None:
        self._inputs = skills.inputs
        self.age = 0  # actions given so far
        self._ended = False
        self._steer = skills.steering(skills.begin(code[None], self._read(obs, info))[0])

    def act(self, obs: Any, info: Mapping[str, Any] | None = None) -> Any:
        """A legal action without exploration noise, or None once the skill has ended."""
        action = None if self._ended else self._steer(self._read(obs, info)[0], self.age)
        self._ended = action is None
        self.age += not self._ended
        return action

    def _read(self, obs: Any, info: Mapping[str, Any] | None) -> Array:
        return self._inputs.row(obs, info, f"at step {self.age} of the skill")


def require(condition: object, problem: str) -> None:
    """For constructors: `load` reports the ValueError as a damaged file."""
    if not condition:
        raise ValueError(problem)
