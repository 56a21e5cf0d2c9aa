"""Small networks as plain arrays. `xp` is `numpy` for acting and `jax.numpy` for learning."""

from collections.abc import Sequence
from itertools import pairwise
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from etude.core.variables import Layout, Variable

type Tensor = Any  # a NumPy or a JAX array
type Layers = list[tuple[Tensor, Tensor]]  # (weight (in, out), bias (out,)) each

_CLIP = 10.0  # standard deviations: an input that wakes up late must not swamp the others


def init_layers(rng: np.random.Generator, sizes: Sequence[int]) -> Layers:
    """Uniform weights of variance 1 / inputs, and zero biases."""
    return [
        (
            (rng.uniform(-1, 1, (inputs, outputs)) * np.sqrt(3 / inputs)).astype(np.float32),
            np.zeros(outputs, np.float32),
        )
        for inputs, outputs in pairwise(sizes)
    ]


def forward(xp: ModuleType, layers: Layers, x: Tensor, *, normalise: bool = False) -> Tensor:
    """A ReLU network, (..., in) -> (..., out). `normalise` gives hidden layers unit RMS."""
    for weight, bias in layers[:-1]:
        x = x @ weight + bias
        if normalise:
            x = x * (1 / xp.sqrt((x * x).mean(axis=-1, keepdims=True) + 1e-6))
        x = xp.maximum(x, 0)
    weight, bias = layers[-1]
    return x @ weight + bias


def mixture(xp: ModuleType, layers: Layers, state: Tensor, skill: Tensor) -> tuple[Tensor, Tensor]:
    """A skill's step from `state` (..., F), as log-weights (..., C) and means (..., C, F)."""
    out = forward(xp, layers, xp.concatenate([state, skill], axis=-1))
    out = out.reshape(*out.shape[:-1], -1, 1 + state.shape[-1])
    logits = out[..., 0] - out[..., 0].max(axis=-1, keepdims=True)
    return logits - xp.log(xp.exp(logits).sum(axis=-1, keepdims=True)), out[..., 1:]


class Policy(NamedTuple):
    """An actor's output: a Gaussian before tanh, and a categorical."""

    mean: Tensor  # (..., d)
    log_std: Tensor  # (..., d), in (-5, 1)
    logits: Tensor  # (..., n)


def policy(xp: ModuleType, actor: Layers, x: Tensor, dimensions: int) -> Policy:
    """`actor` has 2 d + n outputs."""
    out = forward(xp, actor, x)
    log_std = 3 * xp.tanh(out[..., dimensions : 2 * dimensions] + 0.8) - 2
    return Policy(out[..., :dimensions], log_std, out[..., 2 * dimensions :])


class Noise(NamedTuple):
    normal: Tensor  # (count, d)
    gumbel: Tensor  # (count, n)

    @classmethod
    def draw(cls, rng: np.random.Generator, count: int, dimensions: int, choices: int) -> Noise:
        return cls(rng.standard_normal((count, dimensions)), rng.gumbel(size=(count, choices)))


def command(chosen: Policy, noise: Noise | None = None, allowed: Tensor = None) -> Tensor:
    """The policy's mode, or with `noise` a sample, as commands (count, d + 1)."""
    mean, log_std, logits = chosen
    if noise is not None:
        mean = mean + np.exp(log_std) * noise.normal
        logits = logits + noise.gumbel
    if allowed is not None:
        logits = np.where(allowed, logits, -np.inf)
    return np.concatenate([np.tanh(mean), logits.argmax(axis=1, keepdims=True)], axis=1)


class Encoder(NamedTuple):
    """Rows to network inputs: categories one-hot, coordinates standardised. All are (inputs,)."""

    column: Tensor  # the column that each input reads
    is_category: Tensor  # None is quicker where no input is one
    centre: Tensor  # a coordinate's mean, or the value of a category that the input stands for
    scale: Tensor

    @classmethod
    def of(cls, layout: Layout, mean: Tensor, scale: Tensor) -> Encoder:
        """`mean` and `scale` are (layout.width,)."""
        inputs = [
            (column, variable.count > 0, centre)
            for variable in layout.variables
            for column in layout.columns([variable])
            for centre in range(variable.first, variable.first + variable.count) or [mean[column]]
        ]
        column, is_category, centre = (np.array(part) for part in zip(*inputs, strict=True))
        return cls(column, is_category, centre.astype(float), scale[column])

    def __call__(self, xp: ModuleType, rows: Tensor, clip: float = _CLIP) -> Tensor:
        """(..., width) -> float32 (..., inputs). The subtraction has the rows' own precision."""
        offset = rows[..., self.column] - self.centre
        x = xp.minimum(xp.maximum(offset / self.scale, -clip), clip)
        if self.is_category is not None:
            x = xp.where(self.is_category, offset == 0, x)
        return x.astype(np.float32)


def actor_input(
    xp: ModuleType, observe: Encoder, features: Encoder, rows: Tensor, code: Tensor, start: Tensor
) -> Tensor:
    """What a skill sees. `start` is its first encoded features, or None if it is not told them."""
    moved = [] if start is None else [features(xp, rows) - start]
    return xp.concatenate([observe(xp, rows), code, *moved], axis=-1)


def input_owners(layout: Layout) -> list[Variable]:
    """The variable that each of an `Encoder`'s inputs comes from."""
    return [v for v in layout.variables for _ in range(input_count(Layout([v])))]


def input_count(layout: Layout) -> int:
    return sum(variable.size * max(variable.count, 1) for variable in layout.variables)
