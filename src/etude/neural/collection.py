"""One round's stepping for the joint schedule: draw skills, act, and remember."""

from collections.abc import Callable

import numpy as np

from etude.core.arrays import Array
from etude.core.trainer import Row
from etude.neural.moments import Moments
from etude.neural.replay import Replay
from etude.worlds.rounds import Round

type Act = Callable[[Array, Array, Array], Array]  # (rows, codes, starts) -> commands


class Collector:
    """A copy gets a new skill, from `draw(count)`, with each episode and after `hold` steps."""

    def __init__(
        self,
        episodes: Round,
        draw: Callable[[int], Array],
        hold: int | None,
        replay: Replay,
        moments: Moments,
    ) -> None:
        self._episodes, self._draw, self._hold = episodes, draw, hold
        self._replay, self._moments = replay, moments
        self._starts = episodes.rows.copy()  # of the episodes
        self._skill_starts = episodes.rows.copy()
        self._codes, self._held = draw(len(self._starts)), np.zeros(len(self._starts), int)
        self._moves: list[Array] = []
        self._falls: list[Array] = []

    def step(self, act: Act) -> None:
        commands = act(self._episodes.rows, self._codes, self._skill_starts)
        before, after, fell, ended, *_ = self._episodes.step(commands)
        self._held += 1
        is_over = ended | (self._held == self._hold)
        self._moments.add(before, after)
        self._replay.add(
            np.arange(len(before)),
            before=self._moments.centred(before),
            after=self._moments.centred(after),
            command=commands,
            code=self._codes,
            terminated=fell,
            ended=is_over,
        )
        if is_over.any():
            self._codes[is_over], self._held[is_over] = self._draw(is_over.sum()), 0
            self._moves.append((after - self._starts)[ended])
            self._falls.append(fell[ended])
            self._skill_starts[is_over] = self._episodes.rows[is_over]
            self._starts[ended] = self._episodes.rows[ended]

    def summary(self, coverage: Array) -> Row:
        """Of the round's episodes. `coverage` holds columns."""
        reach = np.linalg.norm(np.concatenate(self._moves)[:, coverage], axis=1).mean()
        return {"reach": float(reach), "falls": float(np.concatenate(self._falls).mean())}
