"""Rewards and measures on literal numbers."""

import jax
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import etude
from etude.core.priors import Prior
from etude.core.variables import Layout
from etude.measures import formulas
from etude.methods.directional import alignment
from etude.methods.lsd import spectral_norm
from etude.neural.objective import Transitions
from etude.tabular.groups import allocate
from etude.tabular.kernels import Dynamics, solve
from etude.tabular.outcomes import Outcomes
from etude.worlds.naming import Catalogue

KEY = jax.random.key(0)
PLANE = Layout(Catalogue(spaces.Box(-9, 9, (2,)), [{}]).select("obs"))
DIRECTIONS = Prior(kind="direction", size=2)
STEP = Transitions(np.array([[1.0, 1]]), np.array([[2.0, 3]]), np.array([[0.6, 0.8]]), 1.0)


def linear(*diagonal):
    return [(np.diag(np.array(diagonal, float)), np.zeros(len(diagonal)))]


def test_diayn():
    batch = Transitions(None, np.log([[3.0, 1], [3, 1]]), np.eye(2), 1.0)
    prior, params = Prior(kind="discrete", size=2), {"classifier": linear(1, 1)}
    method = etude.DIAYN(noise=0)
    assert method.reward(params, batch, prior, KEY) == pytest.approx(np.log([1.5, 0.5]))
    loss, metrics = method.loss(params, batch, prior, KEY)
    assert (loss, metrics["accuracy"]) == pytest.approx((-np.log(0.75 * 0.25) / 2, 0.5))


def test_metra():
    method, params = etude.METRA(), {"phi": linear(1, 1), "log_multiplier": np.log(30.0)}
    assert method.reward(params, STEP, DIRECTIONS, KEY) == pytest.approx([2.2])
    gradient, _ = jax.grad(method.loss, has_aux=True)(params, STEP, DIRECTIONS, KEY)
    assert gradient["log_multiplier"] == pytest.approx(1 - 2.5)  # too long a step raises λ
    assert gradient["phi"][0][0][0, 0] == pytest.approx(-0.6 + 30)
    short = STEP._replace(step_size=10.0)
    gradient, _ = jax.grad(method.loss, has_aux=True)(params, short, DIRECTIONS, KEY)
    assert gradient["log_multiplier"] == pytest.approx(1e-3)
    assert gradient["phi"][0][0][0, 0] == pytest.approx(-0.06)


def test_dads():
    """q's one Gaussian is centred on the skill's own code, and the step is (1, 0) once scaled."""
    weight = np.zeros((4, 3))
    weight[2, 1] = weight[3, 2] = 1
    params, prior = {"dynamics": [(weight, np.zeros(3))]}, Prior(kind="discrete", size=2)
    batch = Transitions(np.zeros((2, 2)), np.array([[1.0, 0], [1, 0]]), np.eye(2), np.sqrt(2))
    wanted = np.log(2) - np.log(1 + np.exp([-1, 1]))
    assert etude.DADS().reward(params, batch, prior, KEY) == pytest.approx(wanted)
    assert etude.DADS().loss(params, batch, prior, KEY)[0] == pytest.approx(0.5)


def test_lsd():
    reward = etude.LSD().reward({"phi": linear(4, 2)}, STEP, DIRECTIONS, KEY)
    assert reward == pytest.approx([0.6 * 1 + 0.8 * 1])


@given(st.sampled_from([(1, 8), (64, 2), (64, 64), (200, 160)]), st.integers(0, 99))
def test_spectral_norm(shape, seed):
    weight = np.random.default_rng(seed).standard_normal(shape)
    assert spectral_norm(weight) == pytest.approx(np.linalg.norm(weight, 2), rel=0.03)


def test_discrete_directions_are_centred():
    assert alignment(np.array([1.0, 2, 6]), np.eye(3), Prior(kind="discrete", size=3)).tolist() == [
        -3,
        -1.5,
        4.5,
    ]


def test_vic_and_focus():
    assert etude.VIC().information(np.array([1, 0.25, 0]), 4) == pytest.approx(np.log([4, 1, 0.04]))
    cost = etude.Focus(etude.VIC()).side_effect_cost(np.array([[0, 1, 0.3], [0, 0, 0.4]]))
    assert cost == pytest.approx([0, 5, 2.5])


def outcomes(shares, skills=2, doubt=0.0):
    shares = sparse.csr_array(np.array(shares, float))
    line = sparse.csr_array(np.arange(shares.shape[1], dtype=float)[:, None])
    return Outcomes(shares, line, skills, skills, doubt)


def worth(payoff):
    return payoff.base + payoff.gains.toarray()


def test_the_discriminator():
    found = outcomes([[1, 0, 0], [0.5, 0.5, 0], [0, 0, 1], [0, 0, 0]], doubt=0.5)
    assert found.posterior().toarray() == pytest.approx(
        np.array([[0.5, 0, 0], [0.25, 0.5, 0], [0, 0, 2 / 3], [0, 0, 0]])
    )
    assert outcomes(np.eye(4), 4).bits() == 2 and outcomes(np.ones((4, 1)), 4).bits() == 0


def test_tabular_payoffs():
    """From each of three values on a line, skill 0 ends on the first and skill 1 on the last."""
    found = outcomes([[1, 0, 0], [0, 0, 1]] * 3)
    named, unnamed = np.log(2), np.log(0.02)
    for method, first_skill in [
        (etude.VIC().payoff, [named, unnamed, unnamed]),
        (etude.DIAYN().payoff, [named, 0, unnamed]),
        (etude.LSD().payoff, np.sqrt(2) * np.array([0, -1, -2])),
        (etude.DUSDi().others_payoff, -0.1 * np.log([1, 0.5, 0.01])),
    ]:
        assert worth(method(found))[0] == pytest.approx(first_skill, abs=0.005)


def test_clean_fetches():
    """Two starts and two skills; the variables are position and an item."""
    changed = np.array([[[0, 1], [1, 1]], [[1, 1], [0, 0]]], bool)
    assert formulas.clean_fetch_rate(changed, [1]) == 0.5


@pytest.mark.parametrize(
    ("values", "skills", "counts"),
    [
        ([104, 2, 2, 2, 2], None, [8, 2, 2, 2, 2]),
        ([5, 25], None, [5, 11]),
        ([5, 5, 5, 25], None, [5, 5, 5, 8]),
        ([2, 3], None, [2, 3]),
        ([2, 3], 7, [4, 3]),
    ],
)
def test_allocation(values, skills, counts):
    assert allocate(values, skills) == counts


def test_value_iteration_weighs_risk_and_steps():
    """From state 0, action 0 reaches state 1 or falls, and action 1 reaches it or stays."""
    probabilities = np.array([0.9, 0.1, 0.5, 0.5], np.float32)
    dynamics = Dynamics(np.array([0, 2, 4, 4, 4]), np.array([1, 2, 0, 1]), probabilities, 2)
    values = np.array([[0, 0, 0], [1, 1, 0.1], [1, -9, -9]], np.float32)
    costs = np.full_like(values, 0.04), np.full(4, 0.06)
    assert solve(dynamics, values, *costs).tolist() == [[1, 2, 0], [0, 0, 0]]
    assert values[0] == pytest.approx([0.9, 0.8, 0], abs=1e-3)


def test_cells():
    assert formulas.cells(np.array([[[0.1, 0.9], [0.9, -0.0], [-0.1, 0.5], [1.0, 0.5]]])) == 3


def test_gaps_outcomes_and_accuracy():
    finals = np.array([[[0.0, 0], [3, 4], [3, 4]], [[0, 0], [3, 4], [6, 8]]])
    assert formulas.pair_gaps(PLANE, PLANE.variables, finals).tolist() == [5, 7.5, 2.5]
    assert formulas.outcomes(finals) == 2.5
    assert formulas.accuracy(PLANE, PLANE.variables, finals) == pytest.approx(2 / 3)
    assert formulas.accuracy(PLANE, PLANE.variables, 0 * finals) == pytest.approx(1 / 3)


def test_a_clock_is_not_affected_by_an_episode_that_ends_sooner():
    paths = np.array([[[[0, 0], [1, 1], [2, 2]], [[0, 0], [1, -1], [1, -1]]]])
    assert formulas.affected(paths, np.array([[2, 1]])).tolist() == [False, True]
