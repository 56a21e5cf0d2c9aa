"""The compiled part of discovery: a block of updates to the objective's model and the learner."""

from functools import partial
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp

from etude.core.networks import Tensor
from etude.core.priors import Prior
from etude.neural import sac
from etude.neural.adam import Trained, descend
from etude.neural.blocks import Block
from etude.neural.objective import Metrics, Rewarding
from etude.neural.replay import Segments


class State(NamedTuple):
    learner: sac.Learner
    model: Trained
    reward_square: Tensor  # (): a moving average; 0 before the first update


class View(Protocol):
    """A tree of arrays, with which a schedule says what its records mean."""

    def batch(self, segments: Segments, steps: int | slice) -> Any:
        """What the objective is given for one step of each segment, or for a slice of them."""

    def state(self, segments: Segments, step: int) -> Tensor:
        """What the skill sees."""


@partial(jax.jit, static_argnames=("objective", "prior"))
def update_block(
    objective: Rewarding, prior: Prior, state: State, block: Block, view: View, seed: Tensor
) -> tuple[State, Metrics]:
    """Metrics are the block's means."""

    def update(state: State, inputs: Any) -> tuple[State, Metrics]:
        segments, lessons, noise, (loss_key, reward_key) = inputs
        lessons = lessons or jax.tree.map(lambda field: field[0], segments)
        gradient, metrics = jax.grad(objective.loss, has_aux=True)(
            state.model.params, view.batch(lessons, 0), prior, loss_key
        )
        model = descend(state.model, gradient, block.pace * objective.learning_rate)

        steps = view.batch(segments, slice(None))
        rewards = objective.reward(model.params, steps, prior, reward_key)
        square = jnp.mean(rewards[..., 0] ** 2)
        square = jnp.where(state.reward_square, 0.99 * state.reward_square + 0.01 * square, square)
        batches = _batches(objective, segments, view, rewards / jnp.sqrt(square + 1e-12))
        learner, learner_metrics = sac.update(
            objective.learner, state.learner, batches, noise, block.pace, block.actor_pace
        )
        metrics = {"reward": rewards[..., 0].mean(), **metrics, **learner_metrics}
        return State(learner, model, square), metrics

    keys = jax.random.split(jax.random.key(seed), (len(block.noise), 2))
    state, metrics = jax.lax.scan(update, state, (block.segments, block.lessons, block.noise, keys))
    return state, jax.tree.map(jnp.mean, metrics)


def _batches(objective: Rewarding, segments: Segments, view: View, rewards: Tensor) -> sac.Batch:
    """Fold each segment's rewards (..., n) into one transition."""
    discount, duration = objective.learner.discount, segments.duration
    age = jnp.arange(rewards.shape[-1])
    total = (rewards * discount**age * (age < duration[..., None])).sum(axis=-1)
    fall = objective.fall_penalty * discount ** (duration - 1) * segments.terminated
    effort = objective.effort * (segments.command[..., :-1] ** 2).sum(axis=-1)
    future = sac.discount_after(discount, duration, segments.terminated)
    first, last = view.state(segments, 0), view.state(segments, -1)
    return sac.Batch(first, segments.command, total - fall - effort, future, last)
