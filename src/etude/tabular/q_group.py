"""One group's Q-tables and moving-average discriminators."""

import math

import numpy as np
from scipy import sparse

from etude.core.arrays import Array, Arrays
from etude.core.errors import LimitError
from etude.tabular import q_kernels
from etude.tabular.factors import first_of_each
from etude.tabular.objective import SkillQLearning
from etude.tabular.plans import Solution, entry_type, require_room
from etude.tabular.q_kernels import Gains, Pay, View
from etude.tabular.rewards import GroupReward, Tally

_MOST_FLAGS = 60
_FIRST_EXECUTIONS = 10_000  # the weight of a skill's made-up first outcome
_FORGOTTEN = 0.02  # executions


class QGroup:
    def __init__(
        self,
        reward: GroupReward,
        settings: SkillQLearning,
        choices: int,
        most_entries: int,
        rng: np.random.Generator,
    ) -> None:
        self.reward, self._settings = reward, settings
        group, states = reward.group, len(reward.label)
        require_room(group, group.skills * states, states, most_entries)
        self.view = _view(reward)
        if (size := math.prod(self.view.shape) * (choices + 1)) > most_entries:
            raise LimitError(
                f"Q-learning needs {size:,} values for {group.target or 'the features'}, where "
                f"there is room for {most_entries:,}. Use the default preset, or fewer variables."
            )
        self.q = np.zeros((math.prod(self.view.shape), choices + 1), np.float32)
        examples = first_of_each(reward.others)
        distances = reward.factors.distances(group.guarded, examples, examples)
        self._costs = reward.cost(distances).astype(np.float32)
        self._tally = _first_tally(reward, rng)

    def pay(self) -> Pay:
        """Under today's discriminators."""
        reward, objective = self.reward, self.reward.objective
        terms = reward.terms(*reward.outcomes(self._tally))
        nothing = sparse.csr_array((reward.group.skills, 1))
        others = terms[1].payoff.gains if len(terms) > 1 else nothing
        base = sum(term.payoff.base for term in terms)
        return Pay(
            _gains(terms[0].payoff.gains, reward.label),
            _gains(others, reward.others),
            base,
            self._costs,
            # A stopped skill stays put. Visits are scaled so that staying for ever pays once.
            stop=float(objective.paid != "change"),
            visit=(1 - self._settings.discount) * (objective.paid == "visit"),
            change=float(objective.paid == "change"),
            # Unless stopping is what pays, a skill would put it off for ever, and the penalty too.
            step_cost=objective.tables.step_cost * (objective.paid != "stop"),
            interest=(1 - self._settings.discount) * (objective.paid != "stop"),
            fall=min(base, 0) - float(self._costs.max()) - objective.tables.fall_penalty,
        )

    def remember(self, ended: Array) -> None:
        """Average in a round's executions, (n, 3) of skill, start and final state."""
        pairs = zip(self._tally, self.reward.tally(*ended.T), strict=True)
        self._tally = Tally(*(np.float32(self._settings.memory) * old + new for old, new in pairs))
        for counts in self._tally:
            counts.data[counts.data < _FORGOTTEN] = 0
            counts.eliminate_zeros()

    def solution(self) -> Solution:
        skills, states = self.reward.group.skills, len(self.reward.label)
        plans = np.empty((skills, states, states), entry_type(self.q.shape[1] - 1))
        q_kernels.fill_plans(self.q, self.view, plans)
        plan_of = np.arange(skills * states, dtype=np.uint32).reshape(skills, states)
        bits = self.reward.outcomes(self._tally)[0].bits()
        return Solution(plans.reshape(-1, states), plan_of, bits)

    def state(self) -> Arrays:
        return {"q": self.q} | {
            f"{name}/{part}": getattr(counts, part)
            for name, counts in self._tally._asdict().items()
            for part in ("data", "indices", "indptr")
        }

    def restore(self, state: Arrays) -> None:
        self.q[:] = state["q"]
        self._tally = Tally(
            *(
                sparse.csr_array(
                    tuple(state[f"{name}/{part}"] for part in ("data", "indices", "indptr")),
                    counts.shape,
                )
                for name, counts in self._tally._asdict().items()
            )
        )


def _first_tally(reward: GroupReward, rng: np.random.Generator) -> Tally:
    """Skills that are not told by their start would stay alike, so each gets a random outcome."""
    nothing, count = reward.tally(*np.zeros((3, 0), int)), reward.group.skills
    if reward.objective.paid == "stop":
        return nothing
    examples = first_of_each(reward.label)
    skills, starts = np.indices((count, len(examples))).reshape(2, -1)
    finals = np.resize(rng.permutation(examples), count)[skills]
    told = reward.tally(skills, examples[starts], finals).told
    return nothing._replace(told=told * np.float32(_FIRST_EXECUTIONS / len(examples)))


def _view(reward: GroupReward) -> View:
    """A table for every start and state would have too many entries to visit."""
    group, factors = reward.group, reward.factors
    told, guarded = (
        [v for v in part if factors.value_count(v) == 2][: _MOST_FLAGS // 2]
        for part in (group.told_by, group.guarded)
    )
    flags = np.zeros(len(reward.label), np.int64)
    for bit, variable in enumerate(told + guarded):
        flags |= factors.label([variable]) << bit
    rest = [v for v in factors.variables if v not in told + guarded]
    place, start = factors.label(rest), factors.label(rest + told * bool(group.target))
    changes = 1 << (len(told) + bool(guarded))
    shape = (group.skills, int(start.max()) + 1, int(place.max()) + 1, changes)
    return View(start, place, flags, len(told), shape)


def _gains(matrix: sparse.csr_array, label: Array) -> Gains:
    matrix.sort_indices()
    ends, columns = matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32)
    return Gains(ends, columns, matrix.data.astype(np.float32), label)
