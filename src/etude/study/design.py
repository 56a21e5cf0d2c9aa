"""What a study holds equal between its methods, checked before any job starts."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from etude.api import arguments
from etude.api.discovery import opened
from etude.api.reopening import reopened
from etude.core.checks import whole
from etude.core.config import Config
from etude.core.errors import SettingError
from etude.core.settings import Method
from etude.core.targeted import Targeted
from etude.worlds.source import Source

type Methods = str | Method | Sequence[str | Method] | Mapping[str, str | Method]

PRIMITIVES = "primitives"
_MOST_SEEDS = 1000


@dataclass(frozen=True)
class Design:
    env: Source
    methods: dict[str, Method]  # by label
    discovery: dict[str, Any]  # arguments of `discover`
    task: Source | None
    solving: dict[str, Any]  # arguments of `solve`

    def discovery_of(self, label: str) -> dict[str, Any]:
        """Only focused methods have targets."""
        is_focused = isinstance(self.methods[label], Targeted)
        return self.discovery if is_focused else self.discovery | {"targets": None}

    def checked(self) -> dict[str, Config]:
        """Each method's config, or the error that all of its jobs would meet."""
        configs = {}
        for label, method in self.methods.items():
            with opened(self.env, method, **self.discovery_of(label), is_trial=True) as (config, _):
                configs[label] = config
            if self.task:
                with reopened(
                    self.task, config.roles.layout(), config.actions, 1, 1, learner=False
                ):
                    pass
        return configs

    def shared(self) -> dict[str, Any]:
        """What a rerun must not change, ready for JSON."""
        sources = {"env": self.env, "task": self.task}
        return {
            **{name: source and source.name for name, source in sources.items()},
            **{
                f"{name}_kwargs": source.reference.kwargs if source and source.reference else {}
                for name, source in sources.items()
            },
            **self.discovery,
            **{f"task {name}": value for name, value in self.solving.items() if self.task},
        }


def labelled(methods: Methods) -> dict[str, Method]:
    listed = [methods] if isinstance(methods, str | Method) else methods
    if isinstance(listed, Mapping):
        named = [(str(label), arguments.resolve_method(m, None)) for label, m in listed.items()]
    else:
        named = [(m.name, m) for m in (arguments.resolve_method(m, None) for m in listed)]
    labels = [label for label, _ in named]
    if not labels:
        raise SettingError("`methods` is empty. Name one or more, such as 'diayn' and 'metra'.")
    for label in labels:
        if [*labels, PRIMITIVES, *map(untrained, labels)].count(label) > 1:
            raise SettingError(
                f"Two rows of the table would be called {label!r}. Give `methods` labels, "
                "as in {'small': etude.METRA(width=32), 'large': etude.METRA(width=256)}."
            )
    return dict(named)


def untrained(label: str) -> str:
    return f"{label}, untrained"


def seed_list(seeds: int | Sequence[int]) -> list[int]:
    if not isinstance(seeds, Sequence) or isinstance(seeds, str):
        return list(range(whole("seeds", seeds, 1, _MOST_SEEDS)))
    whole("the number of seeds", len(seeds), 1, _MOST_SEEDS)
    return list(dict.fromkeys(whole("seeds", seed, 0) for seed in seeds))


def folder_name(label: str) -> str:
    """Safe on every file system, and different for different labels."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", label.lower())[:40]
    return plain if plain == label != "" else f"{plain}-{zlib.crc32(label.encode()):08x}"
