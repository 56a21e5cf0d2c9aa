"""Finding environments, and stepping copies of them."""

import itertools
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from toys import Counter, Point, SlowPoint, TimeIsUp, discover

import etude
from etude.core.machine import cores
from etude.worlds.probe import probe
from etude.worlds.rounds import Round
from etude.worlds.source import find, follow
from etude.worlds.spaces import describe_actions
from etude.worlds.world import World, processes_for

EXAMPLES = Path(__file__).parents[1] / "examples"


@contextmanager
def world_of(env, copies=4, processes=1, **kwargs):
    source = find(env, kwargs)
    first = source.make()
    actions = describe_actions(first.action_space)
    layout = probe(first, actions).catalogue.roles().layout()
    with World(source, first, layout, actions, copies, processes) as world:
        yield world


def play(world, horizon=200, steps=20):
    rng = np.random.default_rng(0)
    episodes = Round(world, horizon, steps * world.copies, rng)
    moves = [episodes.step(world.actions.random(rng, world.copies)) for _ in range(steps)]
    return [np.array(field) for field in zip(*moves, strict=True)][:4]


def test_no_reset_leaks_into_a_transition():
    limits = itertools.cycle([3, 5])
    with world_of(lambda: Counter(next(limits))) as world:
        before, after, terminated, ended = play(world)
    assert (after - before == [0, 1]).all()
    assert ended.sum(axis=0).tolist() == [7, 4, 7, 4]
    assert not terminated.any()


def test_the_horizon_truncates():
    with world_of(Counter, limit=None) as world:
        _, after, terminated, ended = play(world, horizon=4)
    assert after[ended][:, 1].tolist() == [4] * 20
    assert not terminated.any()


@pytest.mark.parametrize(("copies", "falls"), [(16, 0), (1, 7)])  # alone, it takes 8 episodes
def test_a_time_limit_reported_as_termination_is_no_fall(copies, falls):
    with world_of(lambda: TimeIsUp(Counter()), copies) as world:
        _, _, terminated, ended = play(world, steps=60)
    assert (ended.sum(), terminated.sum()) == (20 * copies, falls)


def test_real_falls_stay_falls_beside_such_a_limit():
    with world_of(lambda: TimeIsUp(Point(pit=0.3)), copies=16) as world:
        _, after, terminated, _ = play(world, steps=200)
    is_pit = after[..., 0] > 0.3
    assert terminated[is_pit].mean() > 0.9 and terminated[100:][~is_pit[100:]].sum() == 0


def test_copies_have_their_own_streams():
    with world_of(Point) as world:
        assert len(np.unique(play(world)[0][0], axis=0)) == 4


def test_a_factory_that_returns_one_object_is_one_instance():
    env = Point()
    with world_of(lambda: env) as world:
        assert world.copies == 1


def test_workers_give_the_same_steps_and_are_gone_afterwards(tmp_path):
    with world_of(lambda: SlowPoint(tmp_path), copies=7, processes=3) as world:
        shared = play(world, horizon=6)
    with world_of(Point, copies=7) as world:
        alone = play(world, horizon=6)
    assert all(map(np.array_equal, shared, alone, strict=True))
    workers = {int(file.name) for file in tmp_path.iterdir()} - {os.getpid()}
    assert len(workers) == 2
    for worker in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


def test_mujoco_bodies_step_in_workers_with_the_users_arguments():
    results = []
    for processes, skip in (1, 5), (2, 5), (2, 4):
        with world_of("HalfCheetah-v5", processes=processes, frame_skip=skip) as world:
            results.append(play(world)[1])
    assert np.array_equal(results[0], results[1])
    assert not np.array_equal(results[1][:, 2:], results[2][:, 2:])


def test_a_workers_exception_keeps_its_type_and_traceback(tmp_path):
    with (
        world_of(SlowPoint, processes=2, folder=tmp_path, fail_in_worker=True) as world,
        pytest.raises(ZeroDivisionError, match="from the user's code") as caught,
    ):
        play(world)
    assert "toys.py" in caught.value.__notes__[0]


def test_a_factory_that_cannot_travel_runs_here():
    lock = threading.Lock()
    with (
        pytest.warns(UserWarning, match="one core"),
        world_of(lambda: lock and Point(), processes=2) as world,
    ):
        assert play(world)[0].shape == (20, 4, 2)


def test_only_slow_environments_get_workers(monkeypatch):
    monkeypatch.setattr("etude.worlds.world.cores", lambda: 2)
    assert processes_for(1e-5, 10**7, learner=False) == 1
    assert processes_for(3e-4, 10**6, learner=True) == 1  # the learner has the second core
    assert processes_for(3e-4, 10**6, learner=False) == 2
    assert processes_for(2e-3, 10**6, learner=True) == 2
    monkeypatch.setattr("etude.worlds.world.cores", lambda: 1)
    assert processes_for(2e-3, 10**6, learner=False) == 1


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_cores_that_are_not_allowed_are_not_used():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert processes_for(1.0, 10**6, learner=False) == 1
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.skipif(cores() < 2, reason="needs two cores")
def test_a_script_with_a_lambda_and_no_main_guard_uses_workers(tmp_path):
    (tmp_path / "pids").mkdir()
    (tmp_path / "script.py").write_text(
        "import pathlib, etude, toys\n"
        "print('began')\n"
        "class Mine(toys.SlowPoint): pass\n"
        "etude.discover(lambda: Mine(pathlib.Path('pids')), 'diayn', steps=2000)\n"
    )
    env = {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}
    output = subprocess.check_output(
        [sys.executable, "script.py"], cwd=tmp_path, env=env, text=True
    )
    assert output.count("began") == 1
    assert len(list((tmp_path / "pids").iterdir())) > 1


@pytest.mark.parametrize("env", [Point, "toys:Point"])
def test_a_reference_finds_the_env_again_with_its_arguments(env):
    reference = find(env, {"scale": (2, 3)}).reference
    assert follow(reference, {"speed": 7}).make().scale.tolist() == [2, 3]
    assert find(env, {"scale": np.ones(2)}).reference is None


def test_a_file_can_import_its_neighbours_and_register_an_id(tmp_path):
    (tmp_path / "neighbour_of_mine.py").write_text("from toys import Point")
    (tmp_path / "mine.py").write_text(
        "import gymnasium\nfrom neighbour_of_mine import Point\n"
        "gymnasium.register('Mine-v0', Point, max_episode_steps=7)"
    )
    assert find(f"{tmp_path}/mine.py:Mine-v0").make().spec.max_episode_steps == 7


@pytest.mark.parametrize(
    ("env", "kwargs", "message"),
    [
        ("Pendulm-v1", {}, "Did you mean: `Pendulum`"),
        ("FetchPush-v4", {}, "write package:FetchPush-v4"),
        ("Pendulum-v1", {"gravty": 1}, "gravty"),
        ("nowhere.py:Env", {}, "There is no file"),
        ("nowhere.at.all:Env", {}, "There is no module"),
        (f"{EXAMPLES}/point.py", {}, "Name the class"),
        (f"{EXAMPLES}/point.py:Pont", {}, "Did you mean 'Point'"),
        (lambda: None, {}, "gave a NoneType"),
        (Point(), {"speed": 1}, "cannot change an instance"),
        (gymnasium.make_vec("Pendulum-v1", 2), {}, "makes the copies itself"),
    ],
)
def test_an_env_that_cannot_be_made_is_explained(env, kwargs, message):
    with pytest.raises(etude.EnvError, match=message):
        find(env, kwargs).make()


class OldStep(Point):
    def step(self, action):
        return self.observe(), 0.0, False, {}


class OldReset(Point):
    def reset(self):
        return np.zeros(2)


@pytest.mark.parametrize(
    ("env", "message"),
    [
        (OldStep, "five values"),
        (lambda: gymnasium.wrappers.TimeLimit(OldStep(), 5), "five values"),
        (OldReset, "seed=None"),
    ],
)
def test_old_gym_environments_are_told_what_to_change(env, message):
    with pytest.raises(etude.EnvError, match=message):
        discover(env, "metra")
