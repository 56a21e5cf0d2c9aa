"""The methods by name. A method's file is imported only when it is used."""

import importlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from etude.core.errors import SettingError, suggest
from etude.core.importing import import_path, import_place, not_defined
from etude.core.settings import Method


class Entry(NamedTuple):
    objective: str  # "module:Class", in this package
    engines: str
    summary: str
    wrapper: str | None = None


_BOTH, _FOCUS, _DUSDI = "tabular, neural", "focus:Focus", "dusdi:DUSDi"
METHODS = {
    "metra": Entry("metra:METRA", "neural", "go far, each skill in its own direction"),
    "lsd": Entry("lsd:LSD", _BOTH, "the same, by Euclidean distance"),
    "csd": Entry("csd:CSD", "neural", "the same, where change is still rare"),
    "csf": Entry("csf:CSF", "neural", "as metra, from a contrastive loss"),
    "diayn": Entry("diayn:DIAYN", _BOTH, "visit states that tell skills apart"),
    "dads": Entry("dads:DADS", "neural", "move predictably, for planning"),
    "vic": Entry("vic:VIC", _BOTH, "end in states that tell skills apart"),
    "continual": Entry("continual:Continual", "neural", "extend what earlier skills reach"),
    "disk": Entry("disk:DISk", "neural", "move unlike earlier skills"),
    "dusdi": Entry("diayn:DIAYN", _BOTH, "set one variable, and hide in the others", _DUSDI),
    "dusdi-vic": Entry("vic:VIC", _BOTH, "the same, around VIC", _DUSDI),
}
METHODS |= {
    f"focused-{name}": entry._replace(
        summary=f"{name} on one variable, and no other", wrapper=_FOCUS
    )
    for name, entry in METHODS.items()
    if entry.wrapper is None
}


def build(name: str, settings: Mapping[str, Any] | None = None) -> Method:
    """`name` may be a user's "file.py:Name" or "module:Name".

    Under a wrapper, the inner objective's settings may stand beside the wrapper's own.
    """
    if ":" in name:
        return _users_own(name)(**settings or {})
    if name not in METHODS:
        raise SettingError(f"There is no method {name!r}. {suggest(name, METHODS)}")
    entry, values = METHODS[name], dict(settings or {})
    objective = _find(entry.objective)
    if entry.wrapper is None:
        return objective(**values)
    wrapper, inner = _find(entry.wrapper), values.pop("objective", {})
    own = {key: values.pop(key) for key in list(values) if key in wrapper.model_fields}
    return wrapper(objective(**inner, **values), **own)


def reference(method: Method) -> str | None:
    """What `build` takes to make the same kind of method in another process, if anything."""
    if entry := METHODS.get(method.name):
        classes = _find(entry.wrapper or entry.objective), _find(entry.objective)
        if (type(method), type(method.base)) == classes:
            return method.name
    return import_path(type(method)) if method.base is method else None


def _users_own(location: str) -> type[Method]:
    place, _, name = location.rpartition(":")
    if not place:
        raise SettingError(f"Write a method of your own as file.py:Name, not {location!r}.")
    module = import_place(place, SettingError)
    if (found := getattr(module, name, None)) is None:
        raise SettingError(not_defined(name, module, place))
    if not (isinstance(found, type) and issubclass(found, Method)):
        raise SettingError(f"{location} is not a subclass of etude.Objective or etude.Incremental.")
    if missing := sorted(found.__abstractmethods__):
        raise SettingError(f"{location} must define {', '.join(missing)}.")
    return found


def _find(location: str) -> Any:
    module, _, attribute = location.partition(":")
    return getattr(importlib.import_module(f"etude.methods.{module}"), attribute)
