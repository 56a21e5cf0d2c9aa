"""Distances from points (..., F) to a pool (N, F), inside compiled updates."""

import jax.numpy as jnp

from etude.core.networks import Tensor

_ROUNDING = 1e-6  # of float32, in a sum of a few squares


def mean_distance(points: Tensor, pool: Tensor) -> Tensor:
    return jnp.sqrt(_squares(points, pool)).mean(axis=0)


def neighbour_distance(points: Tensor, pool: Tensor, k: int) -> Tensor:
    """To the k-th nearest. A point that is in the pool is not its own neighbour."""
    squares = _squares(points, pool)
    is_in_pool = squares.min(axis=0) == 0
    # On a CPU, k passes for the next larger value beat a sort. So ties are broken first.
    order = jnp.arange(len(pool)).reshape(-1, *[1] * (squares.ndim - 1))
    squares = (squares + 1e-20) * (1 + _ROUNDING * order)
    nearest = [squares.min(axis=0)]
    for _ in range(min(k, len(pool) - 1)):
        nearest.append(jnp.where(squares > nearest[-1], squares, squares.max(axis=0)).min(axis=0))
    return jnp.sqrt(jnp.where(is_in_pool, nearest[-1], nearest[min(k, len(pool)) - 1]))


def _squares(points: Tensor, pool: Tensor) -> Tensor:
    """(N, ...). A matrix product is several times faster than subtracting every pair."""
    flat = points.reshape(-1, points.shape[-1])
    sizes = (pool**2).sum(axis=-1, keepdims=True) + (flat**2).sum(axis=-1)
    squares = sizes - 2 * jnp.matmul(pool, flat.T, precision="highest")
    return jnp.where(squares > _ROUNDING * sizes, squares, 0).reshape(-1, *points.shape[:-1])
