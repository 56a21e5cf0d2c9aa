"""A `Simulation` with one copy, as a Gymnasium environment."""

from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numpy as np

from etude.core.arrays import Array
from etude.core.errors import SettingError
from etude.envs.simulation import Simulation, SimulationBatch
from etude.worlds.native import BatchMaker

_PIXELS = 480


class Simulated(gymnasium.Env[dict[str, Array], Array]):
    """Subclasses set the spaces."""

    observation_space: gymnasium.Space[Any]

    def __init__(self, make: Callable[[int], Simulation], render_mode: str | None) -> None:
        self._make, self.render_mode = make, render_mode
        self.simulation: Any = make(1)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, Any]]:
        super().reset(seed=seed)
        self.simulation.reset(0, self.np_random)
        return self.simulation.describe(self.simulation.states[0].copy())

    def step(self, action: Array) -> tuple[dict[str, Array], float, bool, bool, dict[str, Any]]:
        numbers, (size,) = np.asarray(action, dtype=float), self.action_space.shape or ()
        if numbers.shape != (size,) or not np.isfinite(numbers).all():
            raise SettingError(f"An action is {size} finite numbers, not {action!r:.60}.")
        reward = self.simulation.step(np.arange(1), numbers[None])
        observation, info = self.simulation.describe(self.simulation.states[0].copy())
        if self.render_mode == "human":
            self.render()
        return observation, reward.item(), False, False, info

    def batch(self) -> BatchMaker:
        """Each built-in class offers this as its `etude_batch`, which subclasses do not inherit."""
        return partial(SimulationBatch, self._make)


class SimulatedMujoco(Simulated):
    """The simulation has a `model` with a camera, and `data` for each copy."""

    metadata: dict[str, Any] = {"render_modes": ["human", "rgb_array"], "render_fps": 20}  # noqa: RUF012

    def __init__(self, make: Callable[[int], Simulation], render_mode: str | None) -> None:
        from gymnasium.envs.mujoco.mujoco_rendering import MujocoRenderer  # a maze needs no MuJoCo

        super().__init__(make, render_mode)
        self.model, self.data = self.simulation.model, self.simulation.data[0]
        self.mujoco_renderer = MujocoRenderer(
            self.model, self.data, None, _PIXELS, _PIXELS, camera_id=0
        )

    def render(self) -> Any:
        return self.render_mode and self.mujoco_renderer.render(self.render_mode)

    def close(self) -> None:
        self.mujoco_renderer.close()
