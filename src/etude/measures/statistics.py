"""Means over seeds, with 95% percentile-bootstrap intervals."""

from typing import NamedTuple

import numpy as np

from etude.core.arrays import Array

_RESAMPLES = 2000


class Band(NamedTuple):
    """A curve and its interval. All are (points,)."""

    x: Array
    mean: Array
    low: Array
    high: Array


def interval(samples: Array) -> tuple[Array, Array, Array]:
    """(seeds, ...) -> the mean and the interval's ends, (...) each. One seed gives NaN ends."""
    mean, seeds = samples.mean(axis=0), len(samples)
    if seeds < 2:
        return mean, mean * np.nan, mean * np.nan
    counts = np.random.default_rng(0).multinomial(seeds, np.full(seeds, 1 / seeds), _RESAMPLES)
    low, high = np.percentile(np.tensordot(counts / seeds, samples, 1), [2.5, 97.5], axis=0)
    return mean, low, high
