"""Exports, read back by the real libraries."""

import minari
import numpy as np
import onnx
import onnxruntime
import pytest
from gymnasium import spaces
from toys import Point, Spaces, Switches, Yard, discover, execute

import etude
from etude.cli.main import main


def exported(skills, folder):
    path = etude.export(skills, onnx=folder / "skills.onnx")["onnx"]
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)

    def run(z, obs, start):
        parts = (
            {"target": z["target"], "skill": z["vector"]} if isinstance(z, dict) else {"skill": z}
        )
        feed = {n: np.array([v], np.float32 if np.ndim(v) else np.int64) for n, v in parts.items()}
        for name in {given.name for given in session.get_inputs()} - feed.keys():
            value = start if name.startswith("start.") else obs
            for key in name.removeprefix("start.").split(".")[1:]:
                value = value[key]
            feed[name] = np.array(value, float).reshape(1, -1)
        outputs = zip(session.get_outputs(), session.run(None, feed), strict=True)
        return {output.name: value[0] for output, value in outputs}

    return run


class Odd(Point):
    action_space = spaces.Box(np.array([0, -5.0]), np.array([1, 20.0]), dtype=np.float64)

    def __init__(self):
        super().__init__(scale=(1e3, 1e-3), offset=1e9)


@pytest.mark.parametrize("method", ["metra", "dads", "vic", "disk"])
def test_onnx_gives_the_same_actions_from_raw_observations(method, tmp_path):
    skills = discover(Odd, method)
    run = exported(skills, tmp_path)
    for z in (1, 2) if method in ("vic", "disk") else ([0.3, -0.2], [4.0, 1.0], [0.0, 0.0]):
        seen, actions = execute(skills, z, Odd())
        theirs = [run(z, obs, seen[0])["action"] for obs in seen[:-1]]
        assert np.array(theirs) == pytest.approx(np.array(actions), abs=1e-4)


def test_onnx_takes_a_target_and_tells_a_learned_stop(stopping_skills, tmp_path):
    run = exported(stopping_skills, tmp_path)
    for z in {"target": 0, "vector": [-3.0]}, {"target": 1, "vector": [0.5]}:
        seen, actions = execute(stopping_skills, z, Yard())
        theirs = [run(z, obs, seen[0]) for obs in seen]
        assert [out["action"] for out in theirs[:-1]] == pytest.approx(np.array(actions), abs=1e-4)
        assert [out["stop"] for out in theirs[1:]] == [False] * (len(actions) - 1) + [True]


def test_onnx_has_an_output_for_each_part_of_an_action(tmp_path):
    observations = spaces.Dict(a=spaces.Discrete(5, start=10), b=spaces.Box(-1, 1, (2, 2)))
    gears = spaces.Tuple([spaces.MultiDiscrete([3, 2], start=[-1, 4]), spaces.Discrete(4)])
    actions = spaces.Dict(count=spaces.Box(0, 9, (2,), int), gears=gears, turn=spaces.Box(2, 3, ()))
    skills = discover(Spaces(observations, actions), "diayn", 10)
    skills = skills.untrained(np.random.default_rng(0))
    run = exported(skills, tmp_path)
    for z in range(8):
        seen, taken = execute(skills, z, Spaces(observations, actions))
        for obs, action in zip(seen, taken, strict=False):
            theirs = run(z, obs, None)
            assert (theirs["action.count"] == action["count"]).all()
            assert (theirs["action.gears.0"] == action["gears"][0]).all()
            assert theirs["action.gears.1"] == action["gears"][1]
            assert theirs["action.turn"] == pytest.approx(action["turn"])


def test_onnx_follows_and_stops_a_table(switch_skills, tmp_path):
    run = exported(switch_skills, tmp_path)
    for z in range(switch_skills.space.n):
        seen, actions = execute(switch_skills, z, Switches(), seed=z)
        theirs = [run(z, obs, seen[0]) for obs in seen]
        assert [out["action"] for out in theirs[:-1]] == actions
        assert [out["stop"] for out in theirs] == [False] * len(actions) + [True]
    assert run(1, seen[0] | {"pos": [9, 9]}, seen[0])["stop"]


def test_minari_episodes_are_labelled_and_replay(
    switch_skills, point_skills, tmp_path, monkeypatch
):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    for name, skills, env in ("my/grid-v0", switch_skills, Switches), ("p-v0", point_skills, Point):
        skills.save(tmp_path / "s.safetensors")
        words = f"export {tmp_path}/s.safetensors toys:{env.__name__} --episodes 16 --minari {name}"
        main(words.split())
        data = minari.load_dataset(name)
        assert len(data) >= 14  # two skills in the grid do nothing
        for episode, about in zip(
            data, data.storage.get_episode_metadata(range(len(data))), strict=True
        ):
            seen, actions = execute(skills, episode.infos["skill"][0], env(), int(about["seed"]))
            assert np.array_equal(episode.actions, actions) and episode.truncations[-1]
            last = episode.observations["pos"][-1] if env is Switches else episode.observations[-1]
            assert np.array_equal(last, seen[-1]["pos"] if env is Switches else seen[-1])
    with pytest.raises(etude.FileError, match="already exists"):
        etude.export(point_skills, Point, minari="p-v0")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what to write"),
        ({"onnx": "skills.safetensors"}, "must end in .onnx"),
        ({"minari": "no version"}, "not a Minari id"),
        ({"minari": "fine-v0"}, "hold no environment"),
    ],
)
def test_mistakes(options, message, point_skills, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    with pytest.raises(etude.EtudeError, match=message):
        etude.export(point_skills, **options)
