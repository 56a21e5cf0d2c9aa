"""Episodes in which skills take turns."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from etude.agents.decisions import Decisions, Player
from etude.agents.options import Options
from etude.core.arrays import Array
from etude.worlds.rounds import Moves, Round, rounds
from etude.worlds.world import World

COMPOSED = -1  # an episode that no one skill has to itself

type Pick = Callable[[Array], Array]  # rows (n, width) -> skills (n,)


class Stepped(NamedTuple):
    """One step of every copy."""

    skills: Array  # (copies,)
    is_alone: Array  # (copies,): the skill has the episode to itself
    commands: Array
    moves: Moves
    starts: Array  # (copies, width): of the episodes
    finished: Decisions


class Composition:
    """One round. Each episode takes the next of `turns`: a skill's number, or COMPOSED."""

    def __init__(self, options: Options, episodes: Round, turns: Iterator[int]) -> None:
        self._episodes, self._turns = episodes, turns
        self._player = Player(options, episodes, discount=1.0)
        self._starts = episodes.rows
        self._owners = np.fromiter(turns, int, len(episodes.rows))

    def step(self, pick: Pick | None = None) -> Stepped:
        def choose(rows: Array, copies: Array) -> Array:
            skills = self._owners[copies]
            if pick and (is_free := skills == COMPOSED).any():
                skills[is_free] = pick(rows[is_free])
            return skills[:, None]

        commands, moves, finished = self._player.step(choose)
        skills = self._player.picks[:, -1].astype(int)
        stepped = Stepped(skills, self._owners != COMPOSED, commands, moves, self._starts, finished)
        if moves.ended.any():
            self._owners[moves.ended] = np.fromiter(self._turns, int, moves.ended.sum())
            self._starts = np.where(moves.ended[:, None], self._episodes.rows, self._starts)
        return stepped


def play(
    options: Options,
    world: World,
    horizon: int,
    steps: int,
    rng: np.random.Generator,
    turns: Iterator[int],
    pick: Pick | None = None,
) -> Iterator[Stepped]:
    """`steps` more steps, over as many rounds as it takes."""
    for episodes in rounds(world, horizon, world.steps + steps, rng):
        composition = Composition(options, episodes, turns)
        while episodes.left:
            with world.timesheet.on("overhead"):
                stepped = composition.step(pick)
            yield stepped


def endings_of(steps: Sequence[Stepped]) -> tuple[Array, Array, Array]:
    """Of each episode that ended: its last skill, its first row and its last row."""
    ended = np.concatenate([step.moves.ended for step in steps])
    parts = zip(*((step.skills, step.starts, step.moves.after) for step in steps), strict=True)
    skills, starts, ends = (np.concatenate(part)[ended] for part in parts)
    return skills, starts, ends
