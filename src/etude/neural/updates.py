"""The compiled part of the joint schedule: a block of updates to the model and the learner."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from etude.core.networks import Encoder, Tensor
from etude.core.priors import Prior
from etude.neural import sac
from etude.neural.adam import Trained, descend
from etude.neural.objective import Metrics, Objective, Transitions
from etude.neural.replay import Segments


class State(NamedTuple):
    learner: sac.Learner
    model: Trained
    reward_square: Tensor  # (): a moving average; 0 before the first update


class Encoders(NamedTuple):
    observe: Encoder
    features: Encoder
    step_size: Tensor


@partial(jax.jit, static_argnames=("objective", "prior"))
def update_block(
    objective: Objective,
    prior: Prior,
    state: State,
    segments: Segments,
    encoders: Encoders,
    noise: Tensor,
    seed: Tensor,
    pace: Tensor,
) -> tuple[State, Metrics]:
    """`segments` has leading axes (updates, CRITIC_UPDATES, B). Metrics are the block's means."""

    def update(state: State, inputs: Any) -> tuple[State, Metrics]:
        segments, noise, (loss_key, reward_key) = inputs
        features = encoders.features(jnp, segments.rows)
        before, after = features[..., :-1, :], features[..., 1:, :]
        skill = jnp.broadcast_to(segments.code[..., None, :], (*before.shape[:-1], prior.size))

        first_steps = Transitions(
            before[0, :, 0], after[0, :, 0], skill[0, :, 0], encoders.step_size
        )
        gradient, metrics = jax.grad(objective.loss, has_aux=True)(
            state.model.params, first_steps, prior, loss_key
        )
        model = descend(state.model, gradient, pace * objective.learning_rate)

        all_steps = Transitions(before, after, skill, encoders.step_size)
        rewards = objective.reward(model.params, all_steps, prior, reward_key)
        square = jnp.mean(rewards[..., 0] ** 2)
        square = jnp.where(state.reward_square, 0.99 * state.reward_square + 0.01 * square, square)
        batches = _batches(
            objective, segments, encoders.observe, rewards / jnp.sqrt(square + 1e-12)
        )
        learner, learner_metrics = sac.update(
            objective.learner, state.learner, batches, noise, pace
        )
        metrics = {"reward": rewards[..., 0].mean(), **metrics, **learner_metrics}
        return State(learner, model, square), metrics

    keys = jax.random.split(jax.random.key(seed), (len(noise), 2))
    state, metrics = jax.lax.scan(update, state, (segments, noise, keys))
    return state, jax.tree.map(jnp.mean, metrics)


def _batches(
    objective: Objective, segments: Segments, observe: Encoder, rewards: Tensor
) -> sac.Batch:
    """Fold each segment's rewards (..., n) into one transition."""
    discount, duration = objective.learner.discount, segments.duration
    age = jnp.arange(rewards.shape[-1])
    total = (rewards * discount**age * (age < duration[..., None])).sum(axis=-1)
    fall = objective.fall_penalty * discount ** (duration - 1) * segments.terminated
    effort = objective.effort * (segments.command[..., :-1] ** 2).sum(axis=-1)

    def state(step: int) -> Tensor:
        return jnp.concatenate([observe(jnp, segments.rows[..., step, :]), segments.code], axis=-1)

    future = sac.discount_after(discount, duration, segments.terminated)
    return sac.Batch(state(0), segments.command, total - fall - effort, future, state(-1))
