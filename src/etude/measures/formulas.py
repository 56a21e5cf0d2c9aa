"""Measures on arrays of states."""

from collections.abc import Sequence

import numpy as np

from etude.core.arrays import Array
from etude.core.variables import Layout, Variable


def cells(points: Array) -> int:
    """How many distinct unit cells the points (..., n) lie in."""
    return len(np.unique(np.floor(points).reshape(-1, points.shape[-1]) + 0.0, axis=0))


def distance(layout: Layout, variables: Sequence[Variable], a: Array, b: Array) -> Array:
    """Rows (..., width) each -> (...): the root of the variables' summed squared distances."""
    parts = [v.distance(a[..., layout.span(v)], b[..., layout.span(v)]) for v in variables]
    return np.sqrt(np.sum(np.square(parts), axis=0))


def pair_gaps(layout: Layout, variables: Sequence[Variable], finals: Array) -> Array:
    """Finals (starts, skills, width) -> how far apart each pair of skills ends, on average."""
    gaps = [
        distance(layout, variables, finals[:, [skill]], finals[:, :skill]).mean(axis=0)
        for skill in range(1, finals.shape[1])
    ]
    return np.concatenate(gaps) if gaps else np.zeros(1)


def accuracy(layout: Layout, variables: Sequence[Variable], finals: Array) -> float:
    """Of a nearest-neighbour classifier from final state to skill, on standardised variables.

    `finals` is (starts, skills, width). It is fitted on the even starts and tested on the odd ones.
    """
    skills = finals.shape[1]
    spread = finals.std(axis=(0, 1))
    scaled = finals / np.where(spread > 0, spread, 1)
    known, unknown = (scaled[half::2].reshape(-1, layout.width) for half in (0, 1))
    guesses = np.array([distance(layout, variables, row, known).argmin() for row in unknown])
    return float(np.mean(guesses % skills == np.arange(len(unknown)) % skills))


def outcomes(finals: Array) -> float:
    """Finals (starts, skills, width) -> the mean number of different ones from a start."""
    return float(np.mean([len(np.unique(ends, axis=0)) for ends in finals]))


def clean_fetch_rate(changed: Array, items: Sequence[int]) -> float:
    """How often the best skill for each of `items` ends with it, and nothing else, changed.

    `changed` is (starts, skills, variables), and `items` are places among the variables.
    """
    is_alone = changed & (changed.sum(axis=-1, keepdims=True) == 1)
    return float(is_alone[..., items].mean(axis=0).max(axis=0).mean())


def affected(paths: Array, lengths: Array) -> Array:
    """Which columns ever differ between episodes that share a seed, while all of them last.

    `paths` is (starts, skills, steps, width) and `lengths` (starts, skills). Noise, clocks and
    random goals follow the seed alone, so they never differ.
    """
    both_running = np.arange(paths.shape[2]) <= np.minimum(lengths, lengths[:, :1])[..., None]
    return ((paths != paths[:, :1]) & both_running[..., None]).any(axis=(0, 1, 2))
