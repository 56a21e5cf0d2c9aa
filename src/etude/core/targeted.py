"""Wrappers that give each skill a target."""

from typing import Any, Self

import numpy as np
from pydantic import SerializeAsAny

from etude.core.arrays import Array
from etude.core.config import Config
from etude.core.errors import SettingError
from etude.core.settings import Engine, Method


class Targeted(Method):
    """A wrapper that gives each skill one variable, its target, and a penalty on the others."""

    objective: SerializeAsAny[Method]

    def __init__(self, objective: Method, **settings: object) -> None:
        if not isinstance(objective, Method) or isinstance(objective, Targeted):
            kind = type(self).__name__
            raise SettingError(f"{kind} wraps one method, as in {kind}(VIC()), not {objective!r}.")
        super().__init__(**{"objective": objective.under_focus(), **settings})

    @property
    def base(self) -> Method:
        return self.objective

    @property
    def engines(self) -> tuple[Engine, ...]:
        return self.objective.engines

    @property
    def prefers_tables(self) -> bool:
        return True

    def paper(self) -> Self:
        return self.model_copy(update={"objective": self.objective.paper()})

    def side_effect_cost(self, distances: Array) -> Array:
        """The other variables' distances from the start, over their ranges: (n, ...) -> (...)."""
        return np.zeros(distances.shape[1:], np.float32)

    def others_payoff(self, outcomes: Any) -> Any:
        """In tables: a `Payoff` for the other variables, from their `Outcomes`; or None."""
        return None

    @property
    def side_effect_weight(self) -> float:
        """In networks: what moving another variable by its range costs, in typical rewards."""
        return 0.0

    @property
    def others_weight(self) -> float:
        """In networks: the weight of the inner objective's reward on the other variables."""
        return 0.0


def target_counts(config: Config) -> dict[str, int | None]:
    """For networks: each target's number of skills, or None where the objective is to say.

    What the agent can change shows only in training, so by default every feature is a target.
    """
    counts = config.targets or dict.fromkeys(variable.name for variable in config.roles.features)
    if config.skills is None or all(counts.values()):
        return dict(counts)
    each, extra = divmod(config.skills, len(counts))
    return {name: each + (place < extra) for place, name in enumerate(counts)}
