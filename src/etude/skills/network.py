"""Skills as one network that is told which skill to be."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from etude.core.arrays import Array, Arrays, section
from etude.core.networks import Encoder, Layers, command, init_layers, input_count, policy
from etude.core.variables import MAX_INPUTS, Layout
from etude.skills.base import Behaviour, Header, Skills, require
from etude.skills.goals import Navigator


def actor_arrays(actor: Layers) -> Arrays:
    return {
        f"actor/{depth}/{part}": np.array(array)
        for depth, layer in enumerate(actor)
        for part, array in zip(("weight", "bias"), layer, strict=True)
    }


class NetworkSkills(Skills):
    """Arrays: `mean` and `scale` (inputs.width,), and `actor/<depth>/weight` and `bias`.

    These skills have no ending of their own.
    """

    def __init__(self, header: Header, arrays: Arrays) -> None:
        super().__init__(header, arrays)
        self.inputs = Layout(header.roles.observe)
        mean, scale = arrays["mean"], arrays["scale"]
        require(all(np.isfinite(a).all() for a in arrays.values()), "a number is not finite")
        require(input_count(self.inputs) <= MAX_INPUTS, "there are too many inputs")
        require(mean.shape == scale.shape == (self.inputs.width,), "the normaliser does not fit")
        require((scale > 0).all(), "a scale is not positive")
        self._encoder = Encoder.of(self.inputs, mean, scale)
        self._actor = [
            (arrays[f"actor/{depth}/weight"], arrays[f"actor/{depth}/bias"])
            for depth in range(len(section("actor", arrays)) // 2)
        ]
        self._sizes = [input_count(self.inputs) + header.prior.size]
        for weight, bias in self._actor:
            require(bias.ndim == 1, "a bias is not a vector")
            require(weight.shape == (self._sizes[-1], len(bias)), "the layers do not fit together")
            self._sizes.append(len(bias))
        outputs = 2 * header.actions.dimensions + header.actions.choices
        require(self._actor and self._sizes[-1] == outputs, "the network does not fit the actions")
        model, features = section("model", arrays), Layout(header.roles.features)
        self._navigator = None
        if section("phi", model) or section("dynamics", model):
            require(input_count(features) <= MAX_INPUTS, "there are too many features")
            self._navigator = Navigator(features, header.prior, model)

    def begin(self, codes: Array, starts: Array) -> Behaviour:
        never = np.zeros(len(codes), bool)

        def behave(rows: Array) -> tuple[Array, Array]:
            x = np.concatenate([self._encoder(np, rows), codes], axis=1)
            return command(policy(np, self._actor, x, self.header.actions.dimensions)), never

        return behave

    def toward(self, goal: Any, obs: Any, info: Mapping[str, Any] | None = None) -> Any:
        if self._navigator is None:
            return super().toward(goal, obs, info)
        return self._navigator.toward(goal, obs, info)

    def untrained(self, rng: np.random.Generator) -> "NetworkSkills":
        return NetworkSkills(self.header, self.arrays | actor_arrays(init_layers(rng, self._sizes)))
