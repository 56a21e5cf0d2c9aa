"""A trained controller together with its skills."""

import os
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field

from etude.agents.options import Options, Running
from etude.core.actions import Actions
from etude.core.arrays import Array, Arrays, new_file, prefixed, write_arrays
from etude.core.config import TaskConfig
from etude.core.networks import command, input_count, policy
from etude.core.settings import Engine, Record
from etude.core.variables import Variable, names
from etude.skills.base import FORMAT, MAX_HORIZON, Header, Skills, require
from etude.skills.stored import stored_actor, stored_encoder
from etude.skills.table import StateIndex


class AgentHeader(Record):
    """Everything in an agent's file but its arrays."""

    content: Literal["agent"] = "agent"
    format: int = FORMAT
    engine: Engine
    observe: tuple[Variable, ...] = Field(min_length=1)
    actions: Actions
    horizon: int = Field(gt=0, le=MAX_HORIZON)
    hold: int = Field(gt=0)
    primitives: bool
    skills: Header | None


class Agent:
    """Call `reset` at the start of each episode, and `act` at each step. It needs only NumPy.

    A neural controller's arrays are `mean`, `scale` and the `actor`. A tabular one's are `states`
    (S, observe.width) and `values` (S, C).
    """

    def __init__(self, header: AgentHeader, controller: Arrays, skills: Skills | None) -> None:
        self.header, self.skills = header, skills
        self.arrays = prefixed("controller", controller)
        if skills:
            require(skills.header.actions == header.actions, "the skills have other actions")
            self.arrays |= prefixed("skills", skills.arrays)
        self.options = options = Options(
            header.observe, header.actions, skills, header.hold, header.primitives
        )
        if header.engine == "neural":
            self._encoder = stored_encoder(options.observe, controller)
            inputs = input_count(options.observe)
            self._actor = stored_actor(controller, inputs, options.dimensions, options.choices)
        else:
            states, values = controller["states"], controller["values"]
            require(not options.dimensions, "a table cannot choose continuous actions")
            require(states.shape[1:] == (options.observe.width,), "the states do not fit")
            require(values.shape == (len(states), options.choices), "the values do not fit")
            self._look_up = StateIndex(states)
            self._values = np.vstack([values, np.zeros(options.choices)])  # for unknown states
        self.reset()

    @classmethod
    def of(cls, config: TaskConfig, controller: Arrays, skills: Skills | None) -> Agent:
        shared = {name: value for name, value in config if name in AgentHeader.model_fields}
        header = AgentHeader(**shared, skills=skills.header if skills else None)
        return cls(header, controller, skills)

    def __repr__(self) -> str:
        over = f"{self.skills.header.method} skills" if self.skills else "primitive actions"
        return f"<{self.header.engine} agent over {over}, observing {names(self.header.observe)}>"

    def reset(self) -> None:
        """Forget the running skill."""
        self._running, self._age = Running(self.options, 1), 0

    def act(self, obs: Any, info: Mapping[str, Any] | None = None) -> Any:
        """A legal primitive action, without exploration noise."""
        rows = self.options.layout.row(obs, info, f"at step {self._age}")
        if self._age:
            self._running.advance(rows)
        self._age += 1
        return self.header.actions.decode(self._running.commands(rows, self.choose))[0]

    def choose(self, rows: Array, copies: Array) -> Array:
        """The best picks; see `options.Choose`."""
        options = self.options
        allowed = options.allowed(rows)
        if self.header.engine == "neural":
            chosen = policy(np, self._actor, self._encoder(np, rows), options.dimensions)
            return command(chosen, allowed=allowed)
        values = self._values[self._look_up(rows[:, : options.observe.width])]
        return np.where(allowed, values, -np.inf).argmax(axis=1, keepdims=True).astype(float)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one safetensors file, skills included, which `etude.load` reads anywhere."""
        write_arrays(new_file(path), self.arrays, self.header.model_dump_json())
