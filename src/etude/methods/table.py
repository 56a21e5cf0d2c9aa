"""The methods by name. A method's file is imported only when it is used."""

import importlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from etude.core.errors import SettingError, suggest
from etude.core.settings import Method
from etude.methods.focus import Focus


class Entry(NamedTuple):
    location: str  # "module:Class"
    engines: str
    summary: str


METHODS = {
    "metra": Entry(
        "etude.methods.metra:METRA", "neural", "go far, each skill in its own direction"
    ),
    "lsd": Entry("etude.methods.lsd:LSD", "neural", "the same, by Euclidean distance"),
    "diayn": Entry("etude.methods.diayn:DIAYN", "neural", "visit states that tell skills apart"),
    "dads": Entry("etude.methods.dads:DADS", "neural", "move predictably, for planning"),
    "vic": Entry(
        "etude.methods.vic:VIC", "tabular, neural", "end in states that tell skills apart"
    ),
    "focused-vic": Entry("etude.methods.vic:VIC", "tabular", "change one variable and no other"),
}


def build(name: str, settings: Mapping[str, Any] | None = None) -> Method:
    """Under focus, the inner objective's settings may stand beside the wrapper's own."""
    if name not in METHODS:
        raise SettingError(f"There is no method {name!r}. {suggest(name, METHODS)}")
    module, _, attribute = METHODS[name].location.partition(":")
    objective = getattr(importlib.import_module(module), attribute)
    values = dict(settings or {})
    if not name.startswith("focused-"):
        return objective(**values)
    inner = values.pop("objective", {})
    own = {key: values.pop(key) for key in list(values) if key in Focus.model_fields}
    return Focus(objective(**inner, **values), **own)
