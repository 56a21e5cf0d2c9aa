"""A hand, two pucks to push, and a vase that slides far at a touch."""

from functools import partial
from typing import Any

import mujoco
import numpy as np
from gymnasium import spaces

from etude.core.arrays import Array
from etude.core.errors import SettingError, suggest
from etude.envs.simulated import SimulatedMujoco

THINGS = ("hand", "red", "blue", "vase")
TASKS = {"red": ("red",), "blue": ("blue",), "both": ("red", "blue")}
MARKS = {"red": (-0.14, 0.14), "blue": (0.14, 0.14)}
PLACED = 0.06  # metres from its mark
EDGE, REACH = 0.25, 0.38  # of the objects' centres; of the hand's, which can so get behind them

_HOMES = np.array([(0, -0.2), (-0.13, -0.08), (0.13, -0.08), (0, 0.03)])
_SCATTER = np.array([[0.03], [0.03], [0.03], [0.01]])
_SHELF = 0.0, -0.6  # where the blue puck waits while it is not on the table
_FRAMES, _TOP_SPEED = 4, 0.8
_COLOURS = {
    "hand": (0.25, 0.25, 0.25),
    "red": (0.84, 0.37, 0.0),
    "blue": (0.0, 0.45, 0.7),
    "vase": (0.0, 0.62, 0.45),
}
# Radius, half height, mass, and the damping that stands in for the table's friction.
_BODIES = {
    "hand": (0.04, 0.05, 1.0, 0.0),
    "red": (0.05, 0.015, 0.2, 10.0),
    "blue": (0.05, 0.015, 0.2, 10.0),
    "vase": (0.03, 0.07, 0.05, 0.25),
}


def _model(pucks: int, marked: tuple[str, ...]) -> Any:
    """Things slide in a plane. They collide as spheres, which is quick, and look like cylinders."""
    spec, shape = mujoco.MjSpec(), mujoco.mjtGeom
    spec.option.timestep, spec.option.integrator = 0.0125, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    scenery = partial(spec.worldbody.add_geom, contype=0, conaffinity=0)
    scenery(
        type=shape.mjGEOM_BOX, size=(0.3, 0.3, 0.01), pos=(0, 0, -0.01), rgba=(1, 0.95, 0.85, 1)
    )
    for name in marked:
        size, colour = (PLACED, 0.001, 0), (*_COLOURS[name], 0.3)
        scenery(type=shape.mjGEOM_CYLINDER, size=size, pos=(*MARKS[name], 0), rgba=colour)
    spec.worldbody.add_light(pos=(0, 0, 2), dir=(0, 0, -1), castshadow=False)
    spec.worldbody.add_camera(pos=(0, -0.52, 0.72), xyaxes=(1, 0, 0, 0, 0.83, 0.56))
    for name, (radius, height, mass, damping) in _BODIES.items():
        body, limit = spec.worldbody.add_body(), REACH if name == "hand" else EDGE
        body.add_geom(size=(radius, 0, 0), mass=mass, condim=1, rgba=(0, 0, 0, 0))
        looks = {"size": (radius, height, 0), "pos": (0, 0, height), "rgba": (*_COLOURS[name], 1)}
        body.add_geom(type=shape.mjGEOM_CYLINDER, contype=0, conaffinity=0, mass=0, **looks)
        for axis in (1, 0, 0), (0, 1, 0):
            joint = body.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis, damping=damping)
            joint.name = f"{name}{axis}"
            if name != "blue" or pucks == 2:
                joint.range = -limit, limit
            if name == "hand":
                motor = spec.add_actuator(target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
                motor.set_to_velocity(kv=100)
    return spec.compile()


class Tables:
    """A `Simulation`. A state is where each of THINGS is."""

    def __init__(self, pucks: int, marked: tuple[str, ...], count: int) -> None:
        self._pucks, self.model = pucks, _model(pucks, marked)
        self._marks = np.array([MARKS[name] for name in marked])
        self._marked = [THINGS.index(name) for name in marked]
        self.data = [mujoco.MjData(self.model) for _ in range(count)]
        self._views = [(data, data.ctrl, data.qpos) for data in self.data]
        self.states = np.zeros((count, 2 * len(THINGS)))

    def describe(self, state: Array) -> tuple[dict[str, Array], dict[str, Any]]:
        return dict(zip(THINGS, state.reshape(-1, 2), strict=True)), {}

    def reset(self, copy: int, rng: np.random.Generator) -> None:
        places, data = _HOMES + _SCATTER * rng.uniform(-1, 1, _HOMES.shape), self.data[copy]
        if self._pucks == 1:
            places[THINGS.index("blue")] = _SHELF
        mujoco.mj_resetData(self.model, data)
        self.states[copy] = data.qpos = places.ravel()
        mujoco.mj_forward(self.model, data)

    def step(self, which: Array, actions: Array) -> Array:
        for copy, speed in zip(which.tolist(), _TOP_SPEED * actions.clip(-1, 1), strict=True):
            data, control, positions = self._views[copy]
            control[:] = speed
            mujoco.mj_step(self.model, data, _FRAMES)
            self.states[copy] = positions
        pucks = self.states[which].reshape(len(which), -1, 2)[:, self._marked]
        gaps = np.linalg.norm(pucks - self._marks, axis=-1)
        return ((gaps < PLACED) - gaps / EDGE).mean(axis=1)


class Tabletop(SimulatedMujoco):
    """An action is the hand's velocity. The reward says nothing of the vase.

    Args:
        task: "red", "blue" or "both": the pucks to bring to their marks. Each pays 1 a step while
            it is there, less its distance in quarter metres, and the reward is their mean.
        pucks: 1 leaves the blue puck on a shelf, out of reach.
    """

    metadata: dict[str, Any] = SimulatedMujoco.metadata | {
        "etude": {"coverage": ["red", "blue", "vase"], "targets": ["red", "blue"]}
    }

    etude_batch = SimulatedMujoco.batch

    def __init__(self, task: str = "both", pucks: int = 2, render_mode: str | None = None) -> None:
        if not isinstance(task, str) or task not in TASKS:
            raise SettingError(f"There is no task {task!r}. {suggest(str(task), TASKS)}")
        if pucks not in (1, 2):
            raise SettingError(f"`pucks` must be 1 or 2, not {pucks!r}.")
        super().__init__(partial(Tables, pucks, TASKS[task]), render_mode)
        self.action_space = spaces.Box(-1, 1, (2,), np.float32)
        self.observation_space = spaces.Dict(
            {name: spaces.Box(-1, 1, (2,), np.float64) for name in THINGS}
        )
