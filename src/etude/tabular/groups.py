"""Share the skills among their targets."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from etude.core.priors import MAX_SKILLS
from etude.core.variables import Variable
from etude.tabular.factors import Factors

DEFAULT_SKILLS = 16
_ENOUGH = 8  # by default a target gets at least this many skills, or one for each of its values


class Group(NamedTuple):
    """Skills that share a discriminator. Groups are independent of each other."""

    target: str | None
    told_by: tuple[Variable, ...]
    guarded: tuple[Variable, ...]  # a change to these is a side effect
    skills: int


def focused_groups(
    factors: Factors,
    features: Sequence[Variable],
    changeable: Sequence[Variable],
    targets: Mapping[str, int | None] | None,
    skills: int | None,
) -> list[Group]:
    by_name = {variable.name: variable for variable in features}
    chosen = [by_name[name] for name in targets] if targets else list(changeable)
    fixed = [(targets or {}).get(variable.name) for variable in chosen]
    counts = fixed if all(fixed) else allocate([factors.value_count(v) for v in chosen], skills)
    return [
        Group(target.name, (target,), tuple(v for v in changeable if not v.overlaps(target)), count)
        for target, count in zip(chosen, counts, strict=True)
        if count
    ]


def allocate(values: Sequence[int], skills: int | None) -> list[int]:
    """Two skills for each target, then one more in turn to those that have values to spare."""
    counts = [2] * len(values)
    if skills is None:
        enough = sum(min(count, _ENOUGH) for count in values)
        skills = min(max(DEFAULT_SKILLS, enough), sum(values), MAX_SKILLS)
    for _ in range(skills - sum(counts)):
        neediest = min(range(len(values)), key=lambda i: (counts[i] >= values[i], counts[i]))
        counts[neediest] += 1
    return counts
