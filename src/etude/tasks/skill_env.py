"""A Gymnasium environment whose actions are skills."""

import os
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from etude.agents.file import as_skills
from etude.core.arrays import Array
from etude.core.checks import whole
from etude.core.errors import SettingError
from etude.core.networks import Encoder
from etude.core.variables import Layout
from etude.skills.base import Skills
from etude.tasks.choices import Choices
from etude.worlds.naming import Catalogue, Names
from etude.worlds.probe import probe
from etude.worlds.source import EnvLike, find
from etude.worlds.spaces import require_actions


class SkillEnv(gymnasium.Env[Array, Any]):
    """Each step runs one skill in `env`, and returns the sum of its rewards.

    Args:
        env: The task: an instance, or anything else that `discover` takes.
        skills: A set, file or run folder. They read the variables they were trained on.
        hold: The steps after which a skill with no ending of its own is ended.
        observe: The variables that the controller sees, as a flat Box with categories one-hot.
            Default: the task's observation, and the skills' coverage variables.
        primitives: Offer the task's own actions beside the skills.

    `info` is the task's last, plus `primitive_steps` (in this step) and, where the actions are
    discrete, `action_mask`. The attribute `primitive_steps` counts them over all episodes.
    """

    def __init__(
        self,
        env: EnvLike,
        skills: Skills | str | os.PathLike[str],
        hold: int = 10,
        *,
        observe: Names | None = None,
        primitives: bool = False,
    ) -> None:
        skills = as_skills(skills)
        header = skills.header
        self._hold = whole("hold", hold, 1)
        self.env, self.skills = find(env).make(), skills
        self.metadata, self.render_mode = self.env.metadata, self.env.render_mode
        self.primitive_steps = 0
        require_actions(self.env.action_space, header.actions)
        self._choices = Choices(skills, primitives)
        self.action_space = self._choices.space

        self._layout = self._controller_layout(observe)
        width = self._layout.width
        self._encoder = Encoder.of(self._layout, np.zeros(width), np.ones(width))
        is_category = self._encoder.is_category
        self.observation_space = spaces.Box(
            np.where(is_category, 0, -np.inf).astype(np.float32),
            np.where(is_category, 1, np.inf).astype(np.float32),
        )

        self._time_limit = self.env.spec.max_episode_steps if self.env.spec else None
        self._age = self._idle = 0
        self._seen: tuple[Any, dict[str, Any]] | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._age = self._idle = 0
        self._seen = self.env.reset(seed=seed, options=options)
        return self._report(steps=0)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        is_primitive, value = self._choices.decode(action)
        execution = None if is_primitive else self.skills.start(value, *self._now())
        most = np.inf if self.skills.can_stop else self._hold
        total, steps, terminated, truncated = 0.0, 0, False, False
        while steps < (most if execution else 1) and not (terminated or truncated):
            primitive = execution.act(*self._now()) if execution else value
            if primitive is None:
                break
            obs, reward, terminated, truncated, info = self.env.step(primitive)
            self._seen = obs, info
            total, steps = total + float(reward), steps + 1
        self.primitive_steps += steps
        self._age += steps
        self._idle += not steps
        observation, info = self._report(steps)
        return observation, total, bool(terminated), bool(truncated) or self._is_out_of_time(), info

    def action_masks(self) -> Array:
        """For discrete actions: False for skills that would stop at once, unless all would."""
        if not isinstance(self.action_space, spaces.Discrete):
            raise SettingError("Only discrete actions have a mask.")
        moves = self.skills.would_move(self.skills.inputs.row(*self._now(), "now"))[0]
        mask = np.append(moves, np.ones(self.action_space.n - len(moves), bool))
        return mask if mask.any() else ~mask

    def render(self) -> Any:
        return self.env.render()

    def close(self) -> None:
        self.env.close()

    def _controller_layout(self, observe: Names | None) -> Layout:
        header = self.skills.header
        catalogue = Catalogue(self.env.observation_space, [{}])
        catalogue.require(self.skills.inputs.variables)
        if "info." in str(observe):  # only stepping shows what info holds
            catalogue = probe(self.env, header.actions).catalogue
        return Layout(catalogue.for_controller(observe, header.roles.coverage))

    def _is_out_of_time(self) -> bool:
        """A skill that stops at once takes no step in the task, so its time is counted here."""
        if self._time_limit is None:
            return self._idle >= self.skills.header.horizon
        return self._age + self._idle >= self._time_limit

    def _now(self) -> tuple[Any, Mapping[str, Any]]:
        if self._seen is None:
            raise gymnasium.error.ResetNeeded("Call reset before step.")
        return self._seen

    def _report(self, steps: int) -> tuple[Array, dict[str, Any]]:
        obs, info = self._now()
        row = self._layout.row(obs, info, f"at step {self._age}")[0]
        info = {**info, "primitive_steps": steps}
        info.pop("action_mask", None)  # the task's own speaks of other actions
        if isinstance(self.action_space, spaces.Discrete):
            info["action_mask"] = self.action_masks().astype(np.int8)
        return self._encoder(np, row, clip=np.inf), info
