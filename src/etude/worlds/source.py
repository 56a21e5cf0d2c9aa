"""Turn what a user passes as `env` into a way to make environments."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec, load_env_creator

from etude.core.config import Reference
from etude.core.errors import EnvError
from etude.core.importing import import_path, import_place, lasting_place, not_defined
from etude.worlds.mujoco_log import mujoco_warnings

type Env = gymnasium.Env[Any, Any]
type Kwargs = Mapping[str, Any]


@dataclass(frozen=True)
class Source:
    name: str
    factory: Callable[[], Env]
    reference: Reference | None = None
    borrowed: bool = False  # the user's own instance: never copied, never closed
    is_id: bool = False  # so every copy is alike, which a factory's need not be

    def direct(self) -> Source:
        """The same, holding the code itself and not its place, so that it can be sent away."""
        factory = self.factory
        if isinstance(factory, partial) and factory.func is _call:
            place, name, kwargs = factory.args
            factory = partial(getattr(import_place(place), name), **kwargs)
        elif isinstance(factory, partial) and self.is_id and isinstance(factory.args[0], EnvSpec):
            spec = factory.args[0]
            if isinstance(spec.entry_point, str):
                creator: Any = load_env_creator(spec.entry_point)
                spec = replace(spec, entry_point=creator)
            factory = partial(gymnasium.make, spec, **factory.keywords)
        return replace(self, factory=factory)

    def make(self) -> Env:
        try:
            with mujoco_warnings(expected="mujoco" in str(gymnasium.registry.get(self.name))):
                env = self.factory()
        except (gymnasium.error.NameNotFound, gymnasium.error.NamespaceNotFound) as error:
            raise EnvError(
                f"Cannot make {self.name}: {error} If a package registers it, write "
                f"package:{self.name}."
            ) from error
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


type EnvLike = str | Callable[..., Env] | Env | Source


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
        return Source(name, partial(env, **kwargs), _reference(import_path(env), kwargs))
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
    module = import_place(place) if place else None
    reference = _reference(f"{lasting_place(module)}:{name}" if module else name, kwargs)
    if module is not None and hasattr(module, name):
        inner = find(getattr(module, name), kwargs)
        factory = inner.factory if inner.borrowed else partial(_call, place, name, kwargs)
        return Source(name, factory, reference, inner.borrowed)
    if module is not None and name not in gymnasium.registry:
        raise EnvError(not_defined(name, module, place))
    # A spec, unlike an id, means the same in a worker that has not run the user's `register`.
    spec = gymnasium.registry.get(name, name)
    return Source(name, partial(gymnasium.make, spec, **_unchecked(kwargs)), reference, is_id=True)


def _unchecked(kwargs: dict[str, Any]) -> dict[str, Any]:
    """etude checks the first steps itself, once; Gymnasium's checker would warn for each copy."""
    return {"disable_env_checker": True, **kwargs}


def _call(place: str, name: str, kwargs: dict[str, Any]) -> Env:
    return getattr(import_place(place), name)(**kwargs)


def _reference(env: str | None, kwargs: dict[str, Any]) -> Reference | None:
    literals = {name: repr(value) for name, value in kwargs.items()}
    try:
        for literal in literals.values():
            ast.literal_eval(literal)
    except ValueError, SyntaxError:
        return None
    return None if env is None else Reference(env=env, kwargs=literals)
