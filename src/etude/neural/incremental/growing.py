"""A skill set with one member that is still learning, and how a member begins and is frozen."""

import numpy as np

from etude.core.arrays import Array, Arrays
from etude.core.networks import Layers, Noise, command
from etude.core.variables import Layout
from etude.neural.moments import Moments
from etude.skills.separate import SeparateSkills
from etude.skills.stored import layer_arrays, stored_encoder, stored_layers


class Growing(SeparateSkills):
    """The last skill explores, and can be revised. The others act as they always do."""

    def __init__(self, skills: SeparateSkills, rng: np.random.Generator) -> None:
        super().__init__(skills.header, skills.arrays)
        self._rng = rng

    def revise(self, actor: Layers, moments: Moments) -> None:
        encoder = moments.encoder(self.inputs, centred=False)
        self._centres[-1], self._scales[-1] = encoder.centre, encoder.scale
        for (weights, biases), (weight, bias) in zip(self._actors, actor, strict=True):
            weights[-1], biases[-1] = weight, bias

    def behave(self, memory: Array, ages: Array | int, rows: Array) -> tuple[Array, Array]:
        actions, explores = self.header.actions, memory == self.header.prior.size - 1
        normal, gumbel = Noise.draw(self._rng, len(rows), actions.dimensions, actions.choices)
        noise = Noise(normal * explores, gumbel * explores)
        return command(self.chosen(memory[:, 0], rows), noise), np.zeros(len(rows), bool)


def biased(actor: Layers, dimensions: int, rng: np.random.Generator) -> Layers:
    """An untrained actor that leans to one random action."""
    *hidden, (weight, bias) = actor
    leaning = rng.standard_normal(len(bias), dtype=np.float32)
    leaning[dimensions : 2 * dimensions] = 0  # its noise stays as it is
    return [*hidden, (weight, bias + leaning)]


def frozen(actor: Layers, moments: Moments, observe: Layout) -> Arrays:
    """A member of a set. It ignores what never varied, for which its weights are only noise."""
    encoder = moments.encoder(observe, centred=False)
    (weight, bias), *others = actor
    is_ignored = moments.is_constant[encoder.column] & ~encoder.is_category
    first = np.where(is_ignored[:, None], np.float32(0), weight), bias
    return moments.normaliser(observe) | layer_arrays("actor", [first, *others])


def thawed(member: Arrays, moments: Moments, observe: Layout) -> Layers:
    """A member's actor, changed so that it acts as before under `moments`' normaliser."""
    old, new = stored_encoder(observe, member), moments.encoder(observe, centred=False)
    (weight, bias), *others = stored_layers("actor", member)
    shift, stretch = (new.centre - old.centre) / old.scale, new.scale / old.scale
    first = (
        (stretch[:, None] * weight).astype(np.float32),
        (bias + shift @ weight).astype(np.float32),
    )
    return [first, *others]
