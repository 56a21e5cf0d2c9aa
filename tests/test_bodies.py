"""The mazes and the cheetah's courses."""

import gymnasium
import mujoco
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import etude
from etude.envs.courses import COURSES, Course
from etude.envs.maze import LAYOUTS
from etude.worlds.probe import probe
from etude.worlds.source import find
from etude.worlds.spaces import describe_actions
from etude.worlds.world import World

WORLDS = [("etude/Maze-v0", {"layout": layout, "task": True}) for layout in LAYOUTS]
WORLDS += [("etude/MazeMedium-v0", {"random_start": start}) for start in (False, True)]
WORLDS += [("etude/Cheetah-v0", {"course": course}) for course in COURSES]
WORLDS += [("etude/Tabletop-v0", {"task": "red", "pucks": 1}), ("etude/Tabletop-v0", {})]


@pytest.mark.filterwarnings("ignore:.*infinity")
@pytest.mark.parametrize(("name", "kwargs"), WORLDS)
def test_gymnasiums_checker_passes(name, kwargs):
    check_env(gymnasium.make(name, **kwargs).unwrapped, skip_render_check="Maze" not in name)


@pytest.mark.parametrize(("name", "kwargs"), [WORLDS[1], WORLDS[5], WORLDS[-3], WORLDS[-1]])
def test_the_fast_batch_takes_the_same_steps_as_single_environments(name, kwargs):
    def steps(source):
        env, rng, everyone = source.make(), np.random.default_rng(0), np.arange(3)
        actions = describe_actions(env.action_space, (-0.5, 1))
        layout = probe(env, actions).catalogue.roles().layout()
        with World(source, env, layout, actions, 3, is_task=True) as world:
            seen = [world.reset(everyone, everyone + 5)]
            for _ in range(2):
                for _ in range(40):
                    seen += world.step(everyone[1:], actions.random(rng, 2))
                seen.append(world.reset(everyone[1:], np.array([-1, -1])))
            return world.batch is not None, np.concatenate([np.ravel(part) for part in seen])

    kwargs = kwargs | {"max_episode_steps": 40}
    is_fast, fast = steps(find(name, kwargs))
    is_also_fast, slow = steps(find(lambda: gymnasium.make(name, **kwargs)))
    assert is_fast and not is_also_fast
    assert np.array_equal(fast, slow)


def test_a_puck_stops_when_left_and_pays_on_its_mark_while_the_vase_slides_for_free():
    env = gymnasium.make("etude/Tabletop-v0", task="red").unwrapped

    def pushed(name, steps):
        """Straight up the table, and then left alone."""
        env.reset(seed=0)
        env.data.qpos[2:] = -0.14, -0.08, 0.2, -0.2, 0.1, -0.08
        env.data.qpos[:2] = {"red": -0.14, "vase": 0.1}[name], -0.18
        for speed in [0.5] * steps + [0] * 20:
            obs, reward, *_ = env.step(np.array([0, speed]))
        return obs[name][1] - obs["hand"][1], obs[name], reward

    gap, place, reward = pushed("red", 13)
    assert gap < 0.11 and reward == pytest.approx(1 - 4 * np.linalg.norm(place - (-0.14, 0.14)))
    gap, _, reward = pushed("vase", 4)
    assert gap > 0.12 and reward == pytest.approx(-4 * 0.22)


def mujoco_maze(walls):
    boxes = "".join(
        f'<geom type="box" pos="{row - 0.2} {column - 0.2} 0" size=".5 .5 .2"/>'
        for row, column in np.argwhere(walls)
    )
    return mujoco.MjModel.from_xml_string(f"""
        <mujoco>
          <option timestep="0.01" gravity="0 0 0" tolerance="0"/>
          <default><geom margin="0.001" condim="1"/><joint type="slide" damping="1"/></default>
          <worldbody>{boxes}
            <body>
              <geom size="0.1"/><joint name="x" axis="1 0 0"/><joint name="y" axis="0 1 0"/>
            </body>
          </worldbody>
          <actuator><motor joint="x" gear="100"/><motor joint="y" gear="100"/></actuator>
        </mujoco>""")


def test_the_ball_moves_and_meets_walls_and_corners_as_in_mujoco():
    env = gymnasium.make("etude/MazeMedium-v0", random_start=True).unwrapped
    model, rng = mujoco_maze(env.walls), np.random.default_rng(0)
    data, contacts, errors = mujoco.MjData(model), [], []
    for step in range(20_000):
        if step % 500 == 0:
            obs, _ = env.reset(seed=step)
        if step % 25 == 0:
            data.ctrl = rng.uniform(-2, 2, 2).clip(-1, 1)
        data.qpos, data.qvel = obs["position"], obs["velocity"].clip(-5, 5)
        mujoco.mj_step(model, data)
        obs, *_ = env.step(data.ctrl)
        assert obs in env.observation_space
        contacts.append(data.ncon)
        errors.append(np.abs([data.qpos - obs["position"], data.qvel - obs["velocity"]]).max())
    assert np.bincount(contacts)[:3].min() > 500
    assert max(errors) < 1e-6


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_opens_only_the_passage_that_it_names(layout):
    def end_of(up, left):
        env = gymnasium.make("etude/Maze-v0", layout=layout, task=True)
        env.reset(seed=0)
        for push in [(up, left)] * 160 + [(-up, left)] * 60:
            _, reward, *_ = env.step(np.array(push, np.float32))
        return reward > 0.5

    wanted = (-1 if "top" in layout else 1, -1 if "left" in layout else 1)
    assert [way for way in [(-1, -1), (-1, 1), (1, -1), (1, 1)] if end_of(*way)] == [wanted]


def test_standing_still_in_the_medium_maze_earns_six_and_a_half():
    env, returns = gymnasium.make("etude/MazeMedium-v0"), np.zeros(10)
    for seed in range(10):
        obs, _ = env.reset(seed=seed)
        for step in range(600):
            obs, reward, _, truncated, _ = env.step(-obs["velocity"])
            returns[seed] += reward
            assert truncated == (step == 599)
    assert returns.mean() == pytest.approx(6.5, abs=0.3)


def test_on_flat_ground_the_cheetah_is_gymnasiums():
    ours, theirs = gymnasium.make("etude/Cheetah-v0"), gymnasium.make("HalfCheetah-v5")
    assert np.array_equal(ours.reset(seed=3)[0]["body"], theirs.reset(seed=3)[0])
    for action in np.random.default_rng(0).uniform(-1, 1, (10, 6)):
        (obs, reward, *_, info), (body, wanted, *_, other) = ours.step(action), theirs.step(action)
        assert obs["body"] == pytest.approx(body) and reward == pytest.approx(wanted)
        assert (info["x_position"], obs["obstacle"]) == (pytest.approx(other["x_position"]), 4)


@pytest.mark.parametrize(
    ("course", "height", "speed", "is_stopped"),
    [("flat", 0, 8, False), ("flat", 0, -8, True), ("tunnel", 2, 8, True), ("hurdles", 0, 8, True)],
)
def test_obstacles_stop_a_thrown_cheetah(course, height, speed, is_stopped):
    env = gymnasium.make("etude/Cheetah-v0", course=course).unwrapped
    env.reset(seed=0)
    env.data.qpos[:2], env.data.qvel[0] = (2.5 * (speed > 0), height), speed
    for _ in range(5):
        *_, info = env.step(np.zeros(6))
    assert (abs(info["x_velocity"]) < 5.5) == is_stopped


def test_the_distance_is_to_the_next_obstacle_of_either_kind():
    x = np.array([-0.5, 1, 8, 13, 16, 17, 25, 30])
    distances = Course("tunnel-hurdle-sequence").distance(x)
    assert distances == pytest.approx([4, 3, 0, 2.95, 0, 2.95, 3, 0])


@pytest.mark.parametrize(
    ("name", "kwargs", "message"),
    [
        ("etude/Maze-v0", {"layout": "toplef"}, "Did you mean 'topleft'"),
        ("etude/Maze-v0", {"task": "no"}, "true or false"),
        ("etude/Cheetah-v0", {"course": "hurdle"}, "Did you mean 'hurdles'"),
    ],
)
def test_a_wrong_argument_is_named(name, kwargs, message):
    with pytest.raises(etude.SettingError, match=message):
        gymnasium.make(name, **kwargs)
