"""Turn what a user passes as `env` into a way to make environments."""

import ast
import importlib
import importlib.util
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

import gymnasium

from etude.core.config import Reference
from etude.core.errors import EnvError, suggest
from etude.worlds.mujoco_log import mujoco_warnings

Env: TypeAlias = gymnasium.Env[Any, Any]
Kwargs: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True)
class Source:
    name: str
    factory: Callable[[], Env]
    reference: Reference | None = None
    borrowed: bool = False  # the user's own instance: never copied, never closed
    is_id: bool = False  # so every copy is alike, which a factory's need not be

    def make(self) -> Env:
        try:
            with mujoco_warnings(expected="mujoco" in str(gymnasium.registry.get(self.name))):
                env = self.factory()
        except gymnasium.error.Error as error:
            raise EnvError(f"Cannot make {self.name}: {error}") from error
        except TypeError as error:
            if not any(s in str(error) for s in ("unexpected keyword", "required positional")):
                raise
            cause = str(error).partition(" was raised from")[0]
            raise EnvError(f"Cannot make {self.name}: {cause}. Check `env_kwargs`.") from error
        if not _is_env(env):
            raise EnvError(
                f"{self.name} gave a {type(env).__name__}, not one environment with `reset`, "
                "`step`, `observation_space` and `action_space`."
            )
        return env

    @contextmanager
    def closing(self, env: Env) -> Iterator[Env]:
        try:
            yield env
        finally:
            if not self.borrowed and hasattr(env, "close"):
                env.close()


EnvLike: TypeAlias = str | Callable[..., Env] | Env | Source


def find(env: EnvLike, kwargs: Mapping[str, Any] | None = None) -> Source:
    """`env` is a Gymnasium id, "file.py:Name", "module:Name", a factory or an instance."""
    if not isinstance(kwargs, Mapping | None):
        raise EnvError(f"`env_kwargs` must be a dictionary, not {kwargs!r:.60}.")
    kwargs = dict(kwargs or {})
    if isinstance(env, Source):
        return env
    if isinstance(env, str):
        return _from_text(env, kwargs)
    if _is_env(env):
        if kwargs:
            raise EnvError("`env_kwargs` cannot change an instance. Pass an id or a class.")
        spec = getattr(env, "spec", None)
        instance: Any = env
        return Source(spec.id if spec else type(env).__name__, lambda: instance, borrowed=True)
    if callable(env):
        name = getattr(env, "__name__", type(env).__name__)
        return Source(name, partial(env, **kwargs), _reference(_import_path(env), kwargs))
    raise EnvError(
        f"`env` is a {type(env).__name__}. Pass one Gymnasium id, 'file.py:Name', "
        "'module:Name', factory or environment; etude makes the copies itself."
    )


def find_phases(
    env: EnvLike | Sequence[EnvLike], kwargs: Kwargs | Sequence[Kwargs] | None = None
) -> list[Source]:
    """Either argument may be a list, with an entry for each phase of a changing world."""
    envs: Any = env if isinstance(env, list | tuple) else [env]
    each: Any = kwargs if isinstance(kwargs, list | tuple) else [kwargs]
    count = max(len(envs), len(each))
    if not (envs and each) or {len(envs), len(each)} - {1, count}:
        raise EnvError(
            f"There are {len(envs)} environments and {len(each)} sets of arguments for them. "
            "Give one of each, or one for each phase."
        )
    return [find(envs[i % len(envs)], each[i % len(each)]) for i in range(count)]


def follow(reference: Reference, changes: Mapping[str, Any]) -> Source:
    saved = {name: ast.literal_eval(literal) for name, literal in reference.kwargs.items()}
    return find(reference.env, {**saved, **changes})


def _is_env(thing: object) -> bool:
    parts = ("reset", "step", "observation_space", "action_space")
    is_other = isinstance(thing, type | gymnasium.vector.VectorEnv)
    return not is_other and all(hasattr(thing, part) for part in parts)


def _from_text(text: str, kwargs: dict[str, Any]) -> Source:
    place, _, name = text.rpartition(":")
    if text.endswith(".py"):
        raise EnvError(f"Name the class or function in the file too, as in {text}:MyEnv.")
    if place.endswith(".py"):
        place = str(Path(place).expanduser().resolve())
    module = _import(place) if place else None
    reference = _reference(f"{_lasting_place(module)}:{name}" if module else name, kwargs)
    if module is not None and hasattr(module, name):
        inner = find(getattr(module, name), kwargs)
        factory = inner.factory if inner.borrowed else partial(_call, place, name, kwargs)
        return Source(name, factory, reference, inner.borrowed)
    if module is not None and name not in gymnasium.registry:
        defined = [
            key
            for key, value in vars(module).items()
            if getattr(value, "__module__", None) == module.__name__
        ]
        raise EnvError(f"{place} has no {name!r}. {suggest(name, defined)}")
    # A spec, unlike an id, means the same in a worker that has not run the user's `register`.
    spec = gymnasium.registry.get(name, name)
    return Source(name, partial(gymnasium.make, spec, **_unchecked(kwargs)), reference, is_id=True)


def _unchecked(kwargs: dict[str, Any]) -> dict[str, Any]:
    """etude checks the first steps itself, once; Gymnasium's checker would warn for each copy."""
    return {"disable_env_checker": True, **kwargs}


def _call(place: str, name: str, kwargs: dict[str, Any]) -> Env:
    return getattr(_import(place), name)(**kwargs)


def _import(place: str) -> ModuleType:
    if place.endswith(".py"):
        return _import_file(Path(place))
    _search(Path.cwd())
    try:
        return importlib.import_module(place)
    except ModuleNotFoundError as error:
        if not f"{place}.".startswith(f"{error.name}."):
            raise
        raise EnvError(f"There is no module {place!r}. For a file, write 'file.py:Name'.") from None


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise EnvError(f"There is no file {path}.")
    # Named after the content too, so that a notebook sees the file's edits.
    name = f"{path.stem}_{zlib.crc32(bytes(path) + path.read_bytes()):08x}"
    if name not in sys.modules:
        _search(path.parent)
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _search(folder: Path) -> None:
    """Let a user's code import its neighbours, as it could when run as a script."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _import_path(factory: Callable[..., Env]) -> str | None:
    """None for what lives in the main script: importing that would run it again."""
    module, name = getattr(factory, "__module__", ""), getattr(factory, "__qualname__", "")
    found = getattr(sys.modules.get(module), name, None) is factory
    return (
        f"{_lasting_place(sys.modules[module])}:{name}" if found and module != "__main__" else None
    )


def _lasting_place(module: ModuleType) -> str:
    """A lone file goes by its path, so that it is found from any working folder."""
    file = getattr(module, "__file__", None) or ""
    return (
        str(Path(file).resolve())
        if file.endswith(".py") and not module.__package__
        else module.__name__
    )


def _reference(env: str | None, kwargs: dict[str, Any]) -> Reference | None:
    literals = {name: repr(value) for name, value in kwargs.items()}
    try:
        for literal in literals.values():
            ast.literal_eval(literal)
    except (ValueError, SyntaxError):
        return None
    return None if env is None else Reference(env=env, kwargs=literals)
