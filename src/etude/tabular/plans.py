"""What both tabular learners produce."""

from typing import NamedTuple

import numpy as np

from etude.core.arrays import Array
from etude.core.errors import LimitError
from etude.tabular.groups import Group

MAX_PLAN_ENTRIES = 500_000_000  # over all groups


class Solution(NamedTuple):
    plans: Array  # (P, S): 0 to stop, or action + 1
    plan_of: Array  # (skills, S)
    bits: float  # the information that the target's final value has on the skill


def entry_type(choices: int) -> np.dtype[np.unsignedinteger]:
    return np.min_scalar_type(choices)


def require_room(group: Group, plans: int, states: int, most: int) -> None:
    if plans * states > most:
        raise LimitError(
            f"The skills for {group.target or 'the features'} need {plans:,} plans over "
            f"{states:,} states: {plans * states:,} entries, where there is room "
            f"for {most:,}. Name fewer variables, targets or skills."
        )
