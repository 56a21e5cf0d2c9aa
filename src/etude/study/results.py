"""What a study found."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from etude.core.arrays import new_file
from etude.measures.statistics import Band, interval
from etude.report import tables
from etude.report.curves import Panel, draw_panels
from etude.report.figures import checked_picture
from etude.study.jobs import Failure, Result

# Each measure's heading, and whether it is a share.
_MEASURES = {
    "cells": ("cells", False),
    "reach": ("reach", False),
    "spread": ("spread", False),
    "accuracy": ("accuracy", True),
    "outcomes": ("outcomes", False),
    "clean_fetch_rate": ("clean fetches", True),
    "side_effect_rate": ("side effects", True),
    "fall_rate": ("falls", True),
    "return": ("task return", False),
    "length": ("task steps", False),
    "terminated": ("task ended", True),
}
_PANELS = {
    "reach": ("Discovery", "distance from the start"),
    "states": ("Exploration", "states met"),
    "return": ("Task", "return, while exploring"),
}
_CURVE_POINTS = 100


class Estimate(NamedTuple):
    """A mean over seeds with its 95% percentile-bootstrap interval, which one seed lacks."""

    mean: float
    low: float | None
    high: float | None
    values: dict[int, float]  # by seed


class Study:
    """`study["metra"]["cells"]` is an `Estimate`. Printing a study shows its table."""

    def __init__(
        self,
        rows: Sequence[str],
        seeds: Sequence[int],
        outcomes: Sequence[tuple[int, Result | Failure]],
    ) -> None:
        self.seeds = list(seeds)
        self.failures = [outcome for _, outcome in outcomes if isinstance(outcome, Failure)]
        self._results = [(seed, each) for seed, each in outcomes if isinstance(each, Result)]
        self.rows = {row: self._estimates(row) for row in rows}

    def __getitem__(self, row: str) -> dict[str, Estimate]:
        return self.rows[row]

    def __repr__(self) -> str:
        return self.to_markdown()

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        return {
            "seeds": self.seeds,
            "rows": {
                row: {name: estimate._asdict() for name, estimate in estimates.items()}
                for row, estimates in self.rows.items()
            },
            "failures": [asdict(failure) for failure in self.failures],
        }

    def table(self) -> tables.Table:
        shown = [name for name in _MEASURES if any(name in row for row in self.rows.values())]
        lines = []
        for row, estimates in self.rows.items():
            counts = [len(estimate.values) for estimate in estimates.values()]
            failed = {failure.seed for failure in self.failures if failure.row == row}
            done = min(*counts, len(self.seeds) - len(failed)) if counts else 0
            cells = [_cell(estimates.get(name), _MEASURES[name][1]) for name in shown]
            lines.append([row, f"{done} of {len(self.seeds)}", *cells])
        notes = [
            f"Failed: {f.row}, seed {f.seed}, {f.stage}: {f.message.splitlines()[-1]}"
            for f in self.failures
        ]
        headings = ["method", "seeds", *(_MEASURES[name][0] for name in shown)]
        return tables.Table(headings, lines, ["Means over seeds, with 95% intervals.", *notes])

    def to_markdown(self) -> str:
        return tables.markdown(self.table())

    def to_latex(self) -> str:
        return tables.latex(self.table())

    def to_csv(self) -> str:
        """A line for each method and measure. A method with no result still has one."""
        lines: list[Sequence[Any]] = []
        for row, estimates in self.rows.items():
            failed = len({failure.seed for failure in self.failures if failure.row == row})
            figures: list[Any] = [(name, *e[:3], len(e.values)) for name, e in estimates.items()]
            lines += [(row, *each, failed) for each in figures or [("", None, None, None, 0)]]
        return tables.csv(["method", "measure", "mean", "low", "high", "seeds", "failed"], lines)

    def draw(self, path: str | os.PathLike[str]) -> None:
        """Write the learning curves, with their intervals, as a PNG, PDF or SVG file."""
        draw_panels(self.panels(), new_file(checked_picture(path)))

    def panels(self) -> list[Panel]:
        panels = []
        for name, (title, label) in _PANELS.items():
            if bands := {row: band for row in self.rows if (band := self._band(row, name))}:
                panels.append(Panel(title, "primitive steps", label, bands))
        return panels

    def _estimates(self, row: str) -> dict[str, Estimate]:
        estimates = {}
        for name in _MEASURES:
            values = {
                seed: result.measures[row][name]
                for seed, result in self._results
                if name in result.measures.get(row, ())
            }
            if values:
                mean, low, high = map(float, interval(np.array(list(values.values()))))
                estimates[name] = Estimate(mean, low, high, values)
                if len(values) == 1:
                    estimates[name] = Estimate(mean, None, None, values)
        return estimates

    def _band(self, row: str, name: str) -> Band | None:
        curves = [
            np.array(result.curves[row][name]).T
            for _, result in self._results
            if name in result.curves.get(row, ())
        ]
        if not curves:
            return None
        steps = np.unique(np.concatenate([x for x, _ in curves]))
        steps = np.linspace(steps[0], steps[-1], min(len(steps), _CURVE_POINTS))
        return Band(steps, *interval(np.array([np.interp(steps, x, y) for x, y in curves])))


def _cell(estimate: Estimate | None, is_share: bool) -> str:
    if estimate is None:
        return ""
    return tables.estimate(estimate.mean, estimate.low, estimate.high, ".0%" * is_share)
