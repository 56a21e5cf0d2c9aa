"""Skills as one network that is told which skill to be."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from etude.core.arrays import Array, Arrays, section
from etude.core.networks import actor_input, command, init_layers, input_count, policy
from etude.core.variables import Layout
from etude.skills.base import Header, Skills
from etude.skills.goals import Navigator
from etude.skills.stored import layer_arrays, stored_actor, stored_encoder, stored_layers


class NetworkSkills(Skills):
    """Arrays: `mean` and `scale` of what is observed, the `actor`, and the objective's `model`.

    These skills have no ending of their own.
    """

    def __init__(self, header: Header, arrays: Arrays) -> None:
        super().__init__(header, arrays)
        observe, features = Layout(header.roles.observe), Layout(header.roles.features)
        model, actions = section("model", arrays), header.actions
        self.inputs = header.roles.state() if header.sees_start else observe
        self.observe = self.features = stored_encoder(observe, arrays)
        inputs = input_count(observe) + header.prior.size
        if header.sees_start:
            self.features = stored_encoder(features, model, self.inputs.columns(features.variables))
            inputs += input_count(features)
        self.actor = stored_actor(arrays, inputs, actions.dimensions, actions.choices)
        has_model = section("phi", model) or section("dynamics", model)
        self._navigator = Navigator(features, header.prior, model) if has_model else None

    def begin(self, codes: Array, starts: Array) -> Array:
        if not self.header.sees_start:
            return codes
        return np.concatenate([codes, self.features(np, starts)], axis=1)

    def behave(self, memory: Array, ages: Array | int, rows: Array) -> tuple[Array, Array]:
        header, size = self.header, self.header.prior.size
        start = memory[:, size:] if header.sees_start else None
        x = actor_input(np, self.observe, self.features, rows, memory[:, :size], start)
        chosen = policy(np, self.actor, x, header.actions.dimensions)
        return command(chosen), np.zeros(len(rows), bool)

    def toward(self, goal: Any, obs: Any, info: Mapping[str, Any] | None = None) -> Any:
        if self._navigator is None:
            return super().toward(goal, obs, info)
        return self._navigator.toward(goal, obs, info)

    def only(self, kept: Sequence[int]) -> "NetworkSkills":
        """The actor loses the other skills' inputs, and a model for `toward` its parts for them."""
        gone = np.setdiff1d(np.arange(self.header.prior.size), kept)
        arrays = dict(self.arrays)
        arrays["actor/0/0"] = np.delete(self.actor[0][0], len(self.observe.column) + gone, axis=0)
        if (weight := arrays.get("model/dynamics/0/0")) is not None:
            arrays["model/dynamics/0/0"] = np.delete(weight, gone - self.header.prior.size, axis=0)
        if phi := stored_layers("model/phi", arrays):
            phi[-1] = phi[-1][0][:, kept], phi[-1][1][list(kept)]
            arrays |= layer_arrays("model/phi", phi)
        return NetworkSkills(self.header.only(kept), arrays)

    def untrained(self, rng: np.random.Generator) -> "NetworkSkills":
        sizes = [len(self.actor[0][0]), *(len(bias) for _, bias in self.actor)]
        fresh = layer_arrays("actor", init_layers(rng, sizes))
        return NetworkSkills(self.header, self.arrays | fresh)
