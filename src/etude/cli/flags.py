"""The types of the flags that commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

from tyro.conf import UseAppendAction, arg


def _shown_as(metavar: str) -> Any:
    return arg(metavar=metavar, help_behavior_hint="")


# A flag that is given twice adds to its words, where the default would drop the first ones.
Words = UseAppendAction[tuple[tuple[str, ...], ...]]
Names = Annotated[Words, _shown_as("NAME ...")]
Assignments = Annotated[Words, _shown_as("NAME=VALUE ...")]
Count = Annotated[int | None, _shown_as("N")]
Steps = Annotated[str | None, _shown_as("N")]
Env = Annotated[str | None, _shown_as("ENV")]
Text = Annotated[str | None, _shown_as("NAME")]
File = Annotated[Path | None, _shown_as("FILE")]
Folder = Annotated[Path | None, _shown_as("DIR")]
Saved = Annotated[Path | None, _shown_as("PATH")]
Bounds = Annotated[tuple[float, float] | None, _shown_as("LOW HIGH")]
Engine = Literal["tabular", "neural"] | None
