"""Which skills a set can do without: the gate's two criteria, from rollouts alone.

The entropy that chains of skills can reach is at most the log of the cells that they can visit, so
a skill can raise it only with cells of its own. Successor features are averaged along rollouts.
"""

from collections import Counter
from typing import Literal, NamedTuple

import numpy as np

from etude.core.arrays import Array
from etude.core.networks import Encoder
from etude.core.variables import Layout
from etude.skills.base import Skills
from etude.skills.rollouts import Lead, roll_out
from etude.worlds.rounds import evaluation_rng
from etude.worlds.world import World

STARTS = 32
_CELL = 0.5  # standard deviations of a continuous coordinate
_POINTS = 64  # of a path, at most

type Reason = Literal["idle", "duplicate", "superseded"]
type Cells = set[tuple[float, ...]]  # each begins with the number of its start


class Removal(NamedTuple):
    skill: int
    reason: Reason
    own_share: float  # of its cells that no other remaining skill reaches from the same start
    similarity: float  # to the most similar remaining skill


def redundant(
    skills: Skills, world: World, horizon: int, margin: float, similarity: float, seed: int
) -> list[Removal]:
    """One at a time, the least useful first, so that of two twins one stays."""
    paths, layout = _paths(skills, world, horizon, seed), world.layout
    cells = _cells(paths, layout, Layout(skills.header.roles.coverage), skills.can_stop)
    cosines, remaining, removed = _cosines(paths, layout), list(range(len(cells))), []
    visitors = Counter(cell for own in cells for cell in own)
    while len(remaining) > 1:
        shares = {z: _mean([visitors[cell] == 1 for cell in cells[z]]) for z in remaining}
        likeness = {z: float(cosines[z, remaining].max()) for z in remaining}
        failing = [z for z in remaining if shares[z] <= margin or likeness[z] >= similarity]
        if not failing:
            break
        z = min(failing, key=lambda z: (shares[z], len(cells[z]), -z))
        is_twin = likeness[z] >= similarity
        reason: Reason = "idle" if not cells[z] else "duplicate" if is_twin else "superseded"
        removed.append(Removal(z, reason, shares[z], likeness[z]))
        remaining.remove(z)
        visitors.subtract(cells[z])
    return sorted(removed)


def _mean(values: list[bool]) -> float:
    return sum(values) / max(len(values), 1)


def _paths(skills: Skills, world: World, horizon: int, seed: int) -> Array:
    """(starts, skills, points, width). Half of the starts are where a random skill has led."""
    rng, prior = evaluation_rng(seed), skills.header.prior
    steps = rng.integers(horizon // 2 + 1, size=STARTS) * (np.arange(STARTS) % 2)
    lead = Lead(prior.sample(rng, STARTS).repeat(prior.size, axis=0), steps.repeat(prior.size))
    seeds = rng.integers(2**31, size=STARTS).repeat(prior.size)
    codes = np.tile(np.eye(prior.size, dtype=np.float32), (STARTS, 1))
    paths = roll_out(skills, world, codes, seeds, horizon, world.layout, lead).paths
    points = np.unique(np.linspace(0, paths.shape[1] - 1, _POINTS).round().astype(int))
    return paths[:, points].reshape(STARTS, prior.size, len(points), -1)


def _cells(paths: Array, layout: Layout, coverage: Layout, only_ends: bool) -> list[Cells]:
    """Each skill's, other than its start's. A skill with an ending is good only for that."""
    places = paths[..., layout.columns(coverage.variables)]
    is_real = np.array([v.kind == "real" for v in coverage.variables for _ in v.picks])
    sizes = np.where(is_real, _CELL * _spread(places), 1)
    offsets = ((places - places[:, :, :1]) / sizes).round()[:, :, -1 if only_ends else 0 :]
    return [
        {(start, *cell) for start, path in enumerate(own.tolist()) for cell in path if any(cell)}
        for own in offsets.swapaxes(0, 1)
    ]


def _cosines(paths: Array, layout: Layout) -> Array:
    """(skills, skills), over the starts from which either moves; −1 on the diagonal."""
    encoder = Encoder.of(layout, paths.mean(axis=(0, 1, 2)), _spread(paths))
    psi = np.array([(phi := encoder(np, start)).mean(axis=1) - phi[:, 0] for start in paths])
    lengths = np.linalg.norm(psi, axis=-1, keepdims=True)
    moves = lengths > 1e-4
    units = np.where(moves, psi / np.maximum(lengths, 1e-4), 0)
    either = (moves | moves.swapaxes(1, 2)).sum(axis=0)
    cosines = (units @ units.swapaxes(1, 2)).sum(axis=0) / np.maximum(either, 1)
    np.fill_diagonal(cosines, -1)
    return cosines.clip(-1, 1)


def _spread(paths: Array) -> Array:
    spread = paths.std(axis=(0, 1, 2))
    return np.where(spread > 0, spread, 1)
