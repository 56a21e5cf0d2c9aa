"""Read Gymnasium spaces: an observation's members by name, and an action space's description."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from etude.core.actions import MAX_CHOICES, Actions
from etude.core.errors import EnvError, LimitError, SettingError, VariableError
from etude.core.variables import MAX_INPUTS, Variable

type Space = spaces.Space[Any]
type Bounds = tuple[Any, Any]  # low and high: numbers, or arrays of the action's shape

_UNBOUNDED = 1e30  # many environments write float32's largest number for "no bound"


class Member(NamedTuple):
    name: str
    path: tuple[int | str, ...]
    space: Space


def members(space: Space, name: str = "obs", path: tuple[int | str, ...] = ()) -> Iterator[Member]:
    """The space itself, then everything in it, depth first."""
    yield Member(name, path, space)
    if isinstance(space, spaces.Dict):
        # Sorted, since spaces with the same keys in another order are the same space.
        for key in sorted(space.spaces, key=str):
            yield from members(space[key], f"{name}.{key}" if path else str(key), (*path, key))
    elif isinstance(space, spaces.Tuple):
        for index, member in enumerate(space.spaces):
            yield from members(member, f"{name}[{index}]", (*path, index))


def variable_of(member: Member) -> Variable:
    """The whole of a member that is neither a `Dict` nor a `Tuple`."""
    name, path, space = member
    kind: dict[str, Any]
    if isinstance(space, spaces.Discrete):
        kind = {"kind": "category", "first": int(space.start), "count": int(space.n)}
    elif isinstance(space, spaces.MultiBinary):
        kind = {"kind": "category", "count": 2}
    elif isinstance(space, spaces.MultiDiscrete):
        kind = {"kind": "integer"}
    elif isinstance(space, spaces.Box) and not _is_image(space):
        kind = {"kind": "real" if np.issubdtype(space.dtype, np.floating) else "integer"}
    else:
        what = "an image" if isinstance(space, spaces.Box) else f"a {type(space).__name__} space"
        raise VariableError(
            f"{name!r} is {what}, which etude cannot learn from. "
            "Leave it out by naming the other variables in `observe`."
        )
    length = math.prod(space.shape or ())
    if not 0 < length <= MAX_INPUTS:
        raise LimitError(
            f"{name!r} has {length:,} numbers; a variable holds 1 to {MAX_INPUTS:,}. "
            "Leave it out by naming the other variables in `observe`."
        )
    picks = tuple(range(length))
    return Variable(name=name, source="obs", path=path, length=length, picks=picks, **kind)


def value_count(space: Space, pick: int) -> int:
    """How many values one number of a discrete space can take; 1 if the space does not say."""
    if isinstance(space, spaces.Box) and not space.is_bounded():
        return 1
    low, high = _ends(space) or (0, 0)
    return int(np.ravel(high)[pick]) - int(np.ravel(low)[pick]) + 1


def _ends(space: Space) -> Bounds | None:
    """The least and the greatest values, or None for a space that has no such arrays."""
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.Discrete):
        return space.start, space.start + space.n - 1
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + space.nvec - 1
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape), np.ones(space.shape)
    return None


def _is_image(box: spaces.Box) -> bool:
    """Two sides of 8 or more, and either bytes or a third axis."""
    has_plane = sum(side >= 8 for side in box.shape) >= 2
    is_bytes = box.dtype == np.uint8 and box.high.max(initial=0) == 255
    return (has_plane and (is_bytes or len(box.shape) >= 3)) or (is_bytes and len(box.shape) >= 3)


def describe_actions(space: Space, bounds: Bounds | None = None) -> Actions:
    """`bounds` narrows every `Box` in the space."""
    actions = _describe(space, bounds)
    if bounds is not None and actions.dimensions == 0:
        raise SettingError("`action_bounds` applies to continuous actions; these are discrete.")
    if actions.choices > MAX_CHOICES:
        raise LimitError(
            f"The discrete actions have {actions.choices:,} combinations; the limit is "
            f"{MAX_CHOICES:,}. Offer fewer with a gymnasium.ActionWrapper."
        )
    return actions


def require_actions(space: Space, saved: Actions) -> None:
    """Raise unless every action of `saved` is legal in `space`."""
    if not saved.within(_describe(space, (-_UNBOUNDED / 2, _UNBOUNDED / 2))):
        raise EnvError(
            f"The environment's action space, {space}, is not the one that the skills were "
            f"made for: {saved.model_dump_json(exclude_defaults=True):.200}"
        )


def _describe(space: Space, bounds: Bounds | None) -> Actions:
    if isinstance(space, spaces.Dict):
        keys = tuple(sorted(space.spaces))
        parts = tuple(_describe(space[key], bounds) for key in keys)
        return Actions(kind="dict", keys=keys, members=parts)
    if isinstance(space, spaces.Tuple):
        return Actions(kind="tuple", members=tuple(_describe(s, bounds) for s in space.spaces))
    ends = _box_bounds(space, bounds) if isinstance(space, spaces.Box) else _ends(space)
    if ends is None:
        raise EnvError(
            f"etude cannot act in {space!r:.80}. It takes Gymnasium's Box, Discrete, "
            "MultiDiscrete and MultiBinary spaces, and any Dict or Tuple of them."
        )
    low, high = ends
    return Actions(
        kind="box" if isinstance(space, spaces.Box) else "discrete",
        shape=space.shape or (),
        dtype=np.dtype(space.dtype).name,
        low=tuple(np.ravel(low).astype(float).tolist()),
        high=tuple(np.ravel(high).astype(float).tolist()),
    )


def _box_bounds(box: spaces.Box, bounds: Bounds | None) -> Bounds:
    low, high = box.low.astype(float), box.high.astype(float)
    if bounds is not None:
        try:
            wanted_low, wanted_high = (np.broadcast_to(b, box.shape).astype(float) for b in bounds)
        except TypeError, ValueError:
            raise SettingError(
                f"`action_bounds` must be (low, high): two numbers or arrays of shape {box.shape}."
            ) from None
        low, high = np.maximum(low, wanted_low), np.minimum(high, wanted_high)
        if not np.all(low <= high):
            raise SettingError(f"`action_bounds` = {bounds} leaves no action in {box}.")
    if not np.all(high / 2 - low / 2 < _UNBOUNDED):
        raise EnvError(
            f"The action space {box} is unbounded. Say what range is sensible with "
            "`action_bounds=(low, high)` (--action-bounds LOW HIGH)."
        )
    return low, high
