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
from etude.neural.guard import Guard
from etude.neural.objective import Metrics, Rewarding
from etude.neural.replay import Segments


class State(NamedTuple):
    learner: sac.Learner
    model: Trained
    reward_square: Tensor  # (), or (targets,): a moving average; 0 before the first update


class View(Protocol):
    """A tree of arrays, with which a schedule says what its records mean."""

    def batch(self, segments: Segments, steps: int | slice) -> Any:
        """What the objective is given for one step of each segment, or for a slice of them."""

    def state(self, segments: Segments, step: int) -> Tensor:
        """What the skill sees."""


@partial(jax.jit, static_argnames=("objective", "prior"))
def update_block(
    objective: Rewarding,
    prior: Prior,
    state: State,
    block: Block,
    view: View,
    guard: Guard | None,
    seed: Tensor,
) -> tuple[State, Metrics]:
    """Metrics are the block's means."""

    def in_hindsight(segments: Segments | None, model: Trained) -> Any:
        if segments is None or not objective.relabels:
            return segments
        code = objective.relabelled(model.params, view.batch(segments, 0), prior)
        return segments._replace(code=code)

    def update(state: State, inputs: Any) -> tuple[State, Metrics]:
        *drawn, noise, (loss_key, reward_key) = inputs
        segments, lessons = (in_hindsight(each, state.model) for each in drawn)
        lessons = lessons or jax.tree.map(lambda field: field[0], segments)
        gradient, metrics = jax.grad(objective.loss, has_aux=True)(
            state.model.params, view.batch(lessons, 0), prior, loss_key
        )
        model = descend(state.model, gradient, block.pace * objective.learning_rate)

        steps = view.batch(segments, slice(None))
        rewards = objective.reward(model.params, steps, prior, reward_key)
        square = _mean_square(rewards[..., 0], segments, guard)
        square = jnp.where(state.reward_square, 0.99 * state.reward_square + 0.01 * square, square)
        size = typical(square, segments, guard)
        metrics = {"reward": rewards[..., 0].mean(), **metrics}
        if objective.parts(prior):
            parts, weights = objective.reward_parts(model.params, steps, prior)
            batches = _in_parts(objective, segments, view, parts / size, weights[..., 0, :])
        elif guard:
            costs = guard.costs(segments)
            batches = _batches(objective, segments, view, rewards / size - costs)
            metrics["side_effects"] = costs[..., 0].mean()
        else:
            batches = _batches(objective, segments, view, rewards / size)
        learner, learner_metrics = sac.update(
            objective.learner, state.learner, batches, noise, block.pace, block.actor_pace
        )
        return State(learner, model, square), metrics | learner_metrics

    keys = jax.random.split(jax.random.key(seed), (len(block.noise), 2))
    state, metrics = jax.lax.scan(update, state, (block.segments, block.lessons, block.noise, keys))
    return state, jax.tree.map(jnp.mean, metrics)


def typical(square: Tensor, segments: Segments, guard: Guard | None) -> Tensor:
    """The size of a typical reward: one number, or (..., 1) with each segment's target's."""
    size = jnp.sqrt(square + 1e-12)
    return guard.targets(segments) @ size[:, None] if guard else size


def _mean_square(rewards: Tensor, segments: Segments, guard: Guard | None) -> Tensor:
    if guard is None:
        return jnp.mean(rewards**2)
    targets = guard.targets(segments).reshape(rewards.size, -1)
    return rewards.ravel() ** 2 @ targets / jnp.maximum(targets.sum(axis=0), 1)


def discounted(discount: float, segments: Segments, rewards: Tensor) -> Tensor:
    """(..., n) -> (...)"""
    age = jnp.arange(rewards.shape[-1])
    return (rewards * discount**age * (age < segments.duration[..., None])).sum(axis=-1)


def _batches(objective: Rewarding, segments: Segments, view: View, rewards: Tensor) -> sac.Batch:
    """Fold each segment's rewards (..., n) into one transition."""
    discount, duration = objective.learner.discount, segments.duration
    total = discounted(discount, segments, rewards)
    fall = objective.fall_penalty * discount ** (duration - 1) * segments.terminated
    effort = objective.effort * (segments.command[..., :-1] ** 2).sum(axis=-1)
    future = sac.discount_after(discount, duration, segments.terminated)
    first, last = view.state(segments, 0), view.state(segments, -1)
    return sac.Batch(first, segments.command, total - fall - effort, future, last)


def _in_parts(
    objective: Rewarding, segments: Segments, view: View, parts: Tensor, weights: Tensor
) -> sac.Batch:
    """For successor features: parts (..., n, m), and one more for falls and effort."""
    costs = _batches(objective, segments, view, jnp.zeros(parts.shape[:-1]))
    totals = discounted(objective.learner.discount, segments, jnp.moveaxis(parts, -1, 0))
    return costs._replace(
        reward=jnp.stack([*totals, costs.reward], axis=-1),
        weights=jnp.concatenate([weights, jnp.ones_like(weights[..., :1])], axis=-1),
    )
