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
    tensorboard: bool = False


class Config(RunConfig):
    command: Literal["discover"] = "discover"
    method: str
    method_reference: str | None  # its name in the table, or where a user's own is imported from
    roles: Roles
    targets: dict[str, int | None] | None
    skills: int | None
    earlier: tuple[Reference | None, ...] = ()  # the phases before `reference`'s
    feature_steps: bool = False  # skills are told apart by the features' step-to-step change
    extends: bool = False

    @property
    def phases(self) -> int:
        return len(self.earlier) + 1

    def part_at(self, steps: int, parts: int) -> tuple[int, int, int]:
        """Of `parts` even parts of the budget, the one that follows `steps`; its start; its end."""
        each = self.steps // self.copies
        part = min(((steps // self.copies + 1) * parts - 1) // each, parts - 1)
        return part, part * each // parts * self.copies, (part + 1) * each // parts * self.copies


class TaskConfig(RunConfig):
    command: Literal["solve"] = "solve"
    method: str | None  # the skills', if there are any
    observe: tuple[Variable, ...]
    hold: int
    primitives: bool
