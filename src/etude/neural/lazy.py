"""JAX, imported on first use. Methods with a tabular form must not cost tables a second."""

import importlib
from typing import TYPE_CHECKING, Any


class _Later:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(importlib.import_module(self._name), attribute)


if TYPE_CHECKING:
    import jax as jax
    import jax.numpy

    jnp = jax.numpy
else:
    jax, jnp = _Later("jax"), _Later("jax.numpy")
