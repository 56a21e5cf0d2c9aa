"""QDax's DIAYN and DADS on a Gymnasium environment, which stands in for a batched Brax one."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import io_callback
from qdax.core.neuroevolution.buffers.buffer import QDTransition, ReplayBuffer
from qdax.core.neuroevolution.sac_td3_utils import do_iteration_fn

COPIES = 250


class State(NamedTuple):
    obs: np.ndarray
    reward: np.ndarray
    done: np.ndarray
    info: dict


class Batched:
    """Episodes end only at the horizon. As in Brax, a last step shows the next start."""

    def __init__(self, race, seed):
        self._envs = [race.make() for _ in range(COPIES)]
        self._horizon, self._age = race.horizon, 0
        self.action_size = self._envs[0].action_space.shape[0]
        starts = [env.reset(seed=COPIES * seed + i) for i, env in enumerate(self._envs)]
        self.first = self._state(starts, done=False)

    def step(self, state, actions):
        return io_callback(self._step, state, actions)

    def _step(self, actions):
        self._age += 1
        if self._age % self._horizon == 0:
            return self._state([env.reset() for env in self._envs], done=True)
        pairs = zip(self._envs, np.asarray(actions), strict=True)
        return self._state([env.step(action) for env, action in pairs], done=False)

    def _state(self, results, done):
        obs = np.float32([result[0] for result in results])
        places = np.float32([[r[-1]["x_position"], r[-1]["y_position"]] for r in results])
        flags = np.full(COPIES, done, np.float32)
        return State(obs, 0 * flags, flags, {"state_descriptor": places, "truncation": flags})


def learner(race, action_size):
    """The notebooks' settings are these, and the defaults."""
    settings = {"batch_size": 256, "episode_length": race.horizon, "num_skills": race.skills}
    if race.method == "diayn":
        from qdax.baselines.diayn import DIAYN, DiaynConfig

        return DIAYN(DiaynConfig(**settings), action_size)
    from qdax.baselines.dads import DADS, DadsConfig

    return DADS(DadsConfig(**settings), action_size, descriptor_size=2)


def train(race, seed):
    """Yields the steps taken and the noise-free policy, `act(obs, z)`, after each iteration."""
    env, codes, key = Batched(race, seed), jnp.eye(race.skills), jax.random.key(seed)
    method, state, inputs = learner(race, env.action_size), env.first, env.first.obs.shape[1]
    training = method.init(key, env.action_size, inputs, descriptor_size=2)
    blank = QDTransition.init_dummy(inputs + race.skills, env.action_size, descriptor_dim=2)
    replay = ReplayBuffer.init(1_000_000, blank)
    iteration = partial(
        do_iteration_fn,
        env_batch_size=COPIES,
        grad_updates_per_step=0.25,
        play_step_fn=partial(
            method.play_step_fn, env=env, skills=jnp.tile(codes, (COPIES // race.skills, 1))
        ),
        update_fn=method.update,
    )
    iteration = jax.jit(iteration, donate_argnums=2)

    @jax.jit
    def act(params, obs, z):
        return method.select_action(jnp.append(obs, codes[z]), params, key, deterministic=True)

    for steps in range(COPIES, 2_000_001, COPIES):
        training, state, replay, _ = jax.block_until_ready(iteration(training, state, replay))
        yield steps, partial(act, training.policy_params)
