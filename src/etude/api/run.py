"""Drive an engine's rounds, with the log, the checkpoints and the display."""

import time
from dataclasses import dataclass

from rich.text import Text
from threadpoolctl import threadpool_limits

from etude.core.config import Config
from etude.core.errors import FileError
from etude.core.settings import Method
from etude.core.trainer import Row, Trainer
from etude.measures.evaluation import episode_count, measure
from etude.methods.focus import Focus
from etude.report import summary
from etude.report.display import Display, duration
from etude.runs.folder import Checkpoint, RunFolder
from etude.skills.base import Skills
from etude.skills.file import load
from etude.worlds.world import World

CHECKPOINT_SECONDS = 2.0  # the least time between checkpoints
_CHECKPOINT_SHARE = 0.015  # of a run's time: the longer one takes, the rarer they are


@dataclass
class Run:
    method: Method
    config: Config
    world: World
    display: Display
    folder: RunFolder | None

    def __post_init__(self) -> None:
        # Built now, so that a refusal comes before the folder is made.
        self._trainer = self._build_trainer()

    def complete(self) -> Skills:
        """Do whatever the folder shows is left to do."""
        folder, began = self.folder, time.monotonic()
        self.display.note(summary.plan(self.config, self._trainer.device, folder))
        # Idle BLAS threads spin on the cores that the learner and the workers need.
        with threadpool_limits(1, user_api="blas"):
            skills = load(folder.path) if folder and folder.skills_file.exists() else self._train()
            took = duration(time.monotonic() - began)
            self.display.result(Text(f"Learned {skills.header.prior} in {took}.", style="bold"))
            if folder:
                folder.drop_checkpoint()
                self._describe(skills, folder)
        return skills

    def _train(self) -> Skills:
        trainer, world, folder = self._trainer, self.world, self.folder
        rows = self._restore()

        def log(figures: Row) -> None:
            rows.append({"steps": world.steps, **figures})
            if folder:
                folder.log(rows[-1])

        due = time.monotonic() + CHECKPOINT_SECONDS
        with self.display.progress(self.config.steps) as show:
            while world.steps < self.config.steps:
                log(trainer.round(lambda: show(world.steps, rows[-1] if rows else {})))
                if folder and (now := time.monotonic()) >= due:
                    state = trainer.state() | {"time_limit": world.time_limit.state}
                    folder.save(Checkpoint(world.steps, rows, state))
                    took = time.monotonic() - now
                    due = now + max(CHECKPOINT_SECONDS, took / _CHECKPOINT_SHARE)
            skills, figures = trainer.finish()
        if figures:
            log(figures)
        if folder:
            skills.save(folder.skills_file)
        return skills

    def _restore(self) -> list[Row]:
        checkpoint = self.folder.rewind() if self.folder else None
        if checkpoint is None:
            return []
        try:
            self._trainer.restore(checkpoint.state)
            self.world.time_limit.state = checkpoint.state["time_limit"]
        except (KeyError, ValueError) as error:
            raise FileError(f"The checkpoint does not fit the run's config: {error}.") from error
        self.world.steps = checkpoint.steps
        self.display.note(f"Resuming from step {checkpoint.steps:,}.")
        return checkpoint.rows

    def _describe(self, skills: Skills, folder: RunFolder) -> None:
        from etude.report.picture import draw  # Matplotlib takes a second to import

        episodes = episode_count(skills.header, None)
        evaluation = measure(skills, self.world, episodes, self.config.horizon, self.config.seed)
        folder.write_evaluation(evaluation.to_dict())
        draw(evaluation, folder.picture_file)
        for part in ("", summary.results(evaluation), "", summary.next_steps(folder, self.config)):
            self.display.result(part)

    def _build_trainer(self) -> Trainer[Skills]:
        """Each engine is imported only when used: JAX and Numba take seconds."""
        objective = self.method.base
        if objective.engine == "neural":
            from etude.neural.joint import JointTrainer
            from etude.neural.objective import Objective

            assert isinstance(objective, Objective)
            return JointTrainer(objective, self.config, self.world)
        from etude.tabular.objective import TabularObjective
        from etude.tabular.trainer import TabularTrainer

        assert isinstance(objective, TabularObjective)
        cost = self.method.side_effect_cost if isinstance(self.method, Focus) else None
        return TabularTrainer(objective, cost, self.config, self.world)
