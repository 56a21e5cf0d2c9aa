"""Register the etude/... ids as soon as Gymnasium is imported, by whoever does so.

Importing it here would nearly double the time that `etude --help` takes.
"""

import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from etude.envs import maps

_WORLDS: dict[str, tuple[str, int, dict[str, Any]]] = {  # the class, the time limit, the arguments
    "FourRooms": ("grid:Grid", 320, {"map": maps.FOUR_ROOMS}),
    "ForageWorld": ("grid:Grid", 200, {"map": maps.FORAGE_WORLD, "task_limit": 60}),
    "MudWorld": ("grid:Grid", 200, {"map": maps.MUD_WORLD, "task_limit": 60}),
    "Grid": ("grid:Grid", 1000, {}),
    "Maze": ("maze:Maze", 300, {}),
    "MazeMedium": ("maze:Maze", 600, {"layout": "medium", "task": True}),
    "Cheetah": ("cheetah:Cheetah", 1000, {}),
    "Tabletop": ("tabletop:Tabletop", 120, {}),
}


def register_ids() -> None:
    if "gymnasium" in sys.modules:
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _AfterGymnasium())


def _register(gymnasium: ModuleType) -> None:
    for name, (entry, limit, kwargs) in _WORLDS.items():
        if (env_id := f"etude/{name}-v0") not in gymnasium.registry:
            gymnasium.register(
                env_id, f"etude.envs.{entry}", max_episode_steps=limit, kwargs=kwargs
            )


class _AfterGymnasium:
    """An import finder that lets the others find Gymnasium, and registers once it has run."""

    _is_searching = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "gymnasium" or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        execute = spec.loader.exec_module

        def execute_and_register(module: ModuleType) -> None:
            execute(module)
            _register(module)

        spec.loader.exec_module = execute_and_register
        return spec
