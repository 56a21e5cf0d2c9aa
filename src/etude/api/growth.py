"""Check the arguments of a world that changes, and of a skill set that grows."""

from collections.abc import Mapping

from etude.core.errors import LimitError, SettingError
from etude.core.priors import MAX_SKILLS
from etude.core.settings import Engine, IncrementalMethod, Method
from etude.core.targeted import Targeted
from etude.core.variables import names
from etude.skills.base import Skills
from etude.skills.separate import SeparateSkills
from etude.worlds.naming import Catalogue, Names
from etude.worlds.spaces import Bounds

_LEAST_STEPS = 16  # in each copy, for the stages of an attempt at a skill


def extendable(method: Method, skills: Skills) -> Skills:
    if not isinstance(method.base, IncrementalMethod):
        raise SettingError(f"`extend` needs 'continual' or 'disk', not {method.name!r}.")
    if not isinstance(skills, SeparateSkills):
        raise SettingError(
            f"Only a set with a network for each skill can be extended, unlike {skills!r}. "
            "Begin with 'continual' or 'disk', or with networks='separate'."
        )
    if isinstance(method, Targeted) != bool(skills.header.targets):
        raise SettingError(
            f"A set is focused throughout or not at all. Extend it with {skills.header.method!r}."
        )
    if (width := skills.arrays["actor/0/1"].shape[-1]) != dict(method.base)["learner"].width:
        raise SettingError(f"These skills' networks are {width} wide. Set learner.width={width}.")
    return skills


def require_same(
    extended: Skills, catalogue: Catalogue, given: Mapping[str, Names | None], bounds: Bounds | None
) -> None:
    for role, saved in extended.header.roles:
        if (wanted := given[role]) is not None and tuple(catalogue.select(wanted)) != saved:
            raise SettingError(
                f"The skills to extend have `{role}` = {names(saved)}, and new ones must too. "
                "Leave the argument out."
            )
    if bounds is not None:
        raise SettingError("Skills bring their own `action_bounds`. Leave the argument out.")


def attempts(
    method: Method,
    skills: int | None,
    targets: Mapping[str, int | None],
    phases: int,
    extended: Skills | None,
) -> tuple[int | None, int]:
    """The `skills` argument with its default, and how many even parts the budget has."""
    if not isinstance(method.base, IncrementalMethod):
        return skills, phases
    each = method.base.default_skills
    skills = skills or sum(count or each for count in targets.values()) or each
    most = skills * phases + (extended.header.prior.size if extended else 0)
    if most > MAX_SKILLS:
        raise LimitError(f"This could make {most} skills; the limit is {MAX_SKILLS}.")
    return skills, skills * phases


def engine_for(method: Method, engine: Engine | None, phases: int) -> Engine | None:
    if phases == 1:
        return engine
    if engine == "tabular" or "neural" not in method.engines:
        raise SettingError("Tables cannot follow a world that changes. Use 'continual'.")
    return "neural"


def most_copies(method: Method, steps: int, parts: int) -> int:
    least = parts * (_LEAST_STEPS if isinstance(method.base, IncrementalMethod) else 1)
    if steps < least:
        raise SettingError(f"`steps` must be at least {least} here, not {steps}.")
    return steps // least
