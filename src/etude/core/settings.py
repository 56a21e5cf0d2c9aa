"""Frozen, checked records: the base of hyperparameters and of what is saved as JSON."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from etude.core.errors import SettingError, suggest

type Engine = Literal["tabular", "neural"]


class Record(BaseModel):
    """Immutable and hashable; unknown fields and non-finite numbers are refused."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Settings(Record):
    """A record that users fill in, so its mistakes are `SettingError`s."""

    def __init__(self, **values: Any) -> None:
        fields = type(self).model_fields
        for name in values.keys() - fields.keys():
            raise SettingError(
                f"{type(self).__name__} has no setting {name!r}. {suggest(name, fields)}"
            )
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise SettingError(f"Bad setting: {explain(error)}.") from None

    def changed(self, **values: Any) -> Self:
        return type(self)(**dict(self) | values)

    def overlaid(self, given: Settings | Mapping[str, Any]) -> Self:
        """With the fields that the user has set in `given`."""
        values = given.model_dump(exclude_unset=True) if isinstance(given, Settings) else given
        return self.changed(**values)


class Method(Settings):
    """An objective with its hyperparameters. Each engine has a subclass that says what it needs."""

    @property
    def engines(self) -> tuple[Engine, ...]:
        """Those that it has a form for, the preferred one first."""
        forms: dict[Engine, type] = {"tabular": TabularMethod, "neural": NeuralMethod}
        return tuple(engine for engine, form in forms.items() if isinstance(self, form))

    @property
    def prefers_tables(self) -> bool:
        """Up to their limit, and not only where the states are likely to fit."""
        return False

    def paper(self) -> Self:
        """The same method with the `paper` preset."""
        raise SettingError(f"{self.name!r} has no `paper` preset.")

    def under_focus(self) -> Self:
        """With the defaults that suit skills with targets."""
        return self

    def defaulted(self, **values: Any) -> Self:
        """With those of `values` whose fields the user has not set."""
        given = {name: getattr(self, name) for name in self.model_fields_set}
        return type(self)(**values | given)

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    @property
    def base(self) -> Method:
        """The objective inside a wrapper such as `Focus`, or this one."""
        return self


class NeuralMethod(Method):
    default_steps: ClassVar[int]


class IncrementalMethod(NeuralMethod):
    """It adds skills one by one. Its `default_steps` are for each."""

    default_skills: ClassVar[int] = 3  # tried in each phase


class TabularMethod(Method):
    @abstractmethod
    def tabular_steps(self, pairs: int) -> int:
        """The default budget, where the spaces allow `pairs` of state and action."""


def explain(error: ValidationError) -> str:
    """The first problem that pydantic found, on one line."""
    problem = error.errors()[0]
    place = ".".join(str(part) for part in problem["loc"])
    return f"{place} = {problem['input']!r:.60}: {problem['msg']}" if place else problem["msg"]
