import json
import shlex

import numpy as np
import pytest
from gymnasium import spaces
from toys import Point, Switches

import etude
from etude.cli.main import main
from etude.measures import checkup


@pytest.fixture(autouse=True)
def _briefly(monkeypatch):
    monkeypatch.setattr(checkup, "_MOST_STEPS", 600)


class Cluttered(Point):
    observation_space = spaces.Dict(
        camera=spaces.Box(0, 255, (8, 8, 3), np.uint8),
        state=spaces.Box(-np.inf, np.inf, (6,), np.float64),
    )

    def begin(self):
        super().begin()
        self.goal = self.np_random.normal()

    def observe(self):
        state = [*self.position, 7, self.age, self.goal, self.np_random.normal()]
        return {"camera": np.zeros((8, 8, 3), np.uint8), "state": np.array(state)}

    def info(self):
        return {"note": "text", "height": self.position[1]}


class Unseeded(Point):
    def begin(self):
        self.position = np.random.default_rng().normal(size=2)


class Deaf(Point):
    def move(self, action):
        pass


def test_constants_clocks_goals_and_noise_are_told_from_what_actions_affect():
    found = etude.check(Cluttered, progress=False)
    numbers = {number.name: number for number in found.seen.numbers}
    affected = [name for name, number in numbers.items() if number.is_affected]
    assert affected == ["state[0]", "state[1]", "info.height"]
    assert [name for name, number in numbers.items() if number.is_constant] == ["state[2]"]
    assert (numbers["state[3]"].low, numbers["state[3]"].high) == (0, 50)
    assert found.seen.truncated == found.seen.episodes and found.seen.is_seeded
    assert "'camera' is an image" in found.unusable[0]
    assert found.command.endswith(
        "metra --observe state --features 'state[0]' 'state[1]' 'state[2]'"
    )


def test_the_suggested_command_runs(tmp_path, capsys):
    main(["check", "toys:Switches", "--env-kwargs", "pit=(4, 4)", "--json"])
    found = json.loads(capsys.readouterr().out)
    main([*shlex.split(found["command"])[1:], "--steps", "8k", "--out", str(tmp_path)])
    assert etude.load(tmp_path).header.method == "focused-vic"
    assert json.loads((tmp_path / "config.json").read_text())["config"]["reference"]["kwargs"] == {
        "pit": "(4, 4)"
    }


@pytest.mark.parametrize(
    ("env", "words"),
    [
        (Unseeded, "runs will not repeat"),
        (Deaf, "Actions affected nothing"),
        (Point(pit=0.1), "Skills learn to avoid termination"),
    ],
)
def test_trouble_is_put_in_words(env, words, capsys):
    etude.check(Switches)
    assert words not in capsys.readouterr().err
    etude.check(env)
    assert words in capsys.readouterr().err
