"""What a controller chooses from: the skills, and perhaps the primitive actions beside them."""

from collections.abc import Mapping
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
    above 0 takes the action; a discrete part is a score for each of its choices. So is the target
    of a continuous skill.
    """

    def __init__(self, skills: Skills, primitives: bool) -> None:
        self._prior, self._actions = prior, actions = skills.header.prior, skills.header.actions
        self._primitives = primitives
        self.space: spaces.Space[Any] = prior.space()
        if primitives and prior.kind == "discrete" and not actions.dimensions:
            self.space = spaces.Discrete(prior.size + actions.choices)
        elif primitives or prior.targets:
            scores = actions.choices if actions.choices > 1 else 0
            size = prior.width + primitives * (1 + actions.dimensions + scores)
            self.space = spaces.Box(-1, 1, (size,), np.float32)

    def decode(self, action: Any) -> Choice:
        prior, size = self._prior, self._prior.width
        if isinstance(action, Mapping) or not (self._primitives or prior.targets):
            return Choice(False, action)
        if isinstance(self.space, spaces.Discrete):
            if action not in self.space:
                raise SettingError(f"The action {action!r} is not in {self.space}.")
            return Choice(False, action) if action < size else self._primitive([action - size])
        vector = np.asarray(action, dtype=float)
        if vector.shape != self.space.shape or not np.isfinite(vector).all():
            raise SettingError(f"The action {action!r} is not in {self.space}.")
        ends = np.cumsum([self._primitives, size, self._actions.dimensions])
        switch, skill, units, scores = np.split(vector, ends)
        if switch.sum() > 0:
            return self._primitive([*units.clip(-1, 1), scores.argmax() if len(scores) else 0])
        return Choice(False, prior.skill(skill))

    def _primitive(self, command: list[Any]) -> Choice:
        return Choice(True, self._actions.decode(np.array([command], dtype=float))[0])
