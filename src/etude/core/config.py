"""A run's arguments with every default filled in."""

from typing import Any, Literal

from etude.core.actions import Actions
from etude.core.settings import Engine, Record
from etude.core.variables import Roles, Variable


class Reference(Record):
    """How a later process finds the same environment."""

    env: str
    kwargs: dict[str, str]  # Python literals, since JSON would turn tuples into lists


class RunConfig(Record):
    env: str
    reference: Reference | None
    settings: dict[str, Any]
    engine: Engine
    actions: Actions
    steps: int
    seed: int
    horizon: int
    copies: int


class Config(RunConfig):
    command: Literal["discover"] = "discover"
    method: str
    roles: Roles
    targets: dict[str, int | None] | None
    skills: int | None


class TaskConfig(RunConfig):
    command: Literal["solve"] = "solve"
    method: str | None  # the skills', if there are any
    observe: tuple[Variable, ...]
    hold: int
    primitives: bool
