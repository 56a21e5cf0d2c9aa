"""Check a user's arguments, and turn them into a run's config."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TypeAlias

from etude.core.checks import whole
from etude.core.errors import LimitError, SettingError
from etude.core.priors import MAX_SKILLS
from etude.core.settings import Engine, Method
from etude.core.variables import Roles, names
from etude.methods import table
from etude.methods.focus import Focus
from etude.worlds.naming import Catalogue
from etude.worlds.rounds import DEFAULT_HORIZON

Targets: TypeAlias = str | Sequence[str] | Mapping[str, int]

MAX_DECLARED_STATES = 50_000_000  # far fewer may really occur, but that shows only in training
_LONGEST_DEFAULT_TABULAR_HORIZON = 1000


def resolve_method(method: str | Method, engine: Engine | None) -> Method:
    if isinstance(method, str):
        method = table.build(method)
    if not isinstance(method, Method):
        raise SettingError(
            f"`method` must be a name such as 'metra' or an object such as etude.METRA(), "
            f"not {method!r}."
        )
    if isinstance(method, Focus) and method.base.engine != "tabular":
        raise SettingError(
            f"Focus works on the tabular engine only. Use 'focused-vic', or {method.base.name!r}."
        )
    if engine not in (None, method.base.engine):
        raise SettingError(
            f"{method.name!r} runs on the {method.base.engine} engine, not on {engine!r}. "
            "`etude list` shows each method's engine."
        )
    return method


def wanted_targets(method: Method, targets: Targets | None) -> dict[str, int | None]:
    if targets is None:
        return {}
    if not isinstance(method, Focus):
        raise SettingError(
            f"`targets` needs a focused method such as 'focused-vic', not {method.name!r}. "
            "To choose what plain skills are told apart by, use `features`."
        )
    if not targets:
        raise SettingError("`targets` is empty. Name a feature, or leave the argument out.")
    if isinstance(targets, Mapping):
        return {name: whole(f"targets[{name!r}]", n, 2, MAX_SKILLS) for name, n in targets.items()}
    return dict.fromkeys([targets] if isinstance(targets, str) else targets)


def resolve_targets(
    wanted: dict[str, int | None], skills: int | None, catalogue: Catalogue, roles: Roles
) -> dict[str, int | None] | None:
    """By the names that they have among the features."""
    targets = {}
    for name, count in wanted.items():
        for variable in catalogue.select(name):
            if variable not in roles.features:
                raise SettingError(
                    f"The target {variable.name!r} is not among the features "
                    f"({names(roles.features)}). Add it to `features`."
                )
            targets[variable.name] = count
    # Which features the agent can change is known only after training, so count on all of them.
    needs = targets or dict.fromkeys(variable.name for variable in roles.features)
    total = sum(count or 2 for count in needs.values())
    if total > MAX_SKILLS:
        raise LimitError(
            f"{len(needs)} targets need {total} skills; the limit is {MAX_SKILLS}. "
            "Name fewer `targets`."
        )
    if skills is not None and (skills != total if all(needs.values()) else skills < total):
        raise SettingError(
            f"`skills` is {skills}, but the targets ({', '.join(needs)}) need {total}. "
            "Leave `skills` out, or name other `targets`."
        )
    return targets or None


def require_tabular(
    method: Method, roles: Roles, catalogue: Catalogue, continuous_actions: int
) -> None:
    continuous = [v for v in roles.state().variables if v.kind == "real"]
    if continuous or continuous_actions:
        cause = "the actions are" if continuous_actions else f"{names(continuous[:5])} is"
        raise SettingError(
            f"{method.name!r} needs discrete observations and actions, but {cause} continuous. "
            "Use 'metra', 'lsd' or 'diayn'"
            + ("." if continuous_actions else ", or name discrete `observe` and `features`.")
        )
    if (states := catalogue.combinations(roles.state().variables)) > MAX_DECLARED_STATES:
        raise LimitError(
            f"The variables' spaces allow {Decimal(states):.3g} states; the tabular engine's limit "
            f"is {MAX_DECLARED_STATES:,}. Name fewer variables in `observe` and `features`, or use "
            "'diayn' or 'metra'."
        )


def default_horizon(engine: Engine, time_limit: int | None) -> int:
    """Neural skills learn sooner from short episodes; tables need every state within reach."""
    longest = _LONGEST_DEFAULT_TABULAR_HORIZON if engine == "tabular" else DEFAULT_HORIZON
    return min(time_limit or DEFAULT_HORIZON, longest)
