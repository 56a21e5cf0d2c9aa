"""What a controller chooses from, and the running of its choices.

A *pick* is a controller's command: D numbers in [−1, 1] and one choice among C. The numbers are a
continuous skill, then a primitive action. The choices are the skills (one for all continuous
ones, or for each of their targets), then the primitive choices.
"""

from collections.abc import Callable, Sequence

import numpy as np

from etude.core.actions import Actions
from etude.core.arrays import Array
from etude.core.variables import Layout, Variable
from etude.skills.base import Skills

# Rows (n, layout.width) and the copies that they are from (n,) -> picks (n, D + 1).
type Choose = Callable[[Array, Array], Array]


class Options:
    def __init__(
        self,
        observe: Sequence[Variable],
        actions: Actions,
        skills: Skills | None,
        hold: int,
        primitives: bool,
    ) -> None:
        self.actions, self.skills, self.hold = actions, skills, hold
        self.primitives = primitives or skills is None
        self.observe = Layout(observe)  # the first columns of a row
        self.layout = Layout([*observe, *(skills.inputs.variables if skills else ())])
        self.skill_columns = self.layout.columns(skills.inputs.variables if skills else ())
        self.skill_dimensions = self.skill_choices = 0
        if skills:
            prior = skills.header.prior
            self.skill_dimensions, self.skill_choices = (
                prior.width - prior.choices,
                prior.choices or 1,
            )
        self.has_mask = skills is not None and skills.can_refuse
        # Where no skill would move, an agent must still act.
        can_be_primitive = self.primitives or self.has_mask
        self.dimensions = self.skill_dimensions + actions.dimensions * can_be_primitive
        self.choices = self.skill_choices + actions.choices * can_be_primitive

    def allowed(self, rows: Array) -> Array:
        """(n, C). Skills that would stop at once are not."""
        allowed = np.ones((len(rows), self.choices), bool)
        if self.skills and self.has_mask:
            moves = self.skills.would_move(rows[:, self.skill_columns])
            allowed[:, : self.skill_choices] = moves
            allowed[:, self.skill_choices :] = self.primitives | ~moves.any(axis=1, keepdims=True)
        return allowed


class Running:
    """One pick in each of `count` episodes. Call `commands`, step, then `advance`."""

    def __init__(self, options: Options, count: int) -> None:
        self._options = options
        self.picks = np.zeros((count, options.dimensions + 1))
        self.ages = np.zeros(count, int)  # steps taken under the pick
        self.is_over = np.ones(count, bool)  # also set by the caller, when an episode ends
        self._commands = np.zeros((count, options.actions.dimensions + 1))
        self._memory: Array | None = None

    def commands(self, rows: Array, choose: Choose) -> Array:
        """(count, d + 1), after a new pick wherever the last is over."""
        options = self._options
        if options.skills is None:
            self.picks = choose(rows, np.arange(len(rows)))
            self.ages[:] = 0
            return self.picks
        if len(which := np.flatnonzero(self.is_over)):
            self.picks[which], self.ages[which] = choose(rows[which], which), 0
            is_skill = self.picks[which, -1] < options.skill_choices
            if len(primitive := which[~is_skill]):
                self._commands[primitive] = self.picks[primitive, options.skill_dimensions :]
                self._commands[primitive, -1] -= options.skill_choices
            if is_skill.any():
                self._begin(options.skills, which[is_skill], rows[which[is_skill]])
        return self._commands.copy()

    def advance(self, rows: Array) -> None:
        """Take note of the rows that the commands led to."""
        options, skills = self._options, self._options.skills
        self.ages += 1
        self.is_over[:] = True
        if skills is None or self._memory is None:
            return
        goes_on = self.picks[:, -1] < options.skill_choices
        if not skills.can_stop:
            goes_on &= self.ages < options.hold
        if goes_on.any():
            self._commands[goes_on], self.is_over[goes_on] = skills.behave(
                self._memory[goes_on], self.ages[goes_on], rows[goes_on][:, options.skill_columns]
            )

    def _begin(self, skills: Skills, which: Array, rows: Array) -> None:
        codes = skills.header.prior.codes(self.picks[which, -1], self.picks[which])
        starts = rows[:, self._options.skill_columns]
        memory = skills.begin(codes, starts)
        if self._memory is None:
            self._memory = np.zeros((len(self.picks), memory.shape[1]), memory.dtype)
        self._memory[which] = memory
        self._commands[which], _ = skills.behave(memory, 0, starts)
