"""Soft actor-critic (Haarnoja et al., 2018) for continuous, discrete and mixed actions.

A critic maps (state, continuous action) to one value per discrete choice. The expectation over
choices is exact and the one over continuous actions is sampled, so a space without one of the two
parts needs no code of its own.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from etude.core.networks import Layers, Tensor, forward, init_layers, policy
from etude.neural.adam import Trained, descend, trainable
from etude.neural.settings import SAC

CRITIC_UPDATES = 2  # for each update of the actor


class Batch(NamedTuple):
    state: Tensor  # (B, inputs)
    command: Tensor  # (B, d + 1)
    reward: Tensor  # (B,)
    discount: Tensor  # (B,): what the next state's value is multiplied by
    next_state: Tensor  # (B, inputs)
    allowed: Tensor = None  # (B, n), where some choices are not open
    next_allowed: Tensor = None
    weights: Tensor = None  # (B, m): `reward` is then in m parts, and the last has weight 1


class Learner(NamedTuple):
    actor: Trained
    critics: Trained
    targets: list[Layers]
    log_temperature: Trained


def discount_after(discount: float, duration: Tensor, terminated: Tensor) -> Tensor:
    """γ^duration, or 0 after termination. Time limits and a skill's end leave the future whole."""
    return discount**duration * (1.0 - terminated)


def init(
    sac: SAC, rng: np.random.Generator, inputs: int, dimensions: int, choices: int, parts: int = 1
) -> Learner:
    hidden = [sac.width, sac.width]
    actor = init_layers(rng, [inputs, *hidden, 2 * dimensions + choices])
    actor[-1] = (0.1 * actor[-1][0], actor[-1][1])  # explore evenly at first
    critics = [init_layers(rng, [inputs + dimensions, *hidden, choices * parts]) for _ in range(2)]
    return Learner(
        trainable(actor), trainable(critics), critics, trainable(np.log(np.float32(0.1)))
    )


def update(
    sac: SAC,
    learner: Learner,
    batches: Batch,
    noise: Tensor,
    pace: Tensor = 1.0,
    actor_pace: Tensor = 1.0,
) -> tuple[Learner, dict[str, Tensor]]:
    """`batches` has a leading axis of CRITIC_UPDATES; `noise` is (CRITIC_UPDATES + 1, B, d).

    `pace` multiplies the learning rate, and `actor_pace` the actor's once more.
    """
    rate = pace * sac.learning_rate
    actor, critics, targets, log_temperature = learner
    temperature = jnp.exp(log_temperature.params)

    def soft_value(
        actor: Layers,
        critics: list[Layers],
        state: Tensor,
        allowed: Tensor,
        weights: Tensor,
        noise: Tensor,
    ) -> Any:
        """V = E[min Q] + α (H − H*). Centred on its target, entropy pays for no ending."""
        units, probabilities, entropy = _sample(actor, state, allowed, noise)
        choices = probabilities.shape[-1] if allowed is None else allowed.sum(axis=-1)
        surplus = entropy - _target_entropy(sac, units.shape[-1], choices)
        one, other = _q_values(critics, state, units, weights)
        if weights is None:
            value = (probabilities * jnp.minimum(one, other)).sum(axis=-1)
            return value + temperature * surplus, surplus
        is_less = ((one - other) * weights.T[..., None]).sum(axis=0) < 0
        parts = (probabilities * jnp.where(is_less, one, other)).sum(axis=-1)
        return parts.at[-1].add(temperature * surplus), surplus

    def critic_loss(critics: list[Layers], batch: Batch, wanted: Tensor) -> Any:
        values = _q_values(critics, batch.state, batch.command[:, :-1], batch.weights)
        taken = jnp.arange(values[0].shape[-1]) == batch.command[:, -1:]
        loss = sum(jnp.mean(((q * taken).sum(axis=-1) - wanted) ** 2) for q in values)
        return loss, loss

    def actor_loss(actor: Layers) -> Any:
        last = jax.tree.map(lambda field: field[-1], batches)
        value, surplus = soft_value(
            actor, critics.params, last.state, last.allowed, last.weights, noise[-1]
        )
        value = value if last.weights is None else (value * last.weights.T).sum(axis=0)
        return -value.mean(), (value.mean(), surplus.mean())

    def update_critics(critics: Trained, inputs: tuple[Batch, Tensor]) -> tuple[Trained, Tensor]:
        batch, noise = inputs
        future, _ = soft_value(
            actor.params, targets, batch.next_state, batch.next_allowed, batch.weights, noise
        )
        wanted = batch.reward.T + batch.discount * future
        gradient, loss = jax.grad(critic_loss, has_aux=True)(critics.params, batch, wanted)
        return descend(critics, gradient, rate), loss

    critics, losses = jax.lax.scan(update_critics, critics, (batches, noise[:-1]))
    gradient, (value, surplus) = jax.grad(actor_loss, has_aux=True)(actor.params)
    learner = Learner(
        descend(actor, gradient, rate * actor_pace),
        critics,
        optax.incremental_update(critics.params, targets, sac.target_rate),
        descend(log_temperature, surplus, rate * actor_pace),
    )
    return learner, {"critic_loss": losses.mean(), "value": value, "temperature": temperature}


def update_many(
    sac: SAC, learner: Learner, batches: Batch, noise: Tensor, pace: Tensor
) -> tuple[Learner, dict[str, Tensor]]:
    """`update` along another leading axis of `batches` and `noise`, with the metrics' means."""
    learner, metrics = jax.lax.scan(
        lambda learner, inputs: update(sac, learner, inputs[0], inputs[1], pace),
        learner,
        (batches, noise),
    )
    return learner, jax.tree.map(jnp.mean, metrics)


def _q_values(critics: list[Layers], state: Tensor, units: Tensor, weights: Tensor) -> list[Tensor]:
    """(B, n) from each critic, or with `weights` (m, B, n)."""
    x = jnp.concatenate([state, units], axis=-1)
    values = [forward(jnp, critic, x, normalise=True) for critic in critics]
    return (
        values
        if weights is None
        else [q.reshape(*weights.shape, -1).swapaxes(0, 1) for q in values]
    )


def _sample(
    actor: Layers, state: Tensor, allowed: Tensor, noise: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """A continuous action (B, d), the choices' probabilities (B, n), and the entropy (B,)."""
    mean, log_std, logits = policy(jnp, actor, state, noise.shape[-1])
    units = jnp.tanh(mean + jnp.exp(log_std) * noise)
    log_density = -0.5 * (noise**2 + np.log(2 * np.pi)) - log_std - jnp.log(1 + 1e-6 - units**2)
    log_probabilities = jax.nn.log_softmax(
        logits if allowed is None else jnp.where(allowed, logits, -1e4)
    )
    probabilities = jnp.exp(log_probabilities)
    entropy = -log_density.sum(axis=-1) - (probabilities * log_probabilities).sum(axis=-1)
    return units, probabilities, entropy


def _target_entropy(sac: SAC, dimensions: int, choices: Tensor) -> Tensor:
    return sac.continuous_entropy * dimensions + sac.discrete_entropy * jnp.log(choices)
