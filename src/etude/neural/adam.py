"""Parameters together with their optimiser's state."""

from typing import Any, NamedTuple

import jax
import numpy as np
import optax


class Trained(NamedTuple):
    params: Any
    moments: Any


def trainable(params: Any) -> Trained:
    # Built in NumPy: each distinct shape would cost JAX a compilation.
    zeros = jax.tree.map(np.zeros_like, params)
    return Trained(params, optax.ScaleByAdamState(count=np.int32(0), mu=zeros, nu=zeros))


def descend(trained: Trained, gradient: Any, rate: Any) -> Trained:
    """One step of Adam."""
    direction, moments = optax.scale_by_adam().update(gradient, trained.moments)
    return Trained(jax.tree.map(lambda p, d: p - rate * d, trained.params, direction), moments)
