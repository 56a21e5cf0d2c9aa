"""What a skill's name z is, how it is drawn, and how a network is told of it."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
from gymnasium import spaces
from pydantic import Field, model_validator

from etude.core.arrays import Array
from etude.core.errors import SettingError
from etude.core.settings import Record

MAX_SKILLS = 256


class Prior(Record):
    """Uniform over `size` discrete skills, or in `size` dimensions over directions or [−1, 1].

    A skill's *code* is a float32 vector of `size` numbers: one-hot, of unit length, or as it is.
    A focused continuous skill also has one of `targets` targets, one-hot at the front of its code.
    """

    kind: Literal["discrete", "direction", "box"]
    size: int = Field(gt=0, le=MAX_SKILLS)
    targets: int = Field(default=0, ge=0, le=MAX_SKILLS)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.targets and self.kind == "discrete":
            raise ValueError("a discrete skill's number already tells its target")
        return self

    def __str__(self) -> str:
        if self.kind == "discrete":
            return f"{self.size} skill{'s' * (self.size > 1)}"
        targets = f" on {self.targets} target{'s' * (self.targets > 1)}" * bool(self.targets)
        return f"continuous skills in {self.size} dimension{'s' * (self.size > 1)}{targets}"

    @property
    def width(self) -> int:
        """Of a code."""
        return self.targets + self.size

    @property
    def choices(self) -> int:
        """How many of a code's first numbers are one-hot."""
        return self.size if self.kind == "discrete" else self.targets

    def space(self) -> spaces.Space[Any]:
        if self.kind == "discrete":
            return spaces.Discrete(self.size)
        vector = spaces.Box(-1, 1, (self.size,), np.float32)
        if self.targets:
            return spaces.Dict(target=spaces.Discrete(self.targets), vector=vector)
        return vector

    def sample(self, rng: np.random.Generator, count: int) -> Array:
        """Codes, (count, width)."""
        shape = count, self.width - self.choices
        choices = rng.integers(self.choices, size=count) if self.choices else np.zeros(count)
        vectors = rng.uniform(-1, 1, shape) if self.kind == "box" else rng.standard_normal(shape)
        return self.codes(choices, vectors)

    def codes(self, choices: Array, vectors: Array) -> Array:
        """Numbers of skills or of targets (...,) and vectors (..., ≥ 0) -> codes (..., width)."""
        vectors = vectors[..., : self.width - self.choices]
        if self.kind == "direction":
            length = np.linalg.norm(vectors, axis=-1, keepdims=True)
            vectors = vectors / np.where(length > 0, length, 1)
        one_hot = choices[..., None] == np.arange(self.choices)
        return np.concatenate([one_hot, vectors.clip(-1, 1)], axis=-1, dtype=np.float32)

    def code(self, z: Any) -> Array:
        """A user's `z` as a code, (width,)."""
        choice, vector = (z, ()) if self.kind == "discrete" else (0, z)
        form = f"a vector of {self.size} finite numbers"
        if self.kind == "discrete":
            form = f"an integer from 0 to {self.size - 1}"
        elif self.targets:
            form = f"a dictionary of `target`, from 0 to {self.targets - 1}, and `vector`, {form}"
            choice, vector = (
                (z.get("target"), z.get("vector")) if isinstance(z, Mapping) else (-1, ())
            )
        choice, vector = np.asarray(choice), np.asarray(vector)
        if not (
            (choice.size, vector.size) == (1, self.width - self.choices)
            and choice.dtype.kind in "iu"
            and vector.dtype.kind in "iuf"
            and 0 <= choice.item() < max(self.choices, 1)
            and np.isfinite(vector).all()
        ):
            raise SettingError(f"A skill is {form}, not {z!r}.")
        return self.codes(choice.reshape(()), vector.ravel().astype(float))

    def skill(self, code: Array) -> Any:
        """The member of `space` for a code, whose one-hot part may be any scores."""
        if not self.choices:
            return code
        choice = code[: self.choices].argmax()
        return {"target": choice, "vector": code[self.choices :]} if self.targets else choice
