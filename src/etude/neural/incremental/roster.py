"""The skills that have been tried, and what the gate said of each."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from etude.core.arrays import Arrays, prefixed, section
from etude.neural.incremental.gate import Verdict
from etude.skills.base import Attempt, Header, targets_of
from etude.skills.separate import SeparateSkills, stacked, unstacked

UNJUDGED = Verdict(True, np.nan, np.nan, np.nan, np.nan)


class Roster:
    def __init__(self, header: Header, extended: SeparateSkills | None) -> None:
        self.header = header
        self.kept = [*extended.members] if extended else []
        self.dropped = [*extended.dropped] if extended else []
        self.verdicts: list[Verdict] = []  # of this run
        self._inherited = extended.header.attempts if extended else ()

    def add(self, member: Arrays, verdict: Verdict) -> None:
        (self.kept if verdict.kept else self.dropped).append(member)
        self.verdicts.append(verdict)

    def including(self, *members: Arrays) -> SeparateSkills:
        """The kept skills, and then these."""
        return SeparateSkills.of(self.header, [*self.kept, *members])

    def finished(
        self, per_phase: int, targets: Sequence[str] = (), **described: Any
    ) -> SeparateSkills:
        """`targets` are those of each phase's attempts."""
        first = self._inherited[-1].phase + 1 if self._inherited else 0
        attempts = [
            Attempt(
                phase=first + number // per_phase,
                target=targets[number % per_phase] if targets else None,
                **known(verdict),
            )
            for number, verdict in enumerate(self.verdicts)
        ]
        tried = *self._inherited, *attempts
        described |= {"attempts": tried, "targets": targets_of(a for a in tried if a.kept)}
        header = self.header.model_copy(update=described)
        return SeparateSkills.of(header, self.kept, self.dropped)

    def state(self) -> Arrays:
        members = prefixed("kept", stacked(self.kept)) | prefixed("dropped", stacked(self.dropped))
        return members | {"verdicts": np.array(self.verdicts, float)}

    def restore(self, state: Arrays) -> None:
        self.kept, self.dropped = (unstacked(section(name, state)) for name in ("kept", "dropped"))
        self.verdicts = [Verdict(bool(kept), *rest) for kept, *rest in state["verdicts"].tolist()]


def known(verdict: Verdict) -> dict[str, Any]:
    return {name: value for name, value in verdict._asdict().items() if not np.isnan(value)}
