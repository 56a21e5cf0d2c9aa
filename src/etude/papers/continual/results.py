"""The jobs' results, by what they were about."""

from collections.abc import Mapping

from etude.papers.continual import plan
from etude.papers.continual.jobs import Discover, Use
from etude.papers.continual.plan import Place
from etude.papers.paper import Result


class Results:
    """Each list has an entry for each seed that is done."""

    def __init__(self, results: Mapping[Discover | Use, Result]) -> None:
        self._results = results

    def discovered(self, part: str, label: str) -> list[Result]:
        return [
            result
            for job, result in self._results.items()
            if isinstance(job, Discover) and (job.part.name, job.label) == (part, label)
        ]

    def used(
        self, part: str, label: str, kind: str, place: Place, which: str = "kept"
    ) -> list[Result]:
        return [
            result
            for job, result in self._results.items()
            if isinstance(job, Use)
            and (job.discovered.part.name, job.discovered.label) == (part, label)
            and (job.kind, job.place, job.which) == (kind, place, which)
        ]

    def compositions(self, part: str, label: str, place: Place) -> list[Result]:
        """`plan.UNTRAINED` stands for our sets with their weights drawn afresh."""
        if label == plan.UNTRAINED:
            return self.used(part, plan.OURS, "compose", place, plan.UNTRAINED)
        return self.used(part, label, "compose", place)

    def solutions(self, label: str, task: Place) -> list[Result]:
        return self.used("maze" if task == plan.MEDIUM else "cheetah", label, "solve", task)
