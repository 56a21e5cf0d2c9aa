"""Choose the skill that heads for a goal, from the model that the objective left behind."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from etude.core.arrays import Array, Arrays, section
from etude.core.errors import SettingError
from etude.core.networks import forward, input_count, mixture
from etude.core.priors import Prior
from etude.core.variables import Layout, names
from etude.skills.base import Header, require
from etude.skills.stored import stored_encoder, stored_layers

# MPPI, with the sizes of the DADS paper.
_CANDIDATES = 50
_REFINEMENTS = 10
_HOLD = 10
_SHARPNESS = 10.0


class Navigator:
    """`model` has the features' `mean` and `scale`, and either `phi` or `dynamics` layers."""

    def __init__(self, features: Layout, prior: Prior, model: Arrays) -> None:
        self._features, self._prior = features, prior
        self._encoder = stored_encoder(features, model)
        self._phi, self._dynamics = stored_layers("phi", model), stored_layers("dynamics", model)
        self._step = model["step_size"] / np.sqrt(input_count(features))
        # NumPy raises ValueError for layers that do not fit, which is better now than in use.
        origin = np.zeros(input_count(features))
        if self._phi:
            require(forward(np, self._phi, origin).shape == (prior.size,), "φ does not fit")
        else:
            self._returns(np.zeros((1, prior.size)), origin, origin)

    def toward(self, goal: Any, obs: Any, info: Mapping[str, Any] | None) -> Any:
        return self.between(_ends(self._features, goal, obs, info))

    def between(self, rows: Array) -> Any:
        """From the first of two rows to the second."""
        # Not clipped: a goal far outside the training data still has a direction.
        here, there = self._encoder(np, rows, clip=np.inf)
        if self._phi:
            wanted = forward(np, self._phi, there) - forward(np, self._phi, here)
        else:
            wanted = self._plan(here, there)
        if self._prior.kind == "discrete":
            return wanted.argmax()
        return self._prior.code(wanted)

    def _plan(self, here: Array, there: Array) -> Array:
        """A continuous skill by MPPI, or each discrete skill's return."""
        size = self._prior.size
        if self._prior.kind == "discrete":
            return self._returns(np.eye(size), here, there)
        rng, best = np.random.default_rng(0), np.zeros(size)
        for spread in np.geomspace(1, 0.1, _REFINEMENTS):
            candidates = np.clip(best + spread * rng.standard_normal((_CANDIDATES, size)), -1, 1)
            returns = self._returns(candidates, here, there)
            # On the candidates' own scale, so that the features' units do not matter.
            weights = np.exp(_SHARPNESS * (returns - returns.max()) / (np.ptp(returns) or 1))
            best = weights @ candidates / weights.sum()
        return best

    def _returns(self, codes: Array, here: Array, there: Array) -> Array:
        """Minus the summed distance from the goal, if each skill is held and goes as expected."""
        states, returns = np.tile(here, (len(codes), 1)), np.zeros(len(codes))
        for _ in range(_HOLD):
            log_weights, means = mixture(np, self._dynamics, states, codes)
            states = states + self._step * (np.exp(log_weights)[..., None] * means).sum(axis=-2)
            returns -= np.linalg.norm(states - there, axis=1)
        return returns


class FocusedNavigator:
    """It heads for the goal of the target that is farthest from it, as a share of its range."""

    def __init__(self, header: Header, model: Arrays) -> None:
        self._header, self._navigators = header, []
        features, prior = Layout(header.roles.features), header.prior
        self._targets = Layout(features.by_name[name] for name in header.targets)
        require(model["step_size"].ndim == 1, "the step sizes do not fit")
        require(len(model["step_size"]) >= len(self._targets.variables), "a step size is missing")
        require(header.ranges.keys() >= set(header.targets), "a target has no range")
        for place, target in enumerate(self._targets.variables):
            own = section(f"targets/{place}", model) | {"step_size": model["step_size"][place]}
            own |= {name: model[name][features.span(target)] for name in ("mean", "scale")}
            size = prior.size if prior.targets else header.targets.count(target.name)
            self._navigators.append(
                Navigator(Layout([target]), Prior(kind=prior.kind, size=size), own)
            )

    def toward(self, goal: Any, obs: Any, info: Mapping[str, Any] | None) -> Any:
        """A dictionary may leave targets out."""
        header, targets = self._header, self._targets
        if not isinstance(goal, Mapping):
            features = Layout(header.roles.features)
            rows = _ends(features, goal, obs, info)[:, features.columns(targets.variables)]
        elif named := [v for v in targets.variables if v.name in goal]:
            rows = targets.row(obs, info, "now").repeat(2, axis=0)
            rows[:, targets.columns(named)] = _ends(Layout(named), goal, obs, info)
        else:
            raise SettingError(f"The goal names none of the targets ({names(targets.variables)}).")
        ends = [rows[:, targets.span(v)] for v in targets.variables]
        gaps = [
            v.distance(*e) / header.ranges[v.name]
            for v, e in zip(targets.variables, ends, strict=True)
        ]
        place = np.argmax(gaps)
        z = self._navigators[place].between(ends[place])
        if header.prior.targets:
            return {"target": place, "vector": z}
        return header.targets.index(targets.variables[place].name) + z


def navigator(header: Header, model: Arrays) -> Navigator | FocusedNavigator | None:
    """None where the objective left no model that can find a goal."""
    own = section("targets/0", model) if header.targets else model
    if not (section("phi", own) or section("dynamics", own)):
        return None
    if header.targets:
        return FocusedNavigator(header, model)
    return Navigator(Layout(header.roles.features), header.prior, model)


def _ends(features: Layout, goal: Any, obs: Any, info: Mapping[str, Any] | None) -> Array:
    """The features' row now, and the goal's."""
    try:
        if isinstance(goal, Mapping):
            goal = np.concatenate([np.ravel(goal[v.name]) for v in features.variables])
        there = np.asarray(goal, dtype=float).reshape(1, features.width)
    except KeyError, TypeError, ValueError:
        raise SettingError(
            f"A goal is a value of the features ({names(features.variables)}): "
            f"{features.width} numbers, or a dictionary by name. Got {goal!r:.60}."
        ) from None
    features.check(there, "in the goal")
    return np.vstack([features.row(obs, info, "now"), there])
