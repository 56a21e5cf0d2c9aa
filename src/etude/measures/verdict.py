"""Did it work? Measures turned into a pass or a failure, with what to try."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from etude.core.arrays import Array
from etude.measures.episodes import Episodes, Scores
from etude.skills.base import Header

_BETTER = 1.25  # times the best of the untrained sets
_QUICKER = 1.5
_SMALL = 0.05  # of the set's own scale: below it a skill is idle, or two skills are one
_OFTEN = 0.1  # of episodes
_MOST_NAMED = 12


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str
    remedy: str = ""  # a failure has one; any other finding is only a note


@dataclass(frozen=True)
class Verdict:
    passed: bool
    findings: list[Finding]


def judge(trained: Episodes, untrained: Sequence[Episodes], uncontrolled: Sequence[str]) -> Verdict:
    """`uncontrolled` names variables, or single numbers of them."""
    findings = [*_failures(trained, untrained, uncontrolled), *_notes(trained, uncontrolled)]
    return Verdict(not any(finding.remedy for finding in findings), findings)


def _failures(
    trained: Episodes, untrained: Sequence[Episodes], uncontrolled: Sequence[str]
) -> Iterator[Finding]:
    header, ours = trained.header, trained.scores
    features = header.roles.features
    if all(v.name in uncontrolled or set(v.labels) <= set(uncontrolled) for v in features):
        yield Finding(
            "no control",
            "Actions did not affect the features, so the skills are no better than untrained ones.",
            "See what they do affect with `etude check`, and name that in `features`.",
        )
    elif not _is_better(trained, untrained):
        yield Finding("not better", *_not_better(header, ours))


def _is_better(trained: Episodes, untrained: Sequence[Episodes]) -> bool:
    header, ours, theirs = trained.header, trained.scores, [each.scores for each in untrained]

    def beats(name: str, factor: float = _BETTER) -> bool:
        return getattr(ours, name) > factor * max(getattr(scores, name) for scores in theirs)

    if header.engine == "tabular":  # focused skills often end where they began
        return beats("outcomes", 1) or beats("spread")
    # Skills that were added one by one are for chaining, and may well all go one way. Where
    # walls stop every skill alike, what a chain needs of them is that they get going soon.
    if beats("separation"):
        return True
    return bool(header.attempts) and (
        beats("reach") or trained.pace() > _QUICKER * max(each.pace() for each in untrained)
    )


def _not_better(header: Header, ours: Scores) -> tuple[str, str]:
    if header.attempts:
        return (
            "In this phase the skills are no better than untrained ones: no farther, nor quicker.",
            "Give more steps, or name in `coverage` only what you want them to change.",
        )
    if ours.spread == ours.separation == 0:
        return (
            "All the skills do the same, so they are no better than untrained ones.",
            "Give more steps, and check that `coverage` is among what they are told apart by.",
        )
    return (
        "The skills are no better than untrained ones: they are no farther apart.",
        "Give more steps, or name in `features` only what you want them to change.",
    )


def _notes(trained: Episodes, uncontrolled: Sequence[str]) -> Iterator[Finding]:
    header = trained.header
    if header.prior.kind == "discrete":
        travels, gaps = trained.travels(), trained.gaps()
        idle = travels <= _SMALL * travels.max()
        if idle.any():
            yield Finding(
                "idle", f"Idle skills, which hardly move: {_listed(np.flatnonzero(idle))}."
            )
        later, earlier = np.tril_indices(header.prior.size, -1)
        are_twins = (gaps[: len(later)] <= _SMALL * gaps.mean()) & ~idle[later] & ~idle[earlier]
        if are_twins.any():
            twins = [
                f"{a} and {b}" for a, b in zip(earlier[are_twins], later[are_twins], strict=True)
            ]
            yield Finding("duplicate", f"Skills that end in the same place: {_listed(twins)}.")
    if (falls := trained.scores.fall_rate) >= _OFTEN:
        yield Finding("falls", f"The environment terminated {falls:.0%} of the episodes.")
    rates = {name: rate for name, rate in trained.side_effect_rates().items() if rate >= _OFTEN}
    if rates:
        listed = _listed([f"{name} {rate:.0%}" for name, rate in rates.items()])
        yield Finding("side effects", f"Side effects, as shares of the episodes: {listed}.")
    if uncontrolled:
        text = f"Not controlled (actions had no effect): {_listed(uncontrolled)}."
        yield Finding("uncontrolled", text)


def _listed(names: Sequence[object] | Array) -> str:
    return ", ".join(map(str, names[:_MOST_NAMED])) + ", ..." * (len(names) > _MOST_NAMED)
