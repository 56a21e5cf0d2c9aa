"""Skills as one network each, with a normaliser each."""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Self

import numpy as np

from etude.core.arrays import Array, Arrays, prefixed, section
from etude.core.errors import LimitError
from etude.core.networks import Policy, Tensor, command, init_layers, input_count, policy
from etude.core.priors import MAX_SKILLS, Prior
from etude.core.variables import Layout
from etude.skills.base import Header, Skills, Steer, require, targets_of
from etude.skills.reflex import Reflex
from etude.skills.stored import layer_arrays, stored_actor, stored_encoder, stored_layers


def stacked(members: Sequence[Arrays]) -> Arrays:
    return (
        {name: np.stack([member[name] for member in members]) for name in members[0]}
        if members
        else {}
    )


def unstacked(arrays: Arrays) -> list[Arrays]:
    return [dict(zip(arrays, parts, strict=True)) for parts in zip(*arrays.values(), strict=True)]


class SeparateSkills(Skills):
    """Arrays: `mean`, `scale` and the `actor`, each with a leading axis of skills, and the same
    under `dropped` for the skills that a gate refused.

    A skill's actions do not depend on which others are in the set. They have no ending.
    """

    def __init__(self, header: Header, arrays: Arrays) -> None:
        super().__init__(header, arrays)
        self.inputs, actions = Layout(header.roles.observe), header.actions
        require(header.prior.kind == "discrete", "separate networks need discrete skills")
        require(all(array.ndim for array in arrays.values()), "an array has no axis of skills")
        self.members = unstacked({n: a for n, a in arrays.items() if not n.startswith("dropped/")})
        self.dropped = unstacked(section("dropped", arrays))
        require(len(self.members) == header.prior.size, "the networks do not fit the skills")
        refused = sum(not attempt.kept for attempt in header.attempts)
        require(len(self.dropped) == refused, "the dropped networks do not fit the attempts")
        for member in self.members + self.dropped:
            stored_actor(member, input_count(self.inputs), actions.dimensions, actions.choices)
        self.encoders = [stored_encoder(self.inputs, member) for member in self.members]
        self._centres = np.stack([encoder.centre for encoder in self.encoders])[:, None]
        self._scales = np.stack([encoder.scale for encoder in self.encoders])[:, None]
        self._actors = [(w, bias[:, None]) for w, bias in stored_layers("actor", arrays)]

    @classmethod
    def of(cls, header: Header, members: Sequence[Arrays], dropped: Sequence[Arrays] = ()) -> Self:
        """`header`'s number of skills is replaced."""
        prior = Prior(kind="discrete", size=len(members))
        header = header.model_copy(update={"prior": prior, "networks": "separate"})
        return cls(header, stacked(members) | prefixed("dropped", stacked(dropped)))

    def with_dropped(self) -> SeparateSkills:
        """Every skill that was tried, in the order tried."""
        attempts, kept, dropped = self.header.attempts, self.members[:], self.dropped[:]
        tried = [(kept if attempt.kept else dropped).pop() for attempt in reversed(attempts)]
        if len(kept + tried) > MAX_SKILLS:
            raise LimitError(f"That makes {len(kept + tried)} skills; the limit is {MAX_SKILLS}.")
        header = self.header.model_copy(update={"attempts": (), "targets": targets_of(attempts)})
        return self.of(header, kept + tried[::-1])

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

    def steering(self, memory: Array) -> Steer:
        actor = [(weight[memory[0]], bias[memory[0], 0]) for weight, bias in self._actors]
        return Reflex(self.encoders[memory[0]], actor, self.header.actions)

    def only(self, kept: Sequence[int]) -> SeparateSkills:
        return self.of(self.header.only(kept), [self.members[z] for z in kept])

    def untrained(self, rng: np.random.Generator) -> SeparateSkills:
        sizes = [input_count(self.inputs), *(bias.shape[-1] for _, bias in self._actors)]
        fresh = [layer_arrays("actor", init_layers(rng, sizes)) for _ in self.encoders]
        return SeparateSkills(self.header, self.arrays | stacked(fresh))
