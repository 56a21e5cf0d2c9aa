"""Skills as one network that is told which skill to be."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from etude.core.arrays import Array, Arrays, section
from etude.core.networks import (
    Encoder,
    actor_input,
    command,
    forward,
    init_layers,
    input_count,
    policy,
)
from etude.core.variables import Layout
from etude.skills.base import Header, Skills, Steer
from etude.skills.goals import navigator
from etude.skills.reflex import Reflex
from etude.skills.stored import (
    layer_arrays,
    stored_actor,
    stored_encoder,
    stored_layers,
    stored_network,
)


class NetworkSkills(Skills):
    """Arrays: `mean` and `scale` of what is observed, the `actor`, and the objective's `model`.

    With a `worth` network, a skill stops where that is negative, after one step at least, and at
    the horizon. Otherwise it has no ending of its own.
    """

    def __init__(self, header: Header, arrays: Arrays) -> None:
        super().__init__(header, arrays)
        observe, features = Layout(header.roles.observe), Layout(header.roles.features)
        model, actions = section("model", arrays), header.actions
        self.inputs = header.roles.state() if header.sees_start else observe
        self.observe = self.features = stored_encoder(observe, arrays)
        inputs = input_count(observe) + header.prior.width
        if header.sees_start:
            self.features = stored_encoder(features, model, self.inputs.columns(features.variables))
            inputs += input_count(features)
        self.actor = stored_actor(arrays, inputs, actions.dimensions, actions.choices)
        self.can_stop = bool(section("worth", arrays))
        self.worth = stored_network("worth", arrays, inputs, 1) if self.can_stop else []
        self._navigator = navigator(header, model)

    def begin(self, codes: Array, starts: Array) -> Array:
        if not self.header.sees_start:
            return codes
        return np.concatenate([codes, self.features(np, starts)], axis=1)

    def behave(self, memory: Array, ages: Array | int, rows: Array) -> tuple[Array, Array]:
        header, size = self.header, self.header.prior.width
        start = memory[:, size:] if header.sees_start else None
        x = actor_input(np, self.observe, self.features, rows, memory[:, :size], start)
        chosen = policy(np, self.actor, x, header.actions.dimensions)
        if not self.worth:
            return command(chosen), np.zeros(len(rows), bool)
        is_done = (forward(np, self.worth, x)[:, 0] < 0) & np.greater(ages, 0)
        return command(chosen), is_done | (ages >= header.horizon)

    def steering(self, memory: Array) -> Steer:
        if self.worth:
            return super().steering(memory)
        ((weight, bias), *others), size = self.actor, self.header.prior.width
        seen, told, moved = np.split(weight, len(self.observe.column) + np.array([0, size]))
        encoder, bias = self.observe, bias + memory[:size] @ told - memory[size:] @ moved
        if self.header.sees_start:
            encoder = Encoder(*map(np.append, self.observe, self.features, strict=True))
            seen = np.vstack([seen, moved])
        return Reflex(encoder, [(seen, bias), *others], self.header.actions)

    def toward(self, goal: Any, obs: Any, info: Mapping[str, Any] | None = None) -> Any:
        if self._navigator is None:
            return super().toward(goal, obs, info)
        return self._navigator.toward(goal, obs, info)

    def only(self, kept: Sequence[int]) -> NetworkSkills:
        """Each network loses its parts for the other skills. Focused skills lose `toward`."""
        gone = np.setdiff1d(np.arange(self.header.prior.size), kept)
        arrays = {n: a for n, a in self.arrays.items() if not n.startswith("model/targets/")}
        for name in arrays.keys() & {"actor/0/0", "worth/0/0"}:
            arrays[name] = np.delete(arrays[name], len(self.observe.column) + gone, axis=0)
        if (weight := arrays.get("model/dynamics/0/0")) is not None:
            arrays["model/dynamics/0/0"] = np.delete(weight, gone - self.header.prior.size, axis=0)
        if phi := stored_layers("model/phi", arrays):
            phi[-1] = phi[-1][0][:, kept], phi[-1][1][list(kept)]
            arrays |= layer_arrays("model/phi", phi)
        return NetworkSkills(self.header.only(kept), arrays)

    def untrained(self, rng: np.random.Generator) -> NetworkSkills:
        sizes = [len(self.actor[0][0]), *(len(bias) for _, bias in self.actor)]
        fresh = layer_arrays("actor", init_layers(rng, sizes))
        endless = {n: a for n, a in self.arrays.items() if not n.startswith("worth/")}
        return NetworkSkills(self.header, endless | fresh)
