"""The continual paper's formulas, on literal numbers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import etude
from etude.core.config import Config
from etude.neural.incremental import successors
from etude.neural.incremental.gate import entropy
from etude.neural.incremental.master import coverage_reward
from etude.neural.incremental.neighbours import mean_distance, neighbour_distance
from etude.neural.incremental.objective import Steps

POOL = np.array([[0.0], [1.0], [1.0], [3.0], [7.0]], np.float32)


def column(*numbers):
    return np.array(numbers, np.float32)[:, None]


@pytest.mark.parametrize(
    ("k", "wanted"), [(1, [0.5, 1, 0, 4]), (2, [0.5, 1, 1, 6]), (3, [0.5, 3, 2, 6])]
)
def test_a_point_is_not_its_own_neighbour_but_its_twin_is(k, wanted):
    found = neighbour_distance(column(0.5, 0, 1, 7), POOL, k)
    assert np.asarray(found) == pytest.approx(wanted, abs=1e-4)


def test_neighbours_are_those_that_a_sort_finds():
    points, pool = np.random.default_rng(0).normal(size=(2, 4, 50, 3)).astype(np.float32)
    gaps = np.linalg.norm(points[..., None, :] - pool[0], axis=-1)
    wanted = np.sort(gaps)[..., 4]
    assert np.asarray(neighbour_distance(points, pool[0], 5)) == pytest.approx(wanted, abs=1e-4)
    assert np.asarray(mean_distance(points, pool[0])) == pytest.approx(gaps.mean(-1), abs=1e-4)


def steps(**changes):
    fields = {"motion": None, "features": column(2, -1), "progress": np.array([1.0, -0.5])}
    pools = {"earlier": POOL, "recent": 2 * POOL, "own": column(2.5, 3), "has_earlier": 1.0}
    return Steps(**fields | pools | {"share": 0.5} | changes)


def reward(method, batch):
    return np.asarray(method.reward({}, batch, None, None))


def test_the_skills_reward():
    assert reward(etude.Continual(), steps()) == pytest.approx([1 + 0.3 * 2, -0.5 + 0.3 * 3.4])
    assert reward(etude.Continual(), steps(has_earlier=0.0)) == pytest.approx([1, -0.5])
    literal = etude.Continual(progress=0, novelty=1, neighbours=2)
    assert reward(literal, steps()) == pytest.approx([2, 3], abs=1e-4)


def test_disks_reward():
    own = np.array([0.5, 3.5]) / 2
    method = etude.DISk(neighbours=1)
    assert reward(method, steps()) == pytest.approx(np.array([1, 1]) - 0.5 * own, abs=1e-4)
    apart = steps(features=column(2, 10), own=column(3, 11))
    assert reward(method, apart) == pytest.approx([0, 1], abs=1e-4)
    assert reward(method, apart._replace(has_earlier=0.0)) == pytest.approx([0.5, 0.5], abs=1e-4)


def test_the_masters_reward():
    after, nearest = column(5, 10), column(5, 8)
    literal = coverage_reward(etude.Master(neighbours=1, new_ground=False), after, nearest, POOL)
    assert np.asarray(literal) == pytest.approx([2, 3], abs=1e-4)
    ours = coverage_reward(etude.Master(neighbours=1), after, nearest, POOL)
    assert np.asarray(ours) == pytest.approx([0, 6], abs=1e-4)


def test_the_entropy_is_the_mean_log_distance():
    assert entropy(POOL, 1) == pytest.approx(np.log([2, 1, 1, 3, 5]).mean())


def test_successor_features_tell_a_copy_from_an_opposite():
    """φ is the action. With two steps a pick, ψ = a + π at t = 0 and ψ = a at t = 1."""
    rng = np.random.default_rng(0)
    actions = np.tile([1.0, 0.0], (500, 1)) + rng.normal(0, 0.05, (500, 2))
    wide = np.vstack([actions, rng.uniform(-2, 2, (500, 2))])
    experience = successors.Experience(wide[:, :1] * 0, wide, wide, wide[:, :1] * 0, np.ones(1000))
    policies = np.array([[0, 1.0], [0, -1.0], [0, 1.0]])
    found = successors.similarities(experience, policies[:, None].repeat(1000, 1), 2, 64, 400, rng)
    up, down = wide + policies[0], wide + policies[1]
    cosines = (up * down).sum(1) / np.linalg.norm(up, axis=1) / np.linalg.norm(down, axis=1)
    assert found == pytest.approx([1, (1 + cosines.mean()) / 2], abs=0.04)


@given(st.integers(1, 16), st.integers(1, 5), st.integers(1, 5), st.integers(25, 200))
def test_attempts_tile_the_budget_and_none_straddles_two_phases(copies, phases, skills, each):
    config, steps = Config.model_construct(steps=copies * each, copies=copies), 0
    for attempt in range(phases * skills):
        part, start, end = config.part_at(steps, phases * skills)
        assert (part, start) == (attempt, steps) and end > start
        assert config.part_at(end - copies, phases * skills)[0] == attempt
        assert {config.part_at(s, phases)[0] for s in (start, end - copies)} == {attempt // skills}
        steps = end
    assert steps == config.steps
