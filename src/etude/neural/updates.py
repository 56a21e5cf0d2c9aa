"""The compiled part of the joint schedule: a block of updates to the model and the learner."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from etude.core.networks import Encoder, Tensor, actor_input
from etude.core.priors import Prior
from etude.neural import sac
from etude.neural.adam import Trained, descend
from etude.neural.blocks import Block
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
    block: Block,
    encoders: Encoders,
    seed: Tensor,
) -> tuple[State, Metrics]:
    """Metrics are the block's means."""
    segments, noise, pace = block

    def update(state: State, inputs: Any) -> tuple[State, Metrics]:
        segments, noise, (loss_key, reward_key) = inputs
        features = encoders.features(jnp, segments.rows)
        before, after = features[..., :-1, :], features[..., 1:, :]
        skill = jnp.broadcast_to(segments.code[..., None, :], (*before.shape[:-1], prior.size))

        steps = [before, after, skill]
        if objective.sees_start:
            span = encoders.features(jnp, segments.span)
            steps += [jnp.broadcast_to(span[..., i, None, :], before.shape) for i in (0, 1)]

        def transitions(fields: list[Tensor]) -> Transitions:
            return Transitions(fields[0], fields[1], fields[2], encoders.step_size, *fields[3:])

        first_steps = transitions([field[0, :, 0] for field in steps])
        gradient, metrics = jax.grad(objective.loss, has_aux=True)(
            state.model.params, first_steps, prior, loss_key
        )
        model = descend(state.model, gradient, pace * objective.learning_rate)

        rewards = objective.reward(model.params, transitions(steps), prior, reward_key)
        square = jnp.mean(rewards[..., 0] ** 2)
        square = jnp.where(state.reward_square, 0.99 * state.reward_square + 0.01 * square, square)
        batches = _batches(objective, segments, encoders, rewards / jnp.sqrt(square + 1e-12))
        learner, learner_metrics = sac.update(
            objective.learner, state.learner, batches, noise, pace
        )
        metrics = {"reward": rewards[..., 0].mean(), **metrics, **learner_metrics}
        return State(learner, model, square), metrics

    keys = jax.random.split(jax.random.key(seed), (len(noise), 2))
    state, metrics = jax.lax.scan(update, state, (segments, noise, keys))
    return state, jax.tree.map(jnp.mean, metrics)


def _batches(
    objective: Objective, segments: Segments, encoders: Encoders, rewards: Tensor
) -> sac.Batch:
    """Fold each segment's rewards (..., n) into one transition."""
    discount, duration = objective.learner.discount, segments.duration
    age = jnp.arange(rewards.shape[-1])
    total = (rewards * discount**age * (age < duration[..., None])).sum(axis=-1)
    fall = objective.fall_penalty * discount ** (duration - 1) * segments.terminated
    effort = objective.effort * (segments.command[..., :-1] ** 2).sum(axis=-1)

    def state(step: int) -> Tensor:
        rows = segments.rows[..., step, :]
        start = encoders.features(jnp, segments.span[..., 0, :]) if objective.sees_start else None
        return actor_input(jnp, encoders.observe, encoders.features, rows, segments.code, start)

    future = sac.discount_after(discount, duration, segments.terminated)
    return sac.Batch(state(0), segments.command, total - fall - effort, future, state(-1))
