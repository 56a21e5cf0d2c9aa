"""Skills at work: SkillEnv and rank."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
import stable_baselines3
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_for_sb3
from toys import Eastward, Point, Switches, discover, execute

import etude

IDLE, FETCH = 0, 1  # the two skills on the lamp


class Paid(Point):
    def reward(self):
        return 1.0


def episode(env, action):
    env.reset(seed=0)
    steps = [env.step(action)]
    while not (steps[-1][2] or steps[-1][3]):
        steps.append(env.step(action))
    return steps


def test_held_skills_sum_their_rewards_and_count_their_steps(point_skills):
    env = etude.SkillEnv(Paid(), point_skills, hold=7)
    steps = episode(env, [1, 0])
    assert [step[1] for step in steps] == [7] * 7 + [1]
    assert [step[4]["primitive_steps"] for step in steps] == [7] * 7 + [1]
    assert env.primitive_steps == 50 and steps[-1][2:4] == (False, True)
    assert steps[-1][0] == pytest.approx(execute(point_skills, [1, 0], Point())[0][-1])


def test_skills_that_stop_run_until_they_do(switch_skills):
    env = etude.SkillEnv(Switches(), switch_skills, hold=1)
    before, info = env.reset(seed=0)
    assert info["action_mask"][[IDLE, FETCH]].tolist() == [0, 1]
    after, *_, info = env.step(FETCH)
    assert (after - before).tolist() == [-1, 1, 0, 0, 0, 0]  # lamp one-hot, pos, vase one-hot
    assert info["primitive_steps"] > 8 and not env.action_masks()[FETCH]


@pytest.mark.parametrize(("limit", "decisions"), [(None, 200), (30, 30)])
def test_an_episode_of_idle_skills_ends(switch_skills, limit, decisions):
    spec = gymnasium.envs.registration.EnvSpec("Switches-v0", Switches, max_episode_steps=limit)
    env = etude.SkillEnv(gymnasium.make(spec), switch_skills)
    assert len(episode(env, IDLE)) == decisions and env.primitive_steps == 0


@pytest.mark.filterwarnings("ignore:.*(infinity|not having a spec)")
@pytest.mark.parametrize("primitives", [False, True])
def test_both_checkers_pass(point_skills, switch_skills, primitives):
    for env, skills in (Paid, point_skills), (Switches, switch_skills):
        check_env(etude.SkillEnv(env, skills, primitives=primitives))
        check_for_sb3(etude.SkillEnv(env, skills, primitives=primitives))


def test_primitives_take_one_step(point_skills, switch_skills):
    grid = etude.SkillEnv(Switches(), switch_skills, primitives=True, observe="pos")
    start, _ = grid.reset(seed=0)
    assert grid.action_space == spaces.Discrete(16 + 4)
    assert (grid.step(16 + 3)[0] - start).tolist() == [0, 1]
    plane = etude.SkillEnv(Point(), point_skills, primitives=True)
    start, _ = plane.reset(seed=0)
    assert plane.step([1, 0, 0, 1, -0.5])[0] - start == pytest.approx([0.1, -0.05], abs=1e-6)
    assert plane.step([-1, 0, 1, 1, -0.5])[4]["primitive_steps"] == 10
    for env in grid, plane:
        with pytest.raises(etude.SettingError, match="is not in"):
            env.step(99)


def test_a_task_may_add_a_goal_key(switch_skills):
    class WithGoal(Switches):
        observation_space = spaces.Dict(goal=spaces.Box(0, 9, (1,)), **Switches.observation_space)

        def observe(self):
            return super().observe() | {"goal": np.array([7], np.float32)}

    env = etude.SkillEnv(WithGoal(), switch_skills)
    env.reset(seed=0)
    assert env.step(FETCH)[0][:3].tolist() == [7, 0, 1]


def test_the_controller_sees_where_it_is():
    class Located(Point):
        def info(self):
            return {"x_position": 5.0, "y_position": 6.0, "fuel": 7.0}

    skills = discover(Located, "metra")
    assert etude.SkillEnv(Located, skills).reset()[0][2:].tolist() == [5, 6]
    assert etude.SkillEnv(Located, skills, observe=["info.fuel"]).reset()[0].tolist() == [7]


def test_a_task_that_does_not_fit_is_refused(point_skills, switch_skills):
    class NoVase(Switches):
        observation_space = spaces.Dict(pos=spaces.MultiDiscrete([5, 5]), lamp=spaces.Discrete(2))

    with pytest.raises(etude.VariableError, match="'vase'"):
        etude.SkillEnv(NoVase(), switch_skills)
    with pytest.raises(etude.EnvError, match="action space"):
        etude.SkillEnv(Switches(), point_skills)
    with pytest.raises(etude.SettingError, match="`hold`"):
        etude.SkillEnv(Point(), point_skills, hold=0)


def test_ppo_solves_the_examples_sparse_task(good_skills, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "examples")
    from skills_with_ppo import solve_with_ppo

    assert solve_with_ppo(good_skills)[0] >= 18


def test_sac_learns_to_go_east(good_skills):
    env = etude.SkillEnv(
        gymnasium.wrappers.TransformReward(Eastward(), lambda r: r / 10), good_skills
    )
    agent = stable_baselines3.SAC(
        "MlpPolicy", env, 3e-3, batch_size=64, gamma=0.5, policy_kwargs={"net_arch": [32]}, seed=0
    ).learn(600)
    obs, _ = env.reset(seed=0)
    for _ in range(5):
        obs, *_ = env.step(agent.predict(obs, deterministic=True)[0])
    assert obs[0] > 3


def test_ranking(good_skills, switch_skills):
    ranked = etude.rank(good_skills, Eastward)
    best, worst = (execute(good_skills, ranked[i].skill, Point())[0][-1] for i in (0, -1))
    assert best[0] > 3 and worst[0] < -3

    class Lit(Switches):
        def reward(self):
            return float(self.lamp)

    first, second, *_ = etude.rank(switch_skills, Lit())
    assert first.skill == FETCH and first.mean_return > second.mean_return == 0
