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
    """Uniform over `size` discrete skills, or in `size` dimensions over directions or [−1, 1].

    A skill's *code* is a float32 vector of `size` numbers: one-hot, of unit length, or as it is.
    """

    kind: Literal["discrete", "direction", "box"]
    size: int = Field(gt=0, le=MAX_SKILLS)

    def __str__(self) -> str:
        if self.kind == "discrete":
            return f"{self.size} skill{'s' * (self.size > 1)}"
        return f"continuous skills in {self.size} dimension{'s' * (self.size > 1)}"

    def space(self) -> spaces.Space[Any]:
        if self.kind == "discrete":
            return spaces.Discrete(self.size)
        return spaces.Box(-1, 1, (self.size,), np.float32)

    def sample(self, rng: np.random.Generator, count: int) -> Array:
        """Codes, (count, size)."""
        if self.kind == "discrete":
            return self.codes(rng.integers(self.size, size=count))
        if self.kind == "box":
            return self.codes(rng.uniform(-1, 1, (count, self.size)))
        return self.codes(rng.standard_normal((count, self.size)))

    def codes(self, skills: Array) -> Array:
        """Numbers (...,) or vectors (..., size) -> codes (..., size)."""
        if self.kind == "discrete":
            return (skills[..., None] == np.arange(self.size)).astype(np.float32)
        if self.kind == "box":
            return skills.clip(-1, 1).astype(np.float32)
        length = np.linalg.norm(skills, axis=-1, keepdims=True)
        return (skills / np.where(length > 0, length, 1)).astype(np.float32)

    def code(self, z: Any) -> Array:
        """A user's `z` as a code, (size,)."""
        value = np.asarray(z)
        if self.kind == "discrete":
            if value.size == 1 and value.dtype.kind in "iu" and 0 <= value.item() < self.size:
                return self.codes(value.reshape(()))
            raise SettingError(f"A skill is an integer from 0 to {self.size - 1}, not {z!r}.")
        if value.size == self.size and value.dtype.kind in "iuf" and np.isfinite(value).all():
            return self.codes(value.ravel().astype(float))
        raise SettingError(f"A skill is a vector of {self.size} finite numbers, not {z!r}.")
