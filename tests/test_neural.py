"""What the neural engine learns, and what it accepts."""

import json

import numpy as np
import pytest
from gymnasium import spaces
from toys import DiscretePoint, Point, Spaces, discover, execute

import etude
from etude.api import run

COMPASS = [[np.cos(angle), np.sin(angle)] for angle in np.arange(8) * np.pi / 4]


def ends(skills, env):
    """Where eight directions take the point. It can get 5 from the start along each axis."""
    return np.array([execute(skills, z, env) and env.position.copy() for z in COMPASS])


def assert_surrounds_the_start(points, distance=3):
    assert (points.max(axis=0) > distance).all() and (points.min(axis=0) < -distance).all()


@pytest.mark.parametrize("method", ["metra", "lsd"])
def test_skills_go_far_along_both_axes_in_any_units(method):
    units = {"scale": (1e6, 1e-3), "offset": 1e9}
    skills = discover(Point, method, 16_000, env_kwargs=units)
    assert_surrounds_the_start(ends(skills, Point(**units)))


@pytest.mark.parametrize(
    ("method", "steps", "misses"), [("metra", 16_000, 0), ("lsd", 16_000, 0), ("dads", 32_000, 4)]
)
def test_skills_reach_goals_with_no_more_training(method, steps, misses):
    """DADS has a sixth of its default budget here. `benchmarks/quality.py` gives it all."""
    skills, env, gaps = discover(Point, method, steps), Point(), []
    for goal in 2.5 * np.array(COMPASS):
        obs, _ = env.reset(seed=0)
        for _ in range(env.limit):
            z = skills.toward(goal, obs)
            assert z in skills.space
            obs, *_ = env.step(skills.start(z, obs).act(obs))
        gaps.append(np.linalg.norm(obs - goal))
    assert sum(gap >= 0.3 for gap in gaps) <= misses


def test_goals_by_name_and_goals_that_make_no_sense(point_skills, switch_skills):
    here = np.zeros(2)
    assert (point_skills.toward({"obs": [1, 2]}, here) == point_skills.toward([1, 2], here)).all()
    with pytest.raises(etude.SettingError, match="2 numbers"):
        point_skills.toward([1, 2, 3], here)
    with pytest.raises(etude.NonFiniteError, match="in the goal"):
        point_skills.toward([1, np.nan], here)
    with pytest.raises(etude.SettingError, match="no model"):
        switch_skills.toward([1, 2], here)


def test_discrete_actions():
    assert_surrounds_the_start(ends(discover(DiscretePoint, "metra", 16_000), DiscretePoint()))


def test_discrete_metra_skills_part_ways():
    skills = discover(Point, "metra", 16_000, skills=3)
    assert skills.space == spaces.Discrete(3)
    assert etude.evaluate(skills, Point).trained.closest_pair > 4
    for z in range(3):
        assert skills.toward(execute(skills, z, Point())[0][-1], np.zeros(2)) == z


def test_vic_skills_end_apart_from_each_start():
    skills = discover(Point, "vic", 32_000, skills=3)
    for offset in 0.0, 1.0:
        ends = np.array(
            [execute(skills, z, Point(offset=offset), most=25)[0][-1] for z in range(3)]
        )
        assert np.sort(np.linalg.norm(ends[:, None] - ends, axis=-1))[:, 1].min() > 0.8


def test_diayn_skills_are_distinct_and_far_apart():
    evaluation = etude.evaluate(discover(Point, "diayn", 32_000, skills=4), Point)
    assert evaluation.trained.accuracy >= 0.95
    assert evaluation.trained.closest_pair > 3 * evaluation.untrained.closest_pair


@pytest.mark.parametrize("method", ["metra", "diayn"])
def test_skills_neither_seek_the_pit_nor_freeze(method):
    scores = etude.evaluate(discover(lambda: Point(pit=1), method, 48_000), Point(pit=1)).trained
    assert scores.fall_rate < 0.1 and scores.reach > 2


def test_unbounded_actions_learn_within_action_bounds():
    class Unbounded(Point):
        action_space = spaces.Box(-np.inf, np.inf, (2,), np.float64)

    skills = discover(Unbounded, "metra", 16_000, action_bounds=(-1, 1))
    points = ends(skills, Unbounded())
    assert_surrounds_the_start(points)
    assert np.abs(points).max() < 5.1
    assert etude.evaluate(skills, Unbounded).better_than_untrained


def test_features_can_come_from_info_that_skills_do_not_need():
    class Blind(Point):
        def observe(self):
            return np.zeros(2)

        def info(self):
            x, y = self.position
            return {"x_position": x, "y_position": y} | ({"note": "text"} if self.age else {})

    skills = discover(Blind, "metra", 16_000)
    assert_surrounds_the_start(ends(skills, Blind()))
    assert skills.start([1, 0], np.zeros(2)).act(np.zeros(2)) in Blind.action_space


def test_every_kind_of_space_at_once():
    observations = spaces.Dict(
        arm=spaces.Dict(q=spaces.Box(-1, 1, (2, 2)), grip=spaces.Box(0, 1, ())),
        parts=spaces.Tuple([spaces.Discrete(5, start=10), spaces.MultiBinary(2)]),
        cell=spaces.MultiDiscrete([3, 4]),
        camera=spaces.Box(0, 255, (8, 8, 3), np.uint8),
    )
    bounds = spaces.Box(np.array([0.0, -5, 2]), np.array([1.0, 20, 2]), dtype=np.float64)
    actions = spaces.Dict(move=bounds, mode=spaces.Tuple([spaces.Discrete(3, start=-1)] * 2))
    env = Spaces(observations, actions)
    skills = discover(env, "diayn", observe=["arm", "parts", "cell"])
    assert {action["mode"][0] for action in env.actions} == {-1, 0, 1}
    assert len(execute(skills, 0, env)[1]) == env.limit


def test_noise_among_the_features_is_reported():
    class Noisy(Point):
        observation_space = spaces.Box(-np.inf, np.inf, (4,), np.float64)

        def observe(self):
            return np.array([*self.position, self.np_random.normal(), self.age])

    assert etude.evaluate(discover(Noisy, "metra"), Noisy).uncontrolled == ["obs[2]", "obs[3]"]


def test_a_nan_observation_stops_the_run_and_keeps_the_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)

    class Breaks(Point):
        steps = -3

        def observe(self):
            Breaks.steps += self.age > 0
            return self.position * [1, np.nan if Breaks.steps >= 4000 else 1]

    with pytest.raises(etude.NonFiniteError, match=r"obs\[1\] is nan at step 4,000"):
        discover(Breaks, "metra", 6400, out=tmp_path)
    assert (tmp_path / "checkpoint.safetensors").exists()
    etude.resume(tmp_path, Point, progress=False)
    rows = [json.loads(line) for line in (tmp_path / "metrics.jsonl").read_text().splitlines()]
    assert [row["steps"] for row in rows] == [3200, 6400]


def test_a_diverging_loss_stops_the_run_before_a_nan_action():
    with pytest.raises(etude.NonFiniteError, match=r"diverged: \w+ is (nan|-?inf) at step"):
        discover(Point, etude.METRA(learning_rate=1e30))


def test_a_nan_observation_is_never_acted_on(point_skills):
    with pytest.raises(etude.NonFiniteError, match=r"obs\[0\]"):
        point_skills.start([1, 0], np.zeros(2)).act(np.array([np.nan, 0]))
