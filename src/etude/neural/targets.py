"""Any objective, once for each target. Each of its models sees one variable alone."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np

from etude.core.errors import LimitError
from etude.core.networks import Tensor, input_count, input_owners
from etude.core.priors import MAX_SKILLS, Prior
from etude.core.variables import Layout, Variable
from etude.neural.objective import Metrics, Objective, Params, Transitions


class Model(NamedTuple):
    """One of the inner objective's."""

    target: int
    weight: float  # of its reward
    variables: tuple[Variable, ...]
    inputs: tuple[int, ...]  # their places among the encoded features
    prior: Prior
    first: int  # where its skill begins in a code


class PerTarget(Objective):
    """A batch has a `step_size` for each model. For `loss` it also has a first axis of targets."""

    sees_start: ClassVar[bool] = True

    inner: Objective
    whole: Prior
    targets: tuple[str, ...]  # one for each of `whole.choices`
    models: tuple[Model, ...]  # each target's own, and then any that see its other features

    @classmethod
    def of(
        cls,
        inner: Objective,
        features: Layout,
        counts: Mapping[str, int | None],
        others_weight: float,
    ) -> Self:
        """`counts` has each target's `skills` argument."""
        chosen = [features.by_name[name] for name in counts]
        widest = max(input_count(Layout([variable])) for variable in chosen)
        priors = [inner.prior(count, widest) for count in counts.values()]
        whole, firsts = _joined(priors)
        parts = [(1.0, [target]) for target in chosen] + [
            (others_weight, [v for v in features.variables if not v.overlaps(target)])
            for target in chosen
        ]
        models = [
            Model(t, weight, tuple(seen), _inputs(features, seen), priors[t], firsts[t])
            for t, (weight, seen) in zip([*range(len(chosen))] * 2, parts, strict=True)
            if weight and seen
        ]
        targets = np.repeat(list(counts), [prior.choices or 1 for prior in priors]).tolist()
        shared = {name: getattr(inner, name) for name in Objective.model_fields}
        return cls(**shared, inner=inner, whole=whole, targets=targets, models=tuple(models))

    @property
    def name(self) -> str:
        return f"{self.inner.name} with targets"

    @property
    def pays_states(self) -> bool:
        return self.inner.pays_states

    @property
    def relabels(self) -> bool:
        return self.inner.relabels

    @property
    def owners(self) -> Tensor:
        """(code width, targets): a code times this is its target, one-hot."""
        names = list(dict.fromkeys(self.targets))
        marks = np.array(self.targets)[:, None] == names
        return np.pad(marks, ((0, self.whole.width - len(marks)), (0, 0))).astype(np.float32)

    def prior(self, skills: int | None, features: int) -> Prior:
        return self.whole

    def init(self, rng: np.random.Generator, features: int, prior: Prior) -> Params:
        return [self.inner.init(rng, len(model.inputs), model.prior) for model in self.models]

    def finished(self, params: Params) -> Params:
        return {"targets": [self.inner.finished(own) for own in params[: self.owners.shape[1]]]}

    def loss(
        self, params: Params, batch: Transitions, prior: Prior, key: Tensor
    ) -> tuple[Tensor, Metrics]:
        losses, metrics = [], []
        for place, model in enumerate(self.models):
            view = self._view(batch, place)
            own = jax.tree.map(lambda f, t=model.target: f[t], view._replace(step_size=None))
            loss, figures = self.inner.loss(
                params[place], own._replace(step_size=view.step_size), model.prior, key
            )
            losses.append(loss)
            metrics += [figures] * (model.weight > 0)
        return sum(losses), jax.tree.map(lambda *each: sum(each) / len(each), *metrics)

    def reward(self, params: Params, batch: Transitions, prior: Prior, key: Tensor) -> Tensor:
        is_target = batch.skill @ self.owners
        return sum(
            model.weight
            * is_target[..., model.target]
            * self.inner.reward(params[place], self._view(batch, place), model.prior, key)
            for place, model in enumerate(self.models)
        )

    def relabelled(self, params: Params, batch: Transitions, prior: Prior) -> Tensor:
        codes, is_target = batch.skill, batch.skill @ self.owners
        for place, model in enumerate(self.models[: is_target.shape[-1]]):
            own = self.inner.relabelled(params[place], self._view(batch, place), model.prior)
            changed = codes.at[..., model.first : model.first + model.prior.size].set(own)
            codes = jnp.where(is_target[..., place, None], changed, codes)
        return codes

    def _view(self, batch: Transitions, place: int) -> Transitions:
        model = self.models[place]
        features, next_features, start, end = (
            field[..., np.array(model.inputs)]
            for field in (batch.features, batch.next_features, batch.start, batch.end)
        )
        skill = batch.skill[..., model.first : model.first + model.prior.size]
        return Transitions(features, next_features, skill, batch.step_size[place], start, end)


def _joined(priors: Sequence[Prior]) -> tuple[Prior, list[int]]:
    """One prior for all targets, and where each target's skill begins in its codes."""
    if priors[0].kind != "discrete":
        return priors[0].model_copy(update={"targets": len(priors)}), [len(priors)] * len(priors)
    *firsts, total = np.cumsum([0, *(prior.size for prior in priors)]).tolist()
    if total > MAX_SKILLS:
        raise LimitError(
            f"{len(priors)} targets need {total} skills; the limit is {MAX_SKILLS}. "
            "Name fewer `targets`, or give `skills`."
        )
    return Prior(kind="discrete", size=total), firsts


def _inputs(features: Layout, part: Sequence[Variable]) -> Any:
    return tuple(place for place, owner in enumerate(input_owners(features)) if owner in part)
