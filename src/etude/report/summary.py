"""A run's plan and results in words. Users' names are always `Text`, never markup."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from etude.core.config import Config, TaskConfig
from etude.core.timesheet import Work
from etude.core.trainer import Row
from etude.core.variables import Variable, names
from etude.measures.evaluation import Evaluation
from etude.measures.redundancy import Removal
from etude.measures.returns import Returns
from etude.measures.verdict import Verdict
from etude.report import tables
from etude.runs.folder import RunFolder
from etude.skills.base import Attempt, Header

_SCORES = {
    "cells": ("cells covered", ","),
    "reach": ("distance from the start", ".3g"),
    "spread": ("distance between skills", ".3g"),
    "closest_pair": ("  between the closest two", ".3g"),
    "separation": ("  between their mean places", ".3g"),
    "accuracy": ("told apart by final state", ".0%"),
    "outcomes": ("clean outcomes of a start", ".1f"),
    "clean_fetch_rate": ("clean fetches", ".0%"),
    "side_effect_rate": ("side effects", ".0%"),
    "fall_rate": ("falls (terminations)", ".0%"),
}
_RETURNS = {
    "return": ("return", ".4g"),
    "length": ("primitive steps", ".1f"),
    "decisions": ("decisions", ".1f"),
    "terminated": ("terminated", ".0%"),
}
_MOST_ROWS = 32


def title(config: Config | TaskConfig) -> str:
    if isinstance(config, Config):
        return f"{config.method} on {config.env}"
    return f"An agent for {config.env}"


def plan(config: Config | TaskConfig, device: str, folder: RunFolder | None) -> Text:
    copies = f"{config.copies} copies" if config.copies > 1 else "one instance"
    lines = {
        "engine": f"{config.engine} ({device})",
        "steps": f"{config.steps:,} in {copies}; horizon {config.horizon} steps",
    }
    if isinstance(config, Config):
        lines |= {role: _listed(variables) for role, variables in config.roles}
        if config.feature_steps:
            lines["features"] = f"the step-to-step change of {lines['features']}"
        lines["phases"] = str(config.phases) * (config.phases > 1)
        lines["targets"] = ", ".join(config.targets or ())
    else:
        skills = [f"{config.method} skills"] * bool(config.method)
        lines["chooses"] = " and ".join(skills + ["primitive actions"] * config.primitives)
        lines["observe"] = _listed(config.observe)
    lines["folder"] = str(folder.path) if folder else ""
    shown = [f"  {name:<10}{text}" for name, text in lines.items() if text]
    return Text("\n".join([f"{title(config)}, seed {config.seed}", *shown]))


def _listed(variables: tuple[Variable, ...]) -> str:
    return names(variables[:12]) + (f" and {len(variables) - 12} more" * (len(variables) > 12))


def time_split(shares: Mapping[Work, float]) -> str:
    return f"Time: {', '.join(f'{share:.0%} {work}' for work, share in shares.items())}."


def decision(row: Row) -> str:
    """For the log's row that ends an attempt at a skill."""
    outcome = f"kept as skill {row['skills'] - 1}" if row["kept"] else "dropped"
    text = f"Phase {row['phase']}, attempt {row['attempt']}: {outcome}"
    if "similarity" not in row:
        return text
    return text + (
        " (entropy {entropy_without:.2f} without it and {entropy_with:.2f} with it; "
        "similarity {similarity:.2f}; travel {travel:.2f})"
    ).format(**row)


def gate_table(attempts: Sequence[Attempt]) -> tables.Table | None:
    """None if no gate judged any."""
    if all(attempt.similarity is None for attempt in attempts):
        return None
    lines = []
    for attempt in attempts:
        numbers = attempt.entropy_without, attempt.entropy_with, attempt.similarity, attempt.travel
        cells = ("" if number is None else f"{number:.2f}" for number in numbers)
        phase = f"{attempt.phase} {attempt.target or ''}".strip()
        lines.append([phase, "keeps" if attempt.kept else "drops", *cells])
    return tables.Table(
        ["phase", "the gate", "entropy without", "with", "similarity", "travel"], lines
    )


def results(evaluation: Evaluation) -> Group:
    parts: list[RenderableType] = [_printed(score_table(evaluation.to_dict()))]
    if curve := evaluation.chain_coverage:
        area = "" if evaluation.auc is None else f"; AUC {evaluation.auc:.2f}"
        shares = ", ".join(f"{share:.1%}" for share in curve)
        parts += ["", Text(f"States reached by chains of 1 to {len(curve)} skills: {shares}{area}")]
    if evaluation.per_skill:
        parts += ["", _per_skill(evaluation)]
    if gate := gate_table(evaluation.header.attempts):
        parts += ["", _printed(gate)]
    return Group(*parts, "", _verdict(evaluation.verdict))


def _verdict(verdict: Verdict) -> Text:
    text = Text("Verdict: ", style="bold")
    if verdict.passed:
        text.append("passed. The skills are better than untrained ones.", style="green")
    else:
        text.append("failed.", style="red")
    lines = (f"\n  {finding.text} {finding.remedy}".rstrip() for finding in verdict.findings)
    return Text.assemble(text, *lines)


def pruning(removed: Sequence[Removal], header: Header) -> Group:
    table = plain_table("removed", "as", "its own cells", "similarity")
    for skill, reason, own_share, similarity in removed:
        table.add_row(str(skill), reason, f"{own_share:.0%}", f"{similarity:z.2f}")
    kept = Text(f"Kept {header.prior}, which were {', '.join(map(str, header.origins))}.")
    return Group(table, "", kept) if removed else Group(kept)


def returns(measured: Returns) -> Table:
    return _printed(return_table(measured.to_dict()))


def return_table(means: Mapping[str, Any]) -> tables.Table:
    lines = [(label, format(means[name], form)) for name, (label, form) in _RETURNS.items()]
    return tables.Table([f"{means['episodes']} fresh episodes", "mean"], lines)


def score_table(figures: Mapping[str, Any]) -> tables.Table:
    """Of `Evaluation.to_dict()`."""
    sets = ["trained", "untrained"]
    lines = [
        (label, *(format(figures[each][name], form) for each in sets))
        for name, (label, form) in _SCORES.items()
        if figures["trained"][name] is not None
    ]
    return tables.Table([f"{figures['episodes']} fresh episodes", *sets], lines)


def _printed(source: tables.Table) -> Table:
    table = plain_table(*source.headings)
    for line in source.lines:
        table.add_row(*map(Text, line))
    return table


def _per_skill(evaluation: Evaluation) -> Table:
    is_focused = bool(evaluation.header.targets)
    middle = ("target", "changes it", "side effects") if is_focused else ("distance",)
    table = plain_table("skill", *middle, "steps", "falls")
    for scores in evaluation.per_skill[:_MOST_ROWS]:
        cells = [f"{scores.reach:.3g}"]
        if scores.target is not None:
            rates = (scores.changed[scores.target], scores.side_effect_rate)
            cells = [scores.target, *(f"{rate:.0%}" for rate in rates)]
        row = (str(scores.skill), *cells, f"{scores.steps:.0f}", f"{scores.fall_rate:.0%}")
        table.add_row(*map(Text, row))
    if len(evaluation.per_skill) > _MOST_ROWS:
        table.add_row("...")
    return table


def plain_table(first: str, *others: str) -> Table:
    table = Table(first, box=None, pad_edge=False)
    for heading in others:
        table.add_column(heading, justify="right")
    return table


def next_steps(folder: RunFolder, config: Config | TaskConfig) -> Text:
    env = "" if config.reference else " file.py:Name"
    return Text(
        f"{'Skills:' if isinstance(config, Config) else 'Agent:':<9}{folder.result_of(config)}\n"
        f"Picture: {folder.picture_of(config)}\n"
        f"Report:  etude report {shlex.quote(str(folder.path))}\n"
        f"Next:    etude evaluate {shlex.quote(str(folder.path))}{env} --episodes 200 --seed 1"
    )
