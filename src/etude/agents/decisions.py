"""One round on a task, with each finished pick folded into a single transition."""

from typing import NamedTuple

import numpy as np

from etude.agents.options import Choose, Options, Running
from etude.core.arrays import Array
from etude.core.trainer import Row
from etude.worlds.rounds import Moves, Round


class Decisions(NamedTuple):
    """The picks that a step has finished. Each field has a leading axis of their number."""

    copies: Array
    before: Array  # the row in which the pick was made
    picks: Array
    rewards: Array  # Σ γᵗ rₜ
    durations: Array
    after: Array
    terminated: Array
    ended: Array


class Player:
    def __init__(self, options: Options, episodes: Round, discount: float) -> None:
        self._episodes, self._discount = episodes, discount
        count = len(episodes.rows)
        self._running = Running(options, count)
        self._before = episodes.rows.copy()
        self._rewards = np.zeros(count)
        self._totals = np.zeros((count, 2))  # each episode's return and length so far
        self._whole: list[Array] = []

    @property
    def picks(self) -> Array:
        """Those under which the last step was taken."""
        return self._running.picks

    def step(self, choose: Choose) -> tuple[Array, Moves, Decisions]:
        """One primitive step in every copy: its commands, its moves, and what it finished."""
        running, rows = self._running, self._episodes.rows
        self._before[running.is_over], self._rewards[running.is_over] = rows[running.is_over], 0
        commands = running.commands(rows, choose)
        moves = self._episodes.step(commands)
        self._rewards += self._discount**running.ages * moves.rewards
        running.advance(moves.after)
        self._totals[:, 0] += moves.rewards
        self._totals[:, 1] += 1
        if moves.ended.any():
            running.is_over |= moves.ended
            self._whole.append(self._totals[moves.is_whole])
            self._totals[moves.ended] = 0
        over = np.flatnonzero(running.is_over)
        folded = (self._before, running.picks, self._rewards, running.ages)
        last = (moves.after, moves.terminated, moves.ended)
        return commands, moves, Decisions(over, *(field[over] for field in (*folded, *last)))

    def summary(self) -> Row:
        """Of the episodes that the round's end did not cut short."""
        whole = np.concatenate(self._whole)
        if not len(whole):
            return {"episodes": 0}
        mean_return, length = whole.mean(axis=0).tolist()
        return {"episodes": len(whole), "return": mean_return, "length": length}
