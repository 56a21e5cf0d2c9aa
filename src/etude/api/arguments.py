"""Check a user's arguments, and turn them into a run's config."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Literal

from etude.core.checks import whole
from etude.core.errors import LimitError, SettingError
from etude.core.priors import MAX_SKILLS
from etude.core.settings import Engine, IncrementalMethod, Method, NeuralMethod, TabularMethod
from etude.core.targeted import Targeted
from etude.core.variables import Roles, Variable, names
from etude.methods import table
from etude.worlds.naming import Catalogue
from etude.worlds.rounds import DEFAULT_HORIZON

type Targets = str | Sequence[str] | Mapping[str, int]
type Preset = Literal["default", "paper"]

MAX_DECLARED_STATES = 50_000_000  # far fewer may really occur, but that shows only in training
_LIKELY_TO_FIT = 100_000  # declared states
_LONGEST_DEFAULT_TABULAR_HORIZON = 1000
_LONGEST_DEFAULT_CHAIN = 300  # steps of an episode in which skills take turns


def resolve_method(
    method: str | Method, engine: Engine | None, preset: Preset = "default"
) -> Method:
    if isinstance(method, str):
        method = table.build(method)
    if not isinstance(method, Method):
        raise SettingError(
            f"`method` must be a name such as 'metra' or an object such as etude.METRA(), "
            f"not {method!r}."
        )
    if preset not in ("default", "paper"):
        raise SettingError(f"`preset` must be 'default' or 'paper', not {preset!r}.")
    if preset == "paper":
        method = method.paper()
    if checked_engine(engine) not in (None, *method.engines):
        raise SettingError(
            f"{method.name!r} runs on the {method.engines[0]} engine, not on {engine!r}. "
            "`etude list` shows each method's engines."
        )
    return method


def checked_engine(engine: Engine | None) -> Engine | None:
    if engine not in (None, "tabular", "neural"):
        raise SettingError(f"`engine` must be 'tabular' or 'neural', not {engine!r}.")
    return engine


def wanted_targets(method: Method, targets: Targets | None) -> dict[str, int | None]:
    if targets is None:
        return {}
    if not isinstance(method, Targeted):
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


def choose_engine(
    who: str,
    engines: Sequence[Engine],
    state: Sequence[Variable],
    catalogue: Catalogue,
    continuous_actions: int,
    remedy: str,
    prefers_tables: bool = False,
) -> Engine:
    """Tables where they can be used and are likely to fit, otherwise networks, of `engines`."""
    if "tabular" not in engines:
        return "neural"
    continuous = [v for v in state if v.kind == "real"]
    is_discrete = not (continuous or continuous_actions)
    states = catalogue.combinations(state) if is_discrete else 0
    most = MAX_DECLARED_STATES if prefers_tables else _LIKELY_TO_FIT
    if "neural" in engines and not (is_discrete and states <= most):
        return "neural"
    if not is_discrete:
        cause = "the actions are" if continuous_actions else f"{names(continuous[:5])} is"
        raise SettingError(
            f"{who} needs discrete observations and actions, but {cause} continuous. {remedy}"
            + ("." if continuous_actions else ", or name only discrete variables.")
        )
    if states > MAX_DECLARED_STATES:
        raise LimitError(
            f"The variables' spaces allow {Decimal(states):.3g} states; the tabular engine's limit "
            f"is {MAX_DECLARED_STATES:,}. {remedy}, or name fewer variables."
        )
    return "tabular"


def default_steps(method: Method, engine: Engine, pairs: Callable[[], int]) -> int:
    """`pairs` counts the states and actions that discrete spaces allow."""
    if engine == "tabular" and isinstance(method.base, TabularMethod):
        return method.base.tabular_steps(pairs())
    assert isinstance(method.base, NeuralMethod)
    return method.base.default_steps


def default_horizon(method: Method, engine: Engine, time_limit: int | None) -> int:
    """Neural skills learn sooner from short episodes; tables need every state within reach."""
    longest = _LONGEST_DEFAULT_TABULAR_HORIZON if engine == "tabular" else DEFAULT_HORIZON
    if isinstance(method.base, IncrementalMethod):
        longest = _LONGEST_DEFAULT_CHAIN
    return min(time_limit or DEFAULT_HORIZON, longest)
