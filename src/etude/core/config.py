"""A run's arguments with every default filled in."""

from typing import Any

from etude.core.actions import Actions
from etude.core.settings import Engine, Record
from etude.core.variables import Roles


class Reference(Record):
    """How a later process finds the same environment."""

    env: str
    kwargs: dict[str, str]  # Python literals, since JSON would turn tuples into lists


class Config(Record):
    env: str
    reference: Reference | None
    method: str
    settings: dict[str, Any]
    engine: Engine
    roles: Roles
    actions: Actions
    targets: dict[str, int | None] | None
    skills: int | None
    steps: int
    seed: int
    horizon: int
    copies: int
