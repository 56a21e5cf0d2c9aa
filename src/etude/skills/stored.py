"""Networks and normalisers as they lie in a file's arrays. A misfit raises ValueError."""

import numpy as np

from etude.core.arrays import Array, Arrays, section
from etude.core.networks import Encoder, Layers, input_count
from etude.core.variables import MAX_INPUTS, Layout
from etude.skills.base import require


def layer_arrays(name: str, layers: Layers) -> Arrays:
    return {
        f"{name}/{depth}/{part}": np.array(array)
        for depth, layer in enumerate(layers)
        for part, array in enumerate(layer)
    }


def stored_layers(name: str, arrays: Arrays) -> Layers:
    depths = range(len(section(name, arrays)) // 2)
    return [(arrays[f"{name}/{depth}/0"], arrays[f"{name}/{depth}/1"]) for depth in depths]


def stored_network(name: str, arrays: Arrays, inputs: int, outputs: int) -> Layers:
    layers = stored_layers(name, arrays)
    for weight, bias in layers:
        require(bias.ndim == 1, "a bias is not a vector")
        require(weight.shape == (inputs, len(bias)), "the layers do not fit together")
        inputs = len(bias)
    require(layers and inputs == outputs, f"the {name} network's outputs do not fit")
    return layers


def stored_actor(arrays: Arrays, inputs: int, dimensions: int, choices: int) -> Layers:
    require(all(np.isfinite(a).all() for a in arrays.values()), "a number is not finite")
    return stored_network("actor", arrays, inputs, 2 * dimensions + choices)


def stored_encoder(layout: Layout, arrays: Arrays, columns: Array | None = None) -> Encoder:
    """From `mean` and `scale`. With `columns`, it reads `layout` from there in wider rows."""
    mean, scale = arrays["mean"], arrays["scale"]
    require(input_count(layout) <= MAX_INPUTS, "there are too many inputs")
    require(mean.shape == scale.shape == (layout.width,), "the normaliser does not fit")
    require((scale > 0).all(), "a scale is not positive")
    encoder = Encoder.of(layout, mean, scale)
    return encoder if columns is None else encoder._replace(column=columns[encoder.column])
