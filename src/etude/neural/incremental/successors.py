"""Successor features, and the similarity of skills that they give (Eq. 6).

ψᵢ(s, t/K, a) = E[Σ γᵘ φ(s′)] over the K − t steps that are left of a pick, under skill i.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from etude.core.arrays import Array
from etude.core.networks import Layers, Tensor, forward, init_layers
from etude.neural.adam import Trained, descend, trainable

_BATCH = 128
_COMPARED = 1024  # (s, t, a) at which the cosine is taken
_RATE = 3e-3


class Experience(NamedTuple):
    """Steps of random compositions, standardised. Actions are continuous parts, then one-hot."""

    states: Array  # (n, S)
    actions: Array  # (n, A)
    features: Array  # (n, F): φ
    next_states: Array  # (n, S)
    discounts: Array  # (n,): γ, or 0 after termination


def similarities(
    experience: Experience,
    next_actions: Array,
    hold: int,
    width: int,
    updates: int,
    rng: np.random.Generator,
) -> Array:
    """The last skill's to each other one. `next_actions` (skills, n, A) is what each would do.

    Any step is evidence for every skill and every t. All ψ begin alike and see the same batches,
    so that two skills differ only by what they do: a copy's similarity is exactly 1.
    """

    def drawn(*shape: int) -> tuple[Array, Experience, Array]:
        which = rng.integers(len(experience.states), size=shape)
        steps = Experience(*(field[which].astype(np.float32) for field in experience))
        return which, steps, rng.integers(hold, size=(*shape, 1)).astype(np.float32)

    (which, batches, ages), (_, compared, compared_ages) = drawn(updates, _BATCH), drawn(_COMPARED)
    inputs = compared.states.shape[1] + 1 + compared.actions.shape[1]
    first = trainable(init_layers(rng, [inputs, width, width, compared.features.shape[1]]))
    values = np.array(
        [
            _fitted(hold, first, batches, ages, actions[which], compared, compared_ages)
            for actions in next_actions.astype(np.float32)
        ]
    )
    units = values / np.maximum(np.linalg.norm(values, axis=-1, keepdims=True), 1e-20)
    return (units[:-1] * units[-1]).sum(axis=-1).mean(axis=-1).clip(-1, 1)


@partial(jax.jit, static_argnames="hold")
def _fitted(
    hold: int,
    first: Trained,
    batches: Experience,
    ages: Tensor,
    next_actions: Tensor,
    compared: Experience,
    compared_ages: Tensor,
) -> Tensor:
    """One skill's ψ / K at `compared`, after a temporal-difference update on each batch."""

    def psi(layers: Layers, states: Tensor, ages: Tensor, actions: Tensor) -> Tensor:
        return forward(jnp, layers, jnp.concatenate([states, ages / hold, actions], axis=-1))

    def update(
        model: Trained, inputs: tuple[Experience, Tensor, Tensor, Tensor]
    ) -> tuple[Trained, None]:
        batch, ages, next_actions, rate = inputs
        future = psi(model.params, batch.next_states, ages + 1, next_actions)
        wanted = batch.features / hold + batch.discounts[:, None] * (ages + 1 < hold) * future
        gradient = jax.grad(
            lambda layers: jnp.mean((psi(layers, batch.states, ages, batch.actions) - wanted) ** 2)
        )(model.params)
        return descend(model, gradient, rate), None

    rates = jnp.linspace(_RATE, 0, len(ages))
    model, _ = jax.lax.scan(update, first, (batches, ages, next_actions, rates))
    return psi(model.params, compared.states, compared_ages, compared.actions)
