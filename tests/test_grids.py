"""The built-in grids: their rules, their maps, and their compiled batch."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from toys import discover

import etude
from etude.core.variables import Layout
from etude.envs.grid import Grid
from etude.envs.grid_batch import table_of
from etude.envs.grid_rules import State
from etude.worlds.probe import probe
from etude.worlds.source import find
from etude.worlds.spaces import describe_actions
from etude.worlds.world import World

IDS = ["etude/FourRooms-v0", "etude/ForageWorld-v0", "etude/MudWorld-v0"]
UP, DOWN, LEFT, RIGHT = range(4)
MAP = "#####\n#.T.#\n#G..#\n#####\n"


def walk(env, start, actions):
    env.reset(seed=0, options=start and {"position": start})
    return [env.step(action) for action in actions][-1]


def open_world(env, kwargs=None, copies=4):
    source = find(env, kwargs)
    first = source.make()
    actions = describe_actions(first.action_space)
    layout = Layout(probe(first, actions).catalogue.observation())
    return World(source, first, layout, actions, copies, is_task=True)


@pytest.mark.parametrize("task", [False, True])
@pytest.mark.parametrize("name", IDS)
def test_gymnasiums_checker_passes(name, task):
    check_env(gymnasium.make(name, task=task).unwrapped)


@pytest.mark.parametrize("first", ["etude, gymnasium", "gymnasium, etude"])
def test_importing_registers_the_ids_and_stepping_needs_no_numba(first):
    code = f"import sys, {first}; e = gymnasium.make({IDS[0]!r}); e.reset(); e.step(0)"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'numba' not in sys.modules"], check=True)


def test_four_rooms_has_its_published_size():
    rules = gymnasium.make(IDS[0]).unwrapped.rules
    assert (len(rules.letters), len(table_of(rules).states)) == (104, 1632)
    assert list(rules.items.values()) == [(5, 5), (6, 7), (7, 5), (8, 7)]


def test_slips_and_resources():
    rules = gymnasium.make(IDS[1]).unwrapped.rules
    expected = {State((1, 6), 1): 0.63, State((1, 5)): 0.27 + 0.1 / 3}
    expected |= {State((2, 5)): 0.1 / 3, State((1, 4)): 0.1 / 3}
    assert rules.outcomes(State((1, 5)), RIGHT) == pytest.approx(expected)


def test_mud_tracks_and_water():
    env = gymnasium.make(IDS[2], slip=0)
    obs = walk(env, (4, 1), [RIGHT] * 6)[0]
    assert (obs["treasure"], obs["muddy"], obs["tracks"]) == (1, 1, 2)
    assert env.step(RIGHT)[0]["muddy"] == 0 and env.step(UP)[0]["tracks"] == 2
    assert walk(env, (4, 1), [RIGHT, LEFT] * 30)[0]["tracks"] == 20


def test_tasks_need_everything_and_end_at_their_limit():
    env = gymnasium.make("etude/Grid-v0", map=MAP, task=True, slip=0, task_limit=3)
    assert walk(env, None, [RIGHT, DOWN, RIGHT])[1:3] == (1, True)
    obs, *ending = walk(env, None, [DOWN, RIGHT, RIGHT])[:4]
    assert ending == [0, False, True] and obs["green_0"] == 1
    mud, there = gymnasium.make(IDS[2], task=True, slip=0), [DOWN] * 3 + [RIGHT] * 5
    assert walk(mud, None, there + [RIGHT] * 4 + [DOWN] * 6)[2]
    assert not walk(mud, None, there + [DOWN] * 6 + [RIGHT] * 4)[2]


def test_rendering():
    env = gymnasium.make("etude/Grid-v0", map=MAP, slip=0, render_mode="ansi")
    walk(env, (1, 1), [RIGHT, RIGHT])
    assert env.render() == "#####\n#..@#\n#G..#\n#####\n"


@pytest.mark.parametrize(
    ("name", "kwargs"),
    [(name, {"max_episode_steps": 90}) for name in IDS]
    + [("etude/Grid-v0", {"map": MAP, "task": True, "task_limit": 9})],
)
def test_the_batch_takes_the_same_steps_as_the_environment(name, kwargs):
    fast, slow = open_world(name, kwargs), open_world(lambda: gymnasium.make(name, **kwargs))
    assert fast.batch and not slow.batch
    rng, everyone = np.random.default_rng(0), np.arange(4)
    assert np.array_equal(fast.reset(everyone, everyone), slow.reset(everyone, everyone))
    for _ in range(700):
        commands = fast.actions.random(rng, 4)
        ours, theirs = fast.step(everyone, commands), slow.step(everyone, commands)
        assert all(map(np.array_equal, ours, theirs, strict=True))
        which = np.flatnonzero(ours.terminated | ours.truncated)
        assert np.array_equal(fast.reset(which, -1 - which), slow.reset(which, -1 - which))


def test_a_subclass_takes_its_own_steps(monkeypatch):
    class Mirrored(Grid):
        def step(self, action):
            return super().step(action ^ 1)

    spec = gymnasium.envs.registration.EnvSpec("Mirrored-v0", Mirrored, kwargs={"map": MAP})
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    assert open_world(spec.id).batch is None


def test_a_map_as_people_save_it(tmp_path):
    path = tmp_path / "map.txt"
    path.write_bytes(f"\n{MAP}".replace("\n", "  \r\n\r\n").encode("utf-8-sig"))
    indented = "\n    " + MAP.replace("\n", "\n    ")
    assert Grid(path).rules == Grid(str(path)).rules == Grid(indented).rules == Grid(MAP).rules


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"map": "\n###\n#.\n###"}, "line 3: the row has 2 cells"),
        ({"map": "###\n #.x\n"}, "line 2, column 4: 'x'"),
        ({"map": "#T#"}, "no plain cell"),
        ({"map": "." + "T" * 101}, "101 items"),
        ({"map": "nowhere.txt"}, "Cannot read the map nowhere.txt"),
        ({"map": MAP, "slip": 2}, "`slip`"),
        ({}, "'map'"),
    ],
)
def test_bad_maps(kwargs, message):
    with pytest.raises(etude.EtudeError, match=message):
        discover("etude/Grid-v0", "vic", env_kwargs=kwargs)


def test_green_cells_are_no_targets_unless_named():
    options = {"env_kwargs": {"map": MAP}}
    assert set(discover("etude/Grid-v0", "focused-vic", **options).header.targets) == {
        "position",
        "tool_0",
    }
    assert discover("etude/Grid-v0", "dusdi", targets="green_0", **options).target(0) == "green_0"
