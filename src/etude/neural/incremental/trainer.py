"""Each attempt at a skill has an even share of the budget, and three stages.

1. Survey: the kept skills run alone, which shows what they do in this phase.
2. Training: the new skill learns from every step, whoever took it. So does a new master.
3. The gate, if there is one, keeps or drops the skill.
"""

from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

import numpy as np

from etude.agents.options import Options
from etude.core.arrays import Array, Arrays, prefixed, section
from etude.core.config import Config
from etude.core.networks import Layers
from etude.core.priors import MAX_SKILLS, Prior
from etude.core.trainer import Row, Tick
from etude.core.variables import Layout
from etude.neural import sac
from etude.neural.adam import trainable
from etude.neural.blocks import Block, BlockTrainer, checked_inputs
from etude.neural.guard import Guard
from etude.neural.incremental import gate
from etude.neural.incremental.composition import COMPOSED, Composition, Stepped, endings_of, play
from etude.neural.incremental.growing import Growing, biased, frozen, thawed
from etude.neural.incremental.mappings import Learned, Named
from etude.neural.incremental.master import MasterLearner
from etude.neural.incremental.objective import Incremental
from etude.neural.incremental.roster import UNJUDGED, Roster, known
from etude.neural.incremental.settings import Gate
from etude.neural.objective import Metrics
from etude.neural.replay import Sizes
from etude.neural.settings import SAC
from etude.neural.updates import State, update_block
from etude.neural.views import IncrementalView
from etude.skills.base import Header, Skills
from etude.skills.separate import SeparateSkills
from etude.worlds.rounds import Round, round_rng
from etude.worlds.world import COPIES, World

_ONE = Prior(kind="discrete", size=1)
_SAMPLE_SHARE = 8  # a survey, or one of the gate's samples, takes at most 1/8 of an attempt
_STRANGERS = 8
_SURVEYED = 2048  # steps that are kept to compare the new skill with
_CRITIC_HEAD_START = 0.05  # of the training: a new critic would spoil an inherited actor


class IncrementalTrainer(BlockTrainer):
    def __init__(
        self, objective: Incremental, config: Config, world: World, extended: SeparateSkills | None
    ) -> None:
        assert config.skills is not None
        self._objective, self._config, self._per_phase = objective, config, config.skills
        roles, width = config.roles, world.layout.width
        self._observe = Layout(roles.observe)
        self._inputs = checked_inputs("observe", self._observe)
        checked_inputs("features", Layout(roles.features))
        checked_inputs("coverage", Layout(roles.coverage))
        sizes = Sizes(width, config.actions.dimensions + 1, code=1 + width)
        super().__init__(objective.learner, config, world, sizes, usual=SAC().replay)

        self._roster = Roster(Header.of(config, _ONE), extended)
        self._whole = Named.of(self._roster.header)
        if embedding := objective.embedding():
            rng = np.random.default_rng(config.seed).spawn(1)[0]
            self._whole = Learned(self._roster.header, embedding, rng)
        self._room = len(self._kept) + config.phases * config.skills
        self._surveyed = np.zeros((_SURVEYED, 2, width), np.float32)
        self._widest = np.zeros((0, width))  # see `Trial.verdict`
        self._begin_afresh(np.random.default_rng(config.seed))

    def round(self, tick: Tick) -> Row:
        config, world = self._config, self._world
        rng = round_rng(config.seed, world.steps)
        attempt, start, end = config.part_at(world.steps, config.phases * self._per_phase)
        phase, is_later = divmod(attempt, self._per_phase)
        world.enter(phase)
        most = (end - start) // world.copies // _SAMPLE_SHARE
        surveyed = max(COPIES, len(self._kept) + self._strangers)
        survey, sample = (
            min(-(-episodes // world.copies) * config.horizon, most) * world.copies
            for episodes in (surveyed, self._gate.episodes if self._gate else 0)
        )
        self._training = range(start + survey, end - gate.SAMPLES * sample)
        if world.steps == start:
            if not is_later:
                self._forget()
                self._widest = self._widest[:0]
            self._survey(survey, rng, is_later > 0)
        row: Row = {"phase": phase, "attempt": attempt} | self._train(rng, tick)
        if world.steps == self._training.stop:
            row |= self._judge(sample, rng)
        return row | {"skills": len(self._kept)}

    def state(self) -> Arrays:
        master = prefixed("master", self._master.state()) if self._master else {}
        samples: Arrays = {"surveyed": self._surveyed, "widest": self._widest}
        samples |= prefixed("mapping", self._whole.state())
        return super().state() | self._roster.state() | master | samples

    def restore(self, state: Arrays) -> None:
        self._roster.restore(state)
        # Only for the attempt's mapping: the rest is replaced.
        self._begin_afresh(np.random.default_rng(0))
        super().restore(state)
        self._surveyed, self._widest = state["surveyed"], state["widest"]
        self._whole.restore(section("mapping", state))
        if self._master:
            self._master.restore(section("master", state))

    def finish(self) -> tuple[Skills, Row]:
        return self._roster.finished(self._per_phase), {}

    @property
    def _kept(self) -> list[Arrays]:
        return self._roster.kept

    @property
    def _attempt(self) -> int:
        return len(self._roster.verdicts)

    @property
    def _mapping(self) -> Named:
        """This attempt's."""
        return self._whole

    @property
    def _actor(self) -> Layers:
        return self._state.learner.actor.params

    @property
    def _gate(self) -> Gate | None:
        """The first skill is always kept."""
        return self._objective.gate if self._kept else None

    @property
    def _strangers(self) -> int:
        """Untrained skills in the survey. Where the kept ones are stuck, one is a better start."""
        is_wanted = self._objective.warm_start and self._kept
        return min(_STRANGERS, MAX_SKILLS - 1 - len(self._kept)) if is_wanted else 0

    @property
    def _share(self) -> float:
        return (self._world.steps - self._training.start) / len(self._training)

    def _guard(self) -> Guard | None:
        return None

    def _begin_afresh(self, rng: np.random.Generator) -> None:
        objective, world, actions = self._objective, self._world, self._world.actions
        learner = sac.init(
            objective.learner, rng, self._inputs, actions.dimensions, actions.choices
        )
        model = trainable(objective.init(rng, self._inputs, _ONE))
        self._state = State(learner, model, np.zeros(self._square_shape, np.float32))
        self._master = None
        if objective.selector == "master":
            parts = world, self._moments, self._mapping
            self._master = MasterLearner(objective.master, *parts, self._room, rng)

    def _survey(self, steps: int, rng: np.random.Generator, is_later: bool) -> None:
        self._begin_afresh(rng)
        roster, kept, dimensions = self._roster, len(self._kept), self._world.actions.dimensions
        strangers = [
            frozen(biased(self._actor, dimensions, rng), self._moments, self._observe)
            for _ in range(self._strangers)
        ]
        if strangers and is_later and not roster.verdicts[-1].kept:
            strangers[0] = roster.dropped[-1]  # so that gains too small to keep still add up
        members = self._kept + strangers
        growing = Growing(roster.including(*strangers, self._newest()), rng)
        options, horizon = self._options(growing), self._config.horizon
        turns = cycle(range(max(len(members), 1)))
        seen = list(play(options, self._world, horizon, steps, rng, turns))
        for stepped in seen:
            self._remember(stepped, is_own=np.zeros(len(stepped.skills), bool))
        is_earlier = np.concatenate([stepped.skills for stepped in seen]) < max(kept, 1)
        places = self._replay.latest(steps)
        earlier = places[is_earlier[-len(places) :]]
        self._surveyed = self._replay.sample(rng, (_SURVEYED,), 1, earlier).rows
        if self._objective.warm_start and kept:
            skills, starts, ends = endings_of(seen)
            reaches = self._mapping.distances(self._moments, starts, ends)
            farthest = max(np.unique(skills), key=lambda z: reaches[skills == z].mean())
            actor = trainable(thawed(members[farthest], self._moments, self._observe))
            self._state = self._state._replace(learner=self._state.learner._replace(actor=actor))

    def _train(self, rng: np.random.Generator, tick: Tick) -> Row:
        growing, count = Growing(self._roster.including(self._newest()), rng), len(self._kept) + 1
        episodes = Round(self._world, self._config.horizon, self._training.stop, rng)
        composition = Composition(self._options(growing), episodes, self._turns(rng))
        endings: list[Stepped] = []

        def stepper(actors: Any) -> Callable[[], None]:
            growing.revise(actors[0], self._moments)
            pick = self._master.picker(count, rng, actors[1]) if self._master else None

            def step() -> None:
                stepped = composition.step(pick)
                self._remember(stepped, is_own=stepped.skills == count - 1)
                if self._master and self._kept:
                    self._master.remember(stepped.finished)
                if stepped.moves.ended.any():
                    endings.append(stepped)

            return step

        metrics = self._play(episodes, stepper, rng, tick)
        falls = np.concatenate([last.moves.fell[last.moves.ended] for last in endings])
        reaches = self._mapping.distances(self._moments, *endings_of(endings)[1:])
        return {"reach": float(reaches.mean()), "falls": float(falls.mean())} | metrics

    def _judge(self, steps: int, rng: np.random.Generator) -> Row:
        newest, verdict = self._newest(), UNJUDGED
        if self._gate:
            options = self._options(self._roster.including(newest))
            parts = self._world, self._moments, self._mapping
            trial = gate.Trial(self._objective, options, *parts, steps, rng)
            verdict, self._widest = trial.verdict(self._gate, self._master, self._widest)
        self._roster.add(newest, verdict)
        return known(verdict) | {"kept": int(verdict.kept)}

    def _turns(self, rng: np.random.Generator) -> Iterator[int]:
        objective, newest = self._objective, len(self._kept)
        while True:
            if objective.selector == "newest" or not newest or rng.random() < objective.practice:
                yield newest
            else:
                yield COMPOSED if objective.selector == "master" else int(rng.integers(newest + 1))

    def _remember(self, stepped: Stepped, is_own: Array) -> None:
        moments, (before, after, fell, *_) = self._moments, stepped.moves
        moments.add(before, after)
        ended = ~is_own  # a return of several steps must follow the new skill's own actions
        ended[stepped.finished.copies] = True
        who = np.where(is_own, self._attempt, -1)
        self._replay.add(
            np.arange(len(before)),
            before=moments.centred(before),
            after=moments.centred(after),
            command=stepped.commands,
            code=np.column_stack([who, moments.centred(stepped.starts)]),
            terminated=fell,
            ended=ended,
        )

    def _is_learning(self) -> bool:
        return True

    def _actors(self) -> Any:
        return self._actor, self._master and self._master.learner.actor.params

    def _draw(self, rng: np.random.Generator) -> Block:
        settings, updates, replay = self._settings, self._block_updates, self._replay
        own = replay.where(0, self._attempt)
        is_waiting = self._objective.warm_start and self._kept and self._share < _CRITIC_HEAD_START
        return Block.draw(replay, settings, updates, self._share, rng)._replace(
            lessons=replay.sample(rng, (updates, settings.batch), 1, own),
            actor_pace=np.float32(not is_waiting),
        )

    def _begin_updates(self, block: Block, rng: np.random.Generator) -> Metrics:
        objective, replay, moments = self._objective, self._replay, self._moments
        recent = replay.latest(self._world.copies * self._config.horizon)
        own = recent[np.isin(recent, replay.where(0, self._attempt), kind="table")]
        pools = [replay.sample(rng, (objective.pool,), 1, among).rows for among in (recent, own)]
        learned = self._mapping.learn(replay, moments, rng)
        view = IncrementalView(
            observe=moments.encoder(self._observe, centred=True),
            step_size=np.float32(moments.step_size(self._observe)),
            sigma=self._mapping.sigma(moments),
            pools=np.stack([rng.choice(self._surveyed, objective.pool), *pools]),
            has_earlier=np.float32(bool(self._kept)),
            share=np.float32(self._share),
        )
        seed = rng.integers(2**31, dtype=np.int32)
        self._state, metrics = update_block(
            objective, _ONE, self._state, block, view, self._guard(), seed
        )
        if self._master and self._kept:
            steps, count = self._block_length * self._world.copies, len(self._kept) + 1
            both = objective.gate is not None
            metrics |= self._master.begin_updates(steps, count, self._share, rng, both=both)
        return metrics | learned

    def _newest(self) -> Arrays:
        return frozen(self._actor, self._moments, self._observe)

    def _options(self, skills: Skills) -> Options:
        variables, hold = self._world.layout.variables, self._objective.hold
        return Options(variables, self._world.actions, skills, hold, primitives=False)
