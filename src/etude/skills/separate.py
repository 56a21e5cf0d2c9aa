"""Skills as one network each, with a normaliser each."""

from collections.abc import Callable, Sequence
from types import ModuleType

import numpy as np

from etude.core.arrays import Array, Arrays
from etude.core.networks import Policy, Tensor, command, init_layers, input_count, policy
from etude.core.variables import Layout
from etude.skills.base import Header, Skills, require
from etude.skills.stored import layer_arrays, stored_actor, stored_encoder, stored_layers


def stacked(members: Sequence[Arrays]) -> Arrays:
    return {name: np.stack([member[name] for member in members]) for name in members[0]}


def unstacked(arrays: Arrays) -> list[Arrays]:
    return [dict(zip(arrays, parts, strict=True)) for parts in zip(*arrays.values(), strict=True)]


class SeparateSkills(Skills):
    """Arrays: `mean`, `scale` and the `actor`, each with a leading axis of skills.

    A skill's actions do not depend on which others are in the set. They have no ending.
    """

    def __init__(self, header: Header, arrays: Arrays) -> None:
        super().__init__(header, arrays)
        self.inputs, actions = Layout(header.roles.observe), header.actions
        require(header.prior.kind == "discrete", "separate networks need discrete skills")
        counts = {array.shape[:1] for array in arrays.values()}
        require(counts == {(header.prior.size,)}, "the networks do not fit the skills")
        members = unstacked(arrays)
        for member in members:
            stored_actor(member, input_count(self.inputs), actions.dimensions, actions.choices)
        self.encoders = [stored_encoder(self.inputs, member) for member in members]
        self._centres = np.stack([encoder.centre for encoder in self.encoders])[:, None]
        self._scales = np.stack([encoder.scale for encoder in self.encoders])[:, None]
        self._actors = [(w, bias[:, None]) for w, bias in stored_layers("actor", arrays)]

    def policy(self, xp: ModuleType, own: Callable[[Array], Tensor], rows: Tensor) -> Policy:
        """For rows (n, 1, width). `own` takes each row's entry from an array (skills, ...)."""
        encoder = self.encoders[0]._replace(centre=own(self._centres), scale=own(self._scales))
        actor = [(own(weight), own(bias)) for weight, bias in self._actors]
        return policy(xp, actor, encoder(xp, rows), self.header.actions.dimensions)

    def chosen(self, skills: Array, rows: Array) -> Policy:
        """Skill numbers (n,) and rows (n, width)."""
        parts = self.policy(np, lambda array: array.take(skills, axis=0), rows[:, None])
        return Policy(*(part[:, 0] for part in parts))

    def begin(self, codes: Array, starts: Array) -> Array:
        return codes.argmax(axis=1, keepdims=True)

    def behave(self, memory: Array, ages: Array | int, rows: Array) -> tuple[Array, Array]:
        return command(self.chosen(memory[:, 0], rows)), np.zeros(len(rows), bool)

    def untrained(self, rng: np.random.Generator) -> "SeparateSkills":
        sizes = [input_count(self.inputs), *(bias.shape[-1] for _, bias in self._actors)]
        fresh = [layer_arrays("actor", init_layers(rng, sizes)) for _ in self.encoders]
        return SeparateSkills(self.header, self.arrays | stacked(fresh))
