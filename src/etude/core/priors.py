"""What a skill's name z is, how it is drawn, and how a network is told of it."""

from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from pydantic import Field

from etude.core.arrays import Array
from etude.core.errors import SettingError
from etude.core.settings import Record

MAX_SKILLS = 256


class Prior(Record):
    """Uniform over `size` discrete skills, or over the directions in `size` dimensions.

    A skill's *code* is a float32 vector of `size` numbers: one-hot, or of unit length.
    """

    kind: Literal["discrete", "direction"]
    size: int = Field(gt=0, le=MAX_SKILLS)

    def __str__(self) -> str:
        if self.kind == "discrete":
            return f"{self.size} skills"
        return f"continuous skills in {self.size} dimension{'s' * (self.size > 1)}"

    def space(self) -> spaces.Space[Any]:
        if self.kind == "discrete":
            return spaces.Discrete(self.size)
        return spaces.Box(-1, 1, (self.size,), np.float32)

    def sample(self, rng: np.random.Generator, count: int) -> Array:
        """Codes, (count, size)."""
        if self.kind == "discrete":
            return np.eye(self.size, dtype=np.float32)[rng.integers(self.size, size=count)]
        return _unit(rng.standard_normal((count, self.size)))

    def code(self, z: Any) -> Array:
        """A user's `z` as a code, (size,). Of a vector only the direction counts."""
        value = np.asarray(z)
        if self.kind == "discrete":
            if value.size == 1 and value.dtype.kind in "iu" and 0 <= value.item() < self.size:
                return (np.arange(self.size) == value.item()).astype(np.float32)
            raise SettingError(f"A skill is an integer from 0 to {self.size - 1}, not {z!r}.")
        if value.size == self.size and value.dtype.kind in "iuf" and np.isfinite(value).all():
            return _unit(value.ravel().astype(float))
        raise SettingError(f"A skill is a vector of {self.size} finite numbers, not {z!r}.")


def _unit(vectors: Array) -> Array:
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.where(length > 0, length, 1)).astype(np.float32)
