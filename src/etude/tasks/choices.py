"""What a controller chooses from: the skills, and perhaps the primitive actions beside them."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from etude.core.errors import SettingError
from etude.skills.base import Skills


class Choice(NamedTuple):
    is_primitive: bool
    value: Any  # a skill, or an action of the environment


class Choices:
    """One `Discrete` or one `Box`, since that is all that common trainers accept.

    With primitives, where either part is continuous, the Box is [switch, skill, action]. A switch
    above 0 takes the action; a discrete part is a score for each of its choices.
    """

    def __init__(self, skills: Skills, primitives: bool) -> None:
        self._prior, self._actions = skills.header.prior, skills.header.actions
        self._primitives = primitives
        size, dimensions, choices = (
            self._prior.size,
            self._actions.dimensions,
            self._actions.choices,
        )
        self.space: spaces.Space[Any] = self._prior.space()
        if primitives and self._prior.kind == "discrete" and not dimensions:
            self.space = spaces.Discrete(size + choices)
        elif primitives:
            scores = choices if choices > 1 else 0
            self.space = spaces.Box(-1, 1, (1 + size + dimensions + scores,), np.float32)

    def decode(self, action: Any) -> Choice:
        if not self._primitives:
            return Choice(False, action)
        size, dimensions = self._prior.size, self._actions.dimensions
        if isinstance(self.space, spaces.Discrete):
            if action not in self.space:
                raise SettingError(f"The action {action!r} is not in {self.space}.")
            return Choice(False, action) if action < size else self._primitive([action - size])
        vector = np.asarray(action, dtype=float)
        if vector.shape != self.space.shape or not np.isfinite(vector).all():
            raise SettingError(f"The action {action!r} is not in {self.space}.")
        (switch,), skill, units, scores = np.split(vector, np.cumsum([1, size, dimensions]))
        if switch > 0:
            return self._primitive([*units.clip(-1, 1), scores.argmax() if len(scores) else 0])
        return Choice(False, skill.argmax() if self._prior.kind == "discrete" else skill)

    def _primitive(self, command: list[Any]) -> Choice:
        return Choice(True, self._actions.decode(np.array([command], dtype=float))[0])
