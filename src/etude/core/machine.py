"""What this process may use of the machine."""

import os


def cores() -> int:
    """The cores that this process is allowed, which can be fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
