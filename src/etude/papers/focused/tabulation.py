"""Our figures beside the published ones."""

import numpy as np

from etude.core.arrays import Array
from etude.measures.statistics import interval
from etude.papers.focused import plan
from etude.papers.focused.jobs import BIN, Results, curves, each, truth_of
from etude.papers.paper import Result
from etude.report import tables
from etude.report.tables import Table

_SOLVED = 0.9  # the share of episodes that must succeed
_MEANS = "Means over discovery seeds, with 95% intervals."


def tabulate(results: Results) -> dict[str, Table]:
    return {
        "Methods": _methods(results),
        "Clean skills": _cleanliness(results),
        "Skills cut short in FourRooms": _limits(results),
        "Agents": _agents(results),
    }


def _methods(results: Results) -> Table:
    lines = []
    for method, (auc, *steps) in plan.PUBLISHED.items():
        line = [method, _mean(each(results.of(plan.FOUR_ROOMS, method), "auc"), ".2f"), auc]
        line.insert(1, _mean(each(results.of(plan.FOUR_ROOMS, method), "clean"), ".1%"))
        for world, published in zip(plan.WORLDS, steps, strict=True):
            line += [_steps([result["agent"] for result in results.of(world, method)]), published]
        lines.append(line)
    columns = [name for own in ("AUC", *plan.WORLDS) for name in (own, f"published {own}")]
    note = (
        "Default skills; means over discovery seeds. Clean fetches and AUC are in FourRooms. Under "
        "each world are its task's steps without primitives, or its success rate if under 90%. "
        "In MudWorld the unfocused methods have one seed."
    )
    return Table(["method", "clean fetches", *columns], lines, [note])


def _cleanliness(results: Results) -> Table:
    lines = []
    for world in plan.FOUR_ROOMS, plan.FORAGE:
        best = f"{truth_of(world).best_clean_fetches():.1%}"
        for preset in "default", "paper":
            if found := results.of(world, plan.FOCUSED, preset):
                ours = [_estimate(each(found, name), ".1%") for name in ("clean", "side_effects")]
                fewest = _mean(each(found, "fewest"), ".1%")
                lines.append([f"{world}, {preset}", ours[0], best, ours[1], fewest])
    headings = ["focused VIC", "clean fetches", "optimal", "position skills' side effects", "least"]
    return Table(headings, lines, [_MEANS])


def _limits(results: Results) -> Table:
    lines = []
    for label, found in results.coverage_sets().items():
        for limit in plan.LIMITS:
            cut = [result[f"limit {limit}"] for result in found]
            coverage = ", ".join(f"{share:.1%}" for share in each(cut, "coverage").mean(axis=0))
            figures = _estimate(each(cut, "auc"), ".2f"), _estimate(each(cut, "clean"), ".1%")
            lines.append([label, str(limit), coverage, *figures])
    curve = ", ".join(f"{share:.1%}" for share in plan.PUBLISHED_CURVE)
    lines.append(["focused VIC, published", "", curve, plan.PUBLISHED[plan.FOCUSED][0], ""])
    headings = ["skills", "limit", "coverage at lengths 1 to 5", "AUC", "clean fetches"]
    return Table(headings, lines, [_MEANS])


def _agents(results: Results) -> Table:
    lines = []
    for world in plan.WORLDS:
        for label, agents in results.agents(world).items():
            solved = np.flatnonzero(curves(agents, "success").mean(axis=0) >= _SOLVED)
            broken = each(agents, lambda agent: np.mean(agent["curves"]["broken"]))
            lines.append(
                [
                    f"{world}: {label}",
                    _mean(each(agents, "success"), ".1%"),
                    _estimate(each(agents, "steps"), ".1f"),
                    _mean(each(agents, "picks"), ".1f"),
                    f"{(solved[0] + 1) * BIN:,}" if len(solved) else "never",
                    _mean(np.array([a["short"] for a in agents if "short" in a]), ".1%"),
                    *(
                        _mean(values, ".2f") * (world == plan.FORAGE)
                        for values in (each(agents, "broken"), broken)
                    ),
                ]
            )
        if world != plan.MUD:  # there a slip can make the task impossible
            fewest = f"{truth_of(world).fewest_steps():.1f}"
            lines.append([f"{world}: optimal", "", fewest, *[""] * 5])
    headings = ["agent", "success", "steps", "choices", "episodes to 90%", "short run"]
    note = (
        f"Each run learns for {plan.EPISODES:,} episodes, and is then tested on {plan.TESTS}. "
        f"A short run learns for {plan.SHORT_RUN:,}. A failed episode counts with its whole length."
    )
    return Table([*headings, "green broken", "while learning"], lines, [f"{_MEANS} {note}"])


def _steps(agents: list[Result]) -> str:
    success = each(agents, "success")
    if len(success) and success.mean() < _SOLVED:
        return _mean(success, ".0%")
    return _mean(each(agents, "steps"), ".1f")


def _mean(values: Array, form: str) -> str:
    return format(values.mean(), form) if len(values) else ""


def _estimate(values: Array, form: str) -> str:
    mean, low, high = map(float, interval(values))
    return tables.estimate(mean, low, high, form)
