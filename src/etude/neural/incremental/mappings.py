"""Where the paper's σ_M and σ_S come from: named variables, or an embedding of them."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from etude.core.arrays import Array, Arrays
from etude.core.networks import Encoder, Layers, Tensor, forward, input_count
from etude.core.priors import Prior
from etude.core.variables import Layout
from etude.neural import device
from etude.neural.adam import Trained, descend, trainable
from etude.neural.moments import Moments
from etude.neural.objective import Metrics, Objective, Params, Transitions
from etude.neural.replay import Replay
from etude.neural.views import Sigma
from etude.skills.base import Header

_UPDATES, _BATCH = 20, 128  # of an embedding, in each block


class Named:
    """σ_M is `coverage`. σ_S is `features`, or with `feature_steps` their change."""

    def __init__(self, coverage: Layout, features: Layout, feature_steps: bool) -> None:
        self._coverage, self._features, self._feature_steps = coverage, features, feature_steps

    @staticmethod
    def of(header: Header) -> Named:
        roles = header.roles
        return Named(Layout(roles.coverage), Layout(roles.features), header.feature_steps)

    def places(self, moments: Moments) -> Any:
        """σ_M from centred rows, in typical steps: an `Encoder`, or something called like one."""
        return moments.in_steps(self._coverage)

    def sigma(self, moments: Moments) -> Sigma:
        if self._feature_steps:
            features = moments.in_steps(self._features)
        else:
            features = moments.encoder(self._features, centred=True)
        return Sigma(self.places(moments), features, np.float32(self._feature_steps))

    def distances(self, moments: Moments, starts: Array, ends: Array) -> Array:
        return np.linalg.norm((ends - starts)[:, moments.columns(self._coverage)], axis=1)

    def learn(self, replay: Replay, moments: Moments, rng: np.random.Generator) -> Metrics:
        return {}

    def state(self) -> Arrays:
        return {}

    def restore(self, state: Arrays) -> None:
        pass


class Embedding(NamedTuple):
    inputs: Encoder
    phi: Layers
    step_size: Tensor

    def __call__(self, xp: Any, rows: Tensor, clip: float) -> Tensor:
        return forward(xp, self.phi, self.inputs(xp, rows, clip)) / self.step_size


class Learned(Named):
    """σ_M is φ(`coverage`), in which states lie as far apart as `objective`'s constraint allows.

    Summed over an episode, METRA's gain is the distance that it went. Skills here have no z, so
    that is replaced by the distance between two remembered states.
    """

    def __init__(self, header: Header, objective: Objective, rng: np.random.Generator) -> None:
        coverage = Layout(header.roles.coverage)
        super().__init__(coverage, Layout(header.roles.features), header.feature_steps)
        self._objective, self._prior = objective, objective.prior(None, input_count(coverage))
        self._model = trainable(objective.init(rng, input_count(coverage), self._prior))
        self._typical = np.ones((), np.float32)  # φ's step, as a share of the longest allowed

    def places(self, moments: Moments) -> Embedding:
        inputs, step = (
            moments.encoder(self._coverage, centred=True),
            moments.step_size(self._coverage),
        )
        return Embedding(inputs, self._model.params["phi"], np.float32(step) * self._typical)

    def sigma(self, moments: Moments) -> Sigma:
        sigma = super().sigma(moments)
        return sigma._replace(features=sigma.coverage) if self._feature_steps else sigma

    def distances(self, moments: Moments, starts: Array, ends: Array) -> Array:
        start, end = self.places(moments)(np, moments.centred(np.stack([starts, ends])), np.inf)
        return np.linalg.norm(end - start, axis=1)

    def learn(self, replay: Replay, moments: Moments, rng: np.random.Generator) -> Metrics:
        rows = replay.sample(rng, (_UPDATES, _BATCH), 1).rows
        ends, step = self.places(moments).inputs(np, rows), moments.step_size(self._coverage)
        self._model, spread, typical = jax.device_get(
            _update_block(self._objective, self._prior, self._model, ends, np.float32(step))
        )
        self._typical = np.asarray(typical or self._typical)
        return {"mapping_spread": spread / self._typical}

    def state(self) -> Arrays:
        return device.to_arrays([self._model, self._typical])

    def restore(self, state: Arrays) -> None:
        self._model, self._typical = device.from_arrays([self._model, self._typical], state)


@partial(jax.jit, static_argnames=("objective", "prior"))
def _update_block(
    objective: Objective, prior: Prior, model: Trained, ends: Tensor, step_size: Tensor
) -> tuple[Trained, Tensor, Tensor]:
    """`ends` is (updates, B, 2, inputs). Also the mean distance between states, and of a step."""

    def loss(params: Params, ends: Tensor) -> tuple[Tensor, Tensor]:
        before, after = forward(jnp, params["phi"], ends).swapaxes(0, 1) / step_size
        spread = jnp.sqrt(((before - jnp.roll(before, 1, axis=0)) ** 2).sum(axis=-1) + 1e-6).mean()
        batch = Transitions(ends[:, 0], ends[:, 1], jnp.zeros_like(before), step_size)
        constraint, _ = objective.loss(params, batch, prior, None)
        return constraint - jnp.log(spread), (spread, jnp.mean((after - before) ** 2))

    def update(model: Trained, ends: Tensor) -> tuple[Trained, Tensor]:
        gradient, figures = jax.grad(loss, has_aux=True)(model.params, ends)
        return descend(model, gradient, objective.learning_rate), figures

    model, (spreads, squares) = jax.lax.scan(update, model, ends)
    return model, spreads.mean(), jnp.sqrt(squares.mean())
