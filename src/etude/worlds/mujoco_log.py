"""Send MuJoCo's warnings through Python's, which shows each once.

Left alone, MuJoCo prints them for every copy and appends them to a file in the working folder.
"""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def mujoco_warnings(*, expected: bool) -> Iterator[None]:
    """Imports MuJoCo only if its use is `expected`, or it is loaded already."""
    if not expected and "mujoco" not in sys.modules:
        yield
        return
    import mujoco

    previous = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(previous or _warn)
    try:
        yield
    finally:
        mujoco.set_mju_user_warning(previous)


def _warn(message: str) -> None:
    category = DeprecationWarning if "deprecated" in message else UserWarning
    warnings.warn(f"MuJoCo: {message}", category, stacklevel=1)
