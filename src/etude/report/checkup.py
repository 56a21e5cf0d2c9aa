"""What `check` found, in words. Users' names are always `Text`, never markup."""

from collections.abc import Sequence

from rich.console import Group
from rich.text import Text

from etude.measures.checkup import Checkup, Number
from etude.report.display import duration
from etude.report.summary import plain_table

_MOST_ROWS = 60


def findings(env: str, seen: Checkup, time_limit: int | None, unusable: Sequence[str]) -> Group:
    table = plain_table("variable", "kind", "from", "to", "actions")
    # Where there are too many to show, those that actions affect say the most.
    shown = set(sorted(seen.numbers, key=lambda number: not number.is_affected)[:_MOST_ROWS])
    for number in filter(shown.__contains__, seen.numbers):
        ends = (f"{end:z.4g}" for end in (number.low, number.high))
        table.add_row(*map(Text, (number.name, number.kind, *ends, _effect(number))))
    if len(shown) < len(seen.numbers):
        table.add_row(f"and {len(seen.numbers) - len(shown)} more")
    lines = {"endings": _endings(seen, time_limit), "seeding": _seeding(seen)}
    lines["speed"] = f"{seen.steps_per_second:,.0f} steps a second in one copy"
    notes = [f"{name:<9}{text}" for name, text in lines.items()]
    warnings = list(unusable)
    if seen.is_seeded and not any(number.is_affected for number in seen.numbers):
        warnings.append("Actions affected nothing, so there may be no skills to find.")
    return Group(
        Text(f"{env}, in {seen.episodes} episodes of random actions\n", style="bold"),
        table,
        Text("\n".join(["", *notes])),
        *(Text(f"\n{warning}", style="bold red") for warning in warnings),
    )


def with_suggestion(shown: Group, command: str, seconds: float) -> Group:
    return Group(shown, Text(f"\nTry this, for about {duration(seconds)} on two cores:\n{command}"))


def _effect(number: Number) -> str:
    if number.is_constant:
        return "constant so far"
    return {True: "affect it", False: "no effect seen", None: "unknown"}[number.is_affected]


def _endings(seen: Checkup, time_limit: int | None) -> str:
    cut = seen.episodes - seen.terminated - seen.truncated
    counts = {"terminated": seen.terminated, "truncated": seen.truncated, "cut short here": cut}
    lengths = " to ".join(map(str, dict.fromkeys((seen.shortest, seen.longest))))
    listed = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
    limit = f"the time limit is {time_limit:,}" if time_limit else "no time limit is declared"
    advice = ". Skills learn to avoid termination, even at a goal" * bool(seen.terminated)
    return f"{listed}, after {lengths} steps; {limit}{advice}"


def _seeding(seen: Checkup) -> str:
    if seen.is_seeded:
        return "the same seed and actions give the same episode"
    return (
        "the same seed and actions give another episode, so runs will not repeat. "
        "Call super().reset(seed=seed), and draw only from self.np_random"
    )
