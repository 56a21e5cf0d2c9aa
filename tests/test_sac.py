"""The learner alone, on problems whose values are known."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from etude.core.networks import command, policy
from etude.neural import sac

SETTINGS = sac.SAC(width=32, batch=64, learning_rate=3e-3, target_rate=0.1)


def train(dimensions, choices, reward, discount, updates=1500):
    """One state and uniform actions. Returns the final value and the noise-free command."""
    rng = np.random.default_rng(0)
    shape = (updates, sac.CRITIC_UPDATES, SETTINGS.batch)
    units, choice = rng.uniform(-1, 1, (*shape, dimensions)), rng.integers(choices, size=shape)
    state = np.ones((*shape, 1))
    commands = np.concatenate([units, choice[..., None]], axis=-1)
    batches = sac.Batch(state, commands, reward(units, choice), np.full(shape, discount), state)
    noise = rng.standard_normal((updates, sac.CRITIC_UPDATES + 1, SETTINGS.batch, dimensions))
    learner, metrics = jax.lax.scan(
        lambda learner, inputs: sac.update(SETTINGS, learner, *inputs),
        sac.init(SETTINGS, rng, 1, dimensions, choices),
        (batches, noise),
    )
    best = command(policy(jnp, learner.actor.params, jnp.ones((1, 1)), dimensions))[0]
    return float(metrics["value"][-1]), best


@pytest.mark.parametrize(("terminated", "value"), [(False, 10), (True, 1)])
@pytest.mark.parametrize(("dimensions", "choices"), [(1, 1), (0, 2)])
def test_only_termination_ends_the_value(terminated, value, dimensions, choices):
    discount = sac.discount_after(0.9, 1, terminated)
    learned, _ = train(dimensions, choices, lambda _, choice: np.ones(choice.shape), discount)
    assert learned == pytest.approx(value, rel=0.05)


def test_mixed_actions_find_the_best_of_both_parts():
    _, best = train(1, 3, lambda units, choice: (choice == 2) - (units[..., 0] - 0.5) ** 2, 0)
    assert best == pytest.approx([0.5, 2], abs=0.1)


def test_the_pace_falls_to_zero_at_the_end():
    assert [sac.SAC(cool_down=0.5).pace(p) for p in (0, 0.5, 0.75, 1)] == [1, 1, 0.5, 0]
    assert sac.SAC(cool_down=0).pace(1) == 1


def test_the_discount_follows_the_duration():
    discounts = sac.discount_after(0.5, np.array([1, 3, 3]), np.array([False, False, True]))
    assert discounts.tolist() == [0.5, 0.125, 0]
