"""Start JAX, and move trees of its arrays to and from files."""

import os
from typing import Any

import jax
import numpy as np
from platformdirs import user_cache_path

from etude.core.arrays import Arrays

# One CPU thread is fastest for networks this small, leaves the other cores to the environments,
# and gives the same weights on any number of cores. A GPU's memory is taken only as needed, and
# its kernels are not picked by a race among them, whose winner changes from process to process.
_PREFERENCES = {
    "PJRT_NPROC": "1",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "XLA_FLAGS": "--xla_gpu_deterministic_ops=true",
}
_WORTH_KEEPING = 0.1  # seconds of compilation


def start() -> str:
    """The name of JAX's default device. The user's own settings, or an earlier start, win."""
    if jax.config.jax_compilation_cache_dir is None:
        jax.config.update("jax_compilation_cache_dir", str(user_cache_path("etude") / "jax"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", _WORTH_KEEPING)
    ours = {name: value for name, value in _PREFERENCES.items() if name not in os.environ}
    os.environ.update(ours)
    try:
        return jax.default_backend()
    finally:
        for name in ours:
            del os.environ[name]


def to_arrays(tree: Any) -> Arrays:
    leaves = jax.tree.leaves_with_path(jax.device_get(tree))
    return {_name(path): np.asarray(leaf) for path, leaf in leaves}


def from_arrays(like: Any, arrays: Arrays) -> Any:
    return jax.tree.map_with_path(lambda path, _: arrays[_name(path)], like)


def _name(path: Any) -> str:
    return jax.tree_util.keystr(path, simple=True, separator="/")
