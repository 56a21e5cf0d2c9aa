"""Recognise a time limit that the environment reports as termination."""

import numpy as np

from etude.core.arrays import Array

_EVIDENCE = 8  # episodes


class HiddenTimeLimit:
    """An age at which every episode terminates, and that none has outlived, is a time limit.

    Many environments return `terminated = steps >= limit`. Charged as a fall, that would teach
    skills to shun wherever they are late in an episode, which is far from the start.
    """

    def __init__(self) -> None:
        # The greatest age seen, and how many episodes terminated there; -1 once one did not.
        self.state = np.zeros(2, np.int64)

    def falls(self, ages: Array, terminated: Array) -> Array:
        """Those of this step's terminations, (copies,), that are not the time limit."""
        longest, endings = self.state.tolist()
        if (oldest := ages.max()) < longest:
            return terminated
        if oldest > longest:
            endings = 0
        is_oldest = ages == oldest
        endings = endings + is_oldest.sum() if endings >= 0 and terminated[is_oldest].all() else -1
        self.state = np.array([oldest, endings])
        return terminated & ~is_oldest if endings >= _EVIDENCE else terminated
