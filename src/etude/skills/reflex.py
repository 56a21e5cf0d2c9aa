"""One execution of a network, for one state at a time. NumPy's overhead is most of its cost."""

from typing import Any

import numpy as np

from etude.core.actions import Actions
from etude.core.arrays import Array
from etude.core.networks import Encoder, Layers, forward


class Reflex:
    """A `Steer` that never stops. Whatever else `actor` is told must be in its first bias."""

    def __init__(self, encoder: Encoder, actor: Layers, actions: Actions) -> None:
        if not encoder.is_category.any():
            encoder = encoder._replace(is_category=None)
        if np.array_equal(encoder.column, np.arange(count := len(encoder.column))):
            encoder = encoder._replace(column=slice(count))
        self._encoder, self._actor, self._actions = encoder, actor, actions
        self._means, self._logits = slice(actions.dimensions), slice(2 * actions.dimensions, None)

    def __call__(self, row: Array, age: int) -> Any:
        out, actions = forward(np, self._actor, self._encoder(np, row)), self._actions
        if actions.kind == "box":
            return actions.box(np.tanh(out[self._means])).reshape(actions.shape)
        choice = out[self._logits].argmax()
        if not (actions.dimensions or actions.members or actions.shape):
            return np.dtype(actions.dtype).type(actions.low[0] + choice)
        return actions.decode(np.append(np.tanh(out[self._means]), choice)[None])[0]
