"""A learned stop: what going on is worth, fitted to the replay once the skills are trained.

W(s) = gain − step cost + γ max(0, W(s′)), and a skill stops where W < 0. Training itself never
stops a skill, so one that begins badly cannot talk itself out of practice.
"""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from etude.core.networks import Layers, Tensor, forward, init_layers
from etude.core.priors import Prior
from etude.neural import sac
from etude.neural.adam import Trained, descend, trainable
from etude.neural.guard import Guard
from etude.neural.objective import Objective
from etude.neural.replay import Replay, Segments
from etude.neural.updates import State, View, discounted, typical

_BLOCKS, _UPDATES, _BATCH, _STEPS = 40, 50, 128, 4
_WIDTH, _RATE = 64, 3e-3
_UNIT = 2.0  # typical rewards
_STAY = 10  # steps: what it is worth to end in a state that pays 1 more at each step


def fit(
    objective: Objective,
    prior: Prior,
    state: State,
    replay: Replay,
    view: View,
    guard: Guard | None,
    rng: np.random.Generator,
) -> Layers:
    """asinh(W / _UNIT), from the actor's inputs. Only the sign is used: precision goes near 0."""
    inputs = len(state.learner.actor.params[0][0])
    worth = trainable(init_layers(rng, [inputs, _WIDTH, _WIDTH, 1]))
    for rate in np.linspace(_RATE, 0, _BLOCKS, endpoint=False, dtype=np.float32):
        drawn, seed = replay.sample(rng, (_UPDATES, _BATCH), _STEPS), rng.integers(2**31)
        worth = _update_block(objective, prior, worth, state, drawn, view, guard, rate, seed)
    return worth.params


@partial(jax.jit, static_argnames=("objective", "prior"))
def _update_block(
    objective: Objective,
    prior: Prior,
    worth: Trained,
    state: State,
    drawn: Segments,
    view: View,
    guard: Guard | None,
    rate: Tensor,
    seed: Tensor,
) -> Trained:
    """W is fitted after each segment's first step, whose reward says what stopping there pays."""
    discount = objective.learner.discount

    def update(worth: Trained, inputs: Any) -> tuple[Trained, None]:
        segments, key = inputs
        # One key for every step, so that the noise in a reward cancels from its change.
        rewards = jax.vmap(
            lambda step: objective.reward(
                state.model.params, view.batch(segments, step), prior, key
            ),
            out_axes=-1,
        )(jnp.arange(_STEPS)) / typical(state.reward_square, segments, guard)
        gains = _STAY * jnp.diff(rewards) if objective.pays_states else rewards[:, 1:]
        gains -= objective.step_cost + (guard.costs(segments)[:, 1:] if guard else 0)
        rest = segments._replace(duration=segments.duration - 1)
        later = jnp.sinh(forward(jnp, worth.params, view.state(segments, -1))[:, 0].clip(0, 8))
        wanted = (
            discounted(discount, rest, gains)
            + sac.discount_after(discount, rest.duration, rest.terminated) * later * _UNIT
            - objective.fall_penalty * rest.terminated
        )

        def loss(layers: Layers) -> Tensor:
            errors = forward(jnp, layers, view.state(segments, 1))[:, 0] - jnp.arcsinh(
                wanted / _UNIT
            )
            return jnp.mean((rest.duration > 0) * errors**2)

        return descend(worth, jax.grad(loss)(worth.params), rate), None

    keys = jax.random.split(jax.random.key(seed), _UPDATES)
    return jax.lax.scan(update, worth, (drawn, keys))[0]
