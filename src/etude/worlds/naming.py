"""Resolve the names that users give to variables, and fill in the defaults."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from etude.core.arrays import Array
from etude.core.errors import EtudeError, VariableError, suggest
from etude.core.variables import MAX_INPUTS, Roles, Variable
from etude.worlds.spaces import Member, Space, members, value_count, variable_of

type Names = str | Sequence[str]

_INDEXED = re.compile(r"(?P<whole>.+)\[\s*(?P<start>-?\d*)\s*(?P<colon>:?)\s*(?P<stop>-?\d*)\s*\]")
_CONTAINERS = (spaces.Dict, spaces.Tuple)


class Catalogue:
    """The variables that an environment offers.

    `infos` come from a reset and some steps. `declared` may name default `observe` and `coverage`.
    """

    def __init__(
        self,
        space: Space,
        infos: Sequence[Mapping[str, Any]],
        declared: Mapping[str, Names] | None = None,
    ) -> None:
        self._declared = declared or {}
        self._everything = list(members(space))
        self._members = {member.name: member for member in self._everything}
        self._numbers = [dict(_numeric_entries(info, ("info",))) for info in infos]

    def roles(
        self,
        observe: Names | None = None,
        features: Names | None = None,
        coverage: Names | None = None,
        targets: Sequence[str] = (),
    ) -> Roles:
        """`features` and `coverage` stand in for each other; then position; then everything."""
        observe = self._declared.get("observe") if observe is None else observe
        if features is None and coverage is None:
            coverage = self._declared.get("coverage")
        seen = self.observation() if observe is None else self.select(observe)
        wanted = coverage if features is None else features
        if wanted is not None:
            told_by = self.select(wanted)
        else:
            told_by = self._position() or (
                seen if observe is None else self.sorted_members()[0] or seen
            )
            if targets:
                told_by = self._around(self.select(targets), told_by)
        covered = told_by if coverage is None else self.select(coverage)
        return Roles(observe=tuple(seen), features=tuple(told_by), coverage=tuple(covered))

    def for_controller(self, observe: Names | None, coverage: Sequence[Variable]) -> list[Variable]:
        """By default the observation and the skills' coverage, so that it knows where it is."""
        if observe is not None:
            return self.select(observe)
        return self.observation() + [v for v in coverage if v.source == "info"]

    def observation(self) -> list[Variable]:
        return self._leaves(self._everything[0])

    def sorted_members(self) -> tuple[list[Variable], list[str]]:
        """The observation's usable variables, and why each other member is not."""
        usable, problems = [], []
        for member in self._everything:
            if not isinstance(member.space, _CONTAINERS):
                try:
                    usable += self._leaves(member)
                except EtudeError as error:
                    problems.append(str(error))
        return usable, problems

    def info(self) -> list[Variable]:
        """The entries that were there each time, at one size that a network could take."""
        return [
            self._from_info(name)
            for name, (_, value) in self._numbers[0].items()
            if all(name in seen and seen[name][1].size == value.size for seen in self._numbers)
            and value.size <= MAX_INPUTS
            and np.isfinite(value).all()
        ]

    def require(self, variables: Iterable[Variable]) -> None:
        """Raise unless the observation space has these saved variables, at their saved sizes."""
        sizes = {m.path: math.prod(m.space.shape or ()) for m in self._everything}
        for variable in variables:
            if variable.source == "obs" and sizes.get(variable.path) != variable.length:
                raise VariableError(
                    f"The skills read {variable.name!r} from {variable.length} numbers, which "
                    f"this observation space does not have: {self._everything[0].space!r:.200}"
                )

    def select(self, names: Names) -> list[Variable]:
        listed = [names] if isinstance(names, str) else list(names)
        if not listed or not all(isinstance(name, str) for name in listed):
            raise VariableError(
                f"Name one or more variables, such as 'obs[0:2]' or a key, not {names!r}."
            )
        return list(dict.fromkeys(v for name in listed for v in self._resolve(name.strip())))

    def combinations(self, variables: Iterable[Variable]) -> int:
        """How many values the observation space allows discrete `variables` together."""
        space_at = {member.path: member.space for member in self._everything}
        numbers = {(v.path, pick) for v in variables if v.source == "obs" for pick in v.picks}
        return math.prod(value_count(space_at[path], pick) for path, pick in numbers)

    def _resolve(self, name: str) -> list[Variable]:
        if name in self._members:
            return self._leaves(self._members[name])
        if any(name in numbers for numbers in self._numbers):
            return [self._from_info(name)]
        match = _INDEXED.fullmatch(name)
        if match is None:
            leaves = [m.name for m in self._everything if not isinstance(m.space, _CONTAINERS)]
            raise VariableError(
                f"There is no variable {name!r}. {suggest(name, leaves + list(self._numbers[0]))}"
            )
        member = self._members.get(match["whole"])
        if member is not None and isinstance(member.space, spaces.Tuple):
            chosen = _index(np.arange(len(member.space)), match)
            return [v for i in chosen for v in self._resolve(f"{member.name}[{i}]")]
        if member is not None and isinstance(member.space, spaces.Dict):
            raise VariableError(f"{member.name!r} is a Dict: name its keys, not {name!r}.")
        if member is not None:
            whole = variable_of(member)
            grid = np.reshape(whole.picks, member.space.shape or (1,))
        else:
            whole = self._resolve(match["whole"])[0]
            grid = np.array(whole.picks)
        return [whole.model_copy(update={"name": name, "picks": _index(grid, match)})]

    def _leaves(self, root: Member) -> list[Variable]:
        space = root.space
        is_flat = isinstance(space, spaces.MultiDiscrete | spaces.MultiBinary)
        if not root.path and is_flat and len(space.shape or ()) == 1:
            # A whole observation of this kind lists separate things, unlike a key that holds one.
            return [v for i in variable_of(root).picks for v in self._resolve(f"obs[{i}]")]
        inside = members(space, root.name, root.path)
        return [variable_of(m) for m in inside if not isinstance(m.space, _CONTAINERS)]

    def _from_info(self, name: str) -> Variable:
        if not all(name in numbers for numbers in self._numbers):
            raise VariableError(
                f"Variable {name!r} must be in the info dictionary after every reset and every "
                f"step, but it is missing after {'step' if name in self._numbers[0] else 'reset'}."
            )
        path, value = self._numbers[0][name]
        # A position may well start as the integer 0, so every sample must agree.
        is_whole = all(numbers[name][1].dtype.kind in "biu" for numbers in self._numbers)
        return Variable(
            name=name,
            source="info",
            path=path[1:],
            length=value.size,
            picks=tuple(range(value.size)),
            kind="integer" if is_whole else "real",
        )

    def _position(self) -> list[Variable]:
        def present(name: str) -> bool:
            return all(name in numbers for numbers in self._numbers)

        if not present("info.x_position"):
            return []
        return self.select([n for n in ("info.x_position", "info.y_position") if present(n)])

    def _around(self, targets: list[Variable], defaults: list[Variable]) -> list[Variable]:
        """Default features when targets are named: the targets, and the defaults less them."""
        features = list(targets)
        for variable in defaults:
            overlaps = any(variable.overlaps(target) for target in targets)
            for part in self.select(variable.labels) if overlaps else [variable]:
                if not any(part.overlaps(target) for target in targets):
                    features.append(part)
        return features


def _index(grid: Array, match: re.Match[str]) -> tuple[int, ...]:
    """Index `grid`'s first axis as NumPy would, but refuse a range that runs past its end."""
    start, stop = (int(end) if end.strip("-") else None for end in match.group("start", "stop"))
    size = len(grid)
    if match["colon"]:
        fits = all(end is None or -size <= end <= size for end in (start, stop))
        chosen = grid[start:stop] if fits else grid[:0]
    else:
        chosen = grid[[start]] if start is not None and -size <= start < size else grid[:0]
    if chosen.size == 0:
        raise VariableError(
            f"{match[0]!r} is empty or out of range: {match['whole']!r} has {size} entries."
        )
    return tuple(chosen.ravel().tolist())


def _numeric_entries(
    info: Mapping[str, Any], path: tuple[str, ...]
) -> Iterable[tuple[str, tuple[tuple[str, ...], Array]]]:
    """Each numeric entry's name, with its path and value."""
    for key, value in info.items():
        place = (*path, key)
        if isinstance(value, Mapping):
            yield from _numeric_entries(value, place)
        elif isinstance(key, str) and _is_numeric(value):
            yield ".".join(map(str, place)), (place, np.asarray(value))


def _is_numeric(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(v, int | float | np.number) for v in value)
    if isinstance(value, np.ndarray):
        return value.size > 0 and value.dtype.kind in "biuf"
    return isinstance(value, int | float | np.integer | np.floating | np.bool_)
