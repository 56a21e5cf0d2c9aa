"""Exploration on a task whose rewards are rare."""

import numpy as np

from etude.core.arrays import Array
from etude.core.networks import Noise

_LONGEST_REPEAT = 100  # picks
_LARGEST_REWARD = 10.0  # once scaled


class RewardsSeen:
    """Running statistics of a task's primitive steps."""

    def __init__(self) -> None:
        # Steps, summed squares, least, greatest, terminations, and steps that were paid anything.
        self.state = np.array([0, 0, np.inf, -np.inf, 0, 0])

    def add(self, rewards: Array, terminated: Array) -> None:
        steps, squares, least, greatest, endings, paid = self.state.tolist()
        listed = rewards.tolist()
        self.state[:] = (
            steps + len(listed),
            squares + rewards @ rewards,
            min(least, *listed),
            max(greatest, *listed),
            endings + np.count_nonzero(terminated),
            paid + np.count_nonzero(rewards),
        )

    def are_telling(self) -> bool:
        """Whether any policy has yet been seen to earn more than another."""
        _, _, least, greatest, endings, paid = self.state
        return bool(least < greatest or (endings and paid))

    def are_rare(self) -> bool:
        """Whether most steps are paid nothing, or all alike."""
        steps, *_, paid = self.state
        return bool(paid < steps / 2 or not self.are_telling())

    def may_linger(self) -> bool:
        """Whether nothing yet speaks against short episodes: no termination, no rare reward."""
        steps, *_, endings, _ = self.state
        return not (endings or (steps and self.are_rare()))

    def scale(self) -> float:
        """The root mean square, unless that would blow a rare reward up."""
        steps, squares, least, greatest, *_ = self.state
        return float(max(np.sqrt(squares / steps), max(-least, greatest) / _LARGEST_REWARD))


class LastingNoise:
    """Exploration noise that a copy may keep for k picks, with P(k) ∝ 1 / k².

    Noise drawn afresh at every pick cancels out, and never gets far from the start.
    """

    def __init__(
        self, rng: np.random.Generator, copies: int, dimensions: int, choices: int
    ) -> None:
        self._rng, self._sizes = rng, (dimensions, choices)
        self._noise = Noise.draw(rng, copies, dimensions, choices)
        self._left = np.zeros(copies, int)

    def draw(self, copies: Array, is_lasting: bool) -> Noise:
        """For `copies`."""
        rng = self._rng
        if not is_lasting:
            return Noise.draw(rng, len(copies), *self._sizes)
        due = copies[self._left[copies] <= 0]
        self._noise.normal[due], self._noise.gumbel[due] = Noise.draw(rng, len(due), *self._sizes)
        self._left[due] = np.minimum(rng.zipf(2, len(due)), _LONGEST_REPEAT)
        self._left[copies] -= 1
        return Noise(self._noise.normal[copies], self._noise.gumbel[copies])
