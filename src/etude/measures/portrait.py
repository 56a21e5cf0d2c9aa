"""What a page shows of each skill: a few paths, and its effect on each feature."""

import numpy as np

from etude.core.arrays import Array
from etude.core.priors import Prior
from etude.core.settings import Record
from etude.measures.evaluation import Evaluation
from etude.skills.base import Header

_PATHS, _POINTS = 3, 100  # for each skill; of a path
_PLANES, _FEATURES = 4, 24  # at most
_DIRECTIONS = 8


class Sketch(Record):
    """One discrete skill, or the continuous ones that are nearest to one of the `examples`."""

    number: int
    label: str
    effects: dict[str, float]  # by feature: the mean distance from its start to its end
    paths: list[list[list[float]]]  # (paths, points, 1 + columns): the step, then the columns


class Portrait(Record):
    columns: list[str]
    planes: list[list[int]]  # among `columns`: a pair, or one to show against time
    sketches: list[Sketch]


def examples(prior: Prior) -> Array:
    """Codes that stand for a whole set: each discrete skill, or a few directions per target."""
    if prior.kind == "discrete":
        return np.eye(prior.size, dtype=np.float32)
    count = 2 if prior.size == 1 else _DIRECTIONS // (1 + (prior.targets > 1))
    angles, vectors = 2 * np.pi * np.arange(count) / count, np.zeros((count, prior.size + 1))
    vectors[:, 0], vectors[:, 1] = np.cos(angles), np.sin(angles)
    targets = np.arange(prior.targets or 1)
    return prior.codes(targets.repeat(count), np.tile(vectors, (len(targets), 1)))


def label(header: Header, code: Array) -> str:
    prior = header.prior
    target = header.target_of(code) or ""
    vector = ", ".join(f"{round(x, 1):zg}" for x in code[prior.choices :][:3].tolist())
    return f"{target} {f'z = ({vector})' * bool(vector)}".strip()


def portray(evaluation: Evaluation) -> Portrait:
    header, layout, rollouts = evaluation.header, evaluation.layout, evaluation.rollouts
    planes, codes = planes_of(evaluation)[:_PLANES], examples(header.prior)
    columns = [column for plane in planes for column in plane]
    # A shared target outweighs any direction.
    weights = np.where(np.arange(header.prior.width) < header.prior.choices, 4, 1)
    nearest = (rollouts.codes * weights @ codes.T).argmax(axis=1)
    sketches = []
    for number in np.unique(nearest).tolist():
        paths, lengths = rollouts.paths[nearest == number], rollouts.lengths[nearest == number]
        effects = {
            v.name: float(v.distance(*paths[:, [0, -1], layout.span(v)].swapaxes(0, 1)).mean())
            for v in header.roles.features[:_FEATURES]
        }
        shown = 1 if header.engine == "tabular" else _PATHS  # a table's starts are far apart
        thinned = [
            _thinned(p[: n + 1, columns]) for p, n in zip(paths[:shown], lengths, strict=False)
        ]
        sketches.append(
            Sketch(
                number=number, label=label(header, codes[number]), effects=effects, paths=thinned
            )
        )
    return Portrait(
        columns=[layout.labels[column] for column in columns],
        planes=[[columns.index(column) for column in plane] for plane in planes],
        sketches=sketches,
    )


def planes_of(evaluation: Evaluation) -> list[list[int]]:
    """The coverage's columns two by two: controlled ones, coordinates, and pairs come first."""
    layout = evaluation.layout
    ranked = sorted(
        (
            bool({variable.name, layout.labels[column]} & set(evaluation.uncontrolled)),
            variable.kind == "category",
            variable.size != 2,
            column,
        )
        for variable in evaluation.header.roles.coverage
        for column in layout.columns([variable]).tolist()
    )
    # Categories make poor planes, and are shown only where there is little else.
    columns = [r[-1] for i, r in enumerate(ranked) if r[0] == ranked[0][0] and (i < 2 or not r[1])]
    return [columns[first : first + 2] for first in range(0, len(columns), 2)]


def _thinned(path: Array) -> list[list[float]]:
    steps = np.unique(np.linspace(0, len(path) - 1, _POINTS).round().astype(int))
    return np.column_stack([steps, path[steps]]).tolist()
