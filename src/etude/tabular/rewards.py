"""A group's whole reward, as both tabular learners see it."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from etude.core.arrays import Array
from etude.core.targeted import Targeted
from etude.tabular.factors import Factors
from etude.tabular.groups import Group
from etude.tabular.objective import TabularObjective
from etude.tabular.outcomes import Outcomes, Payoff


class Tally(NamedTuple):
    """Counts of executions, by the value that they end with; the last column is for falls."""

    told: sparse.csr_array  # (U × K, U + 1)
    others: sparse.csr_array  # (K, values of the guarded variables + 1)


class Term(NamedTuple):
    payoff: Payoff
    label: Array  # (S,): each state's column


class GroupReward:
    def __init__(
        self,
        objective: TabularObjective,
        wrapper: Targeted | None,
        factors: Factors,
        group: Group,
        all_skills: int,
    ) -> None:
        self.objective, self.factors, self.group = objective, factors, group
        self.label, self.others = factors.label(group.told_by), factors.label(group.guarded)
        self._wrapper, self._all_skills = wrapper, all_skills
        self._points = factors.points(group.told_by), factors.points(group.guarded)

    def cost(self, distances: Array) -> Array:
        """Of side effects; see `Targeted.side_effect_cost`."""
        if self._wrapper is None:
            return np.zeros(distances.shape[1:], np.float32)
        return self._wrapper.side_effect_cost(distances)

    def tally(self, skills: Array, starts: Array, finals: Array) -> Tally:
        """From (executions,) each. A fall's final state is S."""

        def counts(rows: Array, height: int, label: Array) -> sparse.csr_array:
            values = label.max() + 1
            places = (rows, np.append(label, values)[finals])
            return sparse.csr_array((np.ones(len(rows), np.float32), places), (height, values + 1))

        count = self.group.skills
        told = counts(
            self.label[starts] * count + skills, (self.label.max() + 1) * count, self.label
        )
        return Tally(told, counts(skills, count, self.others))

    def outcomes(self, tally: Tally) -> tuple[Outcomes, Outcomes]:
        told, others = (
            Outcomes(_shares(counts), points, self.group.skills, self._all_skills)
            for counts, points in zip(tally, self._points, strict=True)
        )
        return told, others

    def terms(self, told: Outcomes, others: Outcomes) -> list[Term]:
        """The payoffs to add up."""
        terms = [Term(self.objective.payoff(told), self.label)]
        if self._wrapper and (payoff := self._wrapper.others_payoff(others)):
            terms.append(Term(payoff, self.others))
        return terms


def _shares(counts: sparse.csr_array) -> sparse.csr_array:
    shares = counts.astype(float)
    shares.data /= counts.sum(axis=1).repeat(np.diff(counts.indptr))
    return shares[:, :-1]
