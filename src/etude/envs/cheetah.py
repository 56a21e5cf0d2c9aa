"""Gymnasium's HalfCheetah on a course with tunnels and hurdles."""

from functools import partial
from typing import Any

import mujoco
import numpy as np
from gymnasium import spaces
from gymnasium.envs.mujoco.mujoco_env import expand_model_path

from etude.core.arrays import Array
from etude.envs.courses import END, WALL, Course
from etude.envs.simulated import SimulatedMujoco
from etude.worlds.mujoco_log import mujoco_warnings

# HalfCheetah-v5's own.
_FRAMES, _NOISE, _CONTROL_COST = 5, 0.1, 0.1


def model_of(course: str) -> Any:
    with mujoco_warnings(expected=True):
        spec = mujoco.MjSpec.from_file(expand_model_path("half_cheetah.xml"))
        spec.geom("floor").size[0] = END
        spec.material("MatPlane").texrepeat[0] *= END / 40
        for near, far, bottom, top in (WALL, *Course(course).obstacles):
            spec.worldbody.add_geom(
                type=mujoco.mjtGeom.mjGEOM_BOX,
                pos=((near + far) / 2, 0, (bottom + top) / 2),
                size=((far - near) / 2, 0.5, (top - bottom) / 2),
                conaffinity=1,
                rgba=(0.45, 0.5, 0.6, 1),
            )
        mass, spec.compiler.settotalmass = spec.compiler.settotalmass, -1  # it is deprecated
        model = spec.compile()
    mujoco.mj_setTotalmass(model, mass)
    mujoco.mj_setConst(model, mujoco.MjData(model))
    return model


class Cheetahs:
    """A `Simulation`. A state is qpos (9), qvel (9), the obstacle's distance and x's velocity."""

    def __init__(self, course: str, count: int) -> None:
        self._course, self.model = Course(course), model_of(course)
        self.data = [mujoco.MjData(self.model) for _ in range(count)]
        self._views = [(data, data.ctrl, data.qpos, data.qvel) for data in self.data]
        self.states = np.zeros((count, 20))

    def describe(self, state: Array) -> tuple[dict[str, Array], dict[str, Any]]:
        observation = {"body": state[1:18], "obstacle": state[18:19]}
        return observation, {"x_position": state[0], "x_velocity": state[19]}

    def reset(self, copy: int, rng: np.random.Generator) -> None:
        data = self.data[copy]
        mujoco.mj_resetData(self.model, data)
        data.qpos += rng.uniform(-_NOISE, _NOISE, 9)
        data.qvel += _NOISE * rng.standard_normal(9)
        mujoco.mj_forward(self.model, data)
        self.states[copy] = *data.qpos, *data.qvel, self._course.distance(data.qpos[0]), 0

    def step(self, which: Array, actions: Array) -> Array:
        states, model = self.states, self.model
        before = states[which, 0]
        for copy, action in zip(which.tolist(), actions, strict=True):
            data, control, positions, velocities = self._views[copy]
            control[:] = action
            mujoco.mj_step(model, data, _FRAMES)
            states[copy, :9], states[copy, 9:18] = positions, velocities
        x = states[which, 0]
        speeds = (x - before) / (_FRAMES * model.opt.timestep)
        states[which, 18], states[which, 19] = self._course.distance(x), speeds
        return speeds - _CONTROL_COST * (actions**2).sum(axis=1)


class Cheetah(SimulatedMujoco):
    """The body, the actions and the reward of HalfCheetah-v5, with a wall behind the start.

    Args:
        course: "flat", "tunnel", "hurdles", "tunnel-hurdles", "tunnel-hurdle-sequence" or
            "hurdle-tunnel-sequence".
    """

    etude_batch = SimulatedMujoco.batch

    def __init__(self, course: str = "flat", render_mode: str | None = None) -> None:
        super().__init__(partial(Cheetahs, course), render_mode)
        self.action_space = spaces.Box(-1, 1, (6,), np.float32)
        self.observation_space = spaces.Dict(
            body=spaces.Box(-np.inf, np.inf, (17,), np.float64),
            obstacle=spaces.Box(0, Course.SIGHT, (1,), np.float64),
        )
