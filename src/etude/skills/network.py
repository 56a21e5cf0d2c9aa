"""Skills as one network that is told which skill to be."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from etude.core.arrays import Array, Arrays, section
from etude.core.networks import actor_input, command, init_layers, input_count, policy
from etude.core.variables import Layout
from etude.skills.base import Header, Skills
from etude.skills.goals import Navigator
from etude.skills.stored import layer_arrays, stored_actor, stored_encoder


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

    def untrained(self, rng: np.random.Generator) -> "NetworkSkills":
        sizes = [len(self.actor[0][0]), *(len(bias) for _, bias in self.actor)]
        fresh = layer_arrays("actor", init_layers(rng, sizes))
        return NetworkSkills(self.header, self.arrays | fresh)
