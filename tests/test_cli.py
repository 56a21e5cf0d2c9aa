import json
import subprocess
import sys

import pytest
from gymnasium import spaces
from toys import Switches

import etude
from etude.cli import values
from etude.cli.main import main

SWITCHES = ["discover", "toys:Switches", "--method", "focused-vic", "--steps", "8k"]


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Chatty(Switches):
    def begin(self):
        print("a new episode")
        super().begin()


class Faulty(Switches):
    def move(self, action):
        raise ZeroDivisionError


class Interrupted(Switches):
    def move(self, action):
        if self.age == 10:
            raise KeyboardInterrupt


class OddNames(Switches):
    NAME = "[/bold]$\\frac{$<script>"
    observation_space = spaces.Dict({NAME: spaces.MultiDiscrete([5, 5])})

    def observe(self):
        return {self.NAME: self.pos}


def test_discover_says_what_it_chose_and_what_to_do_next(capsys):
    main(SWITCHES)
    out, err = capsys.readouterr()
    assert "engine    tabular" in err and "features  lamp, pos, vase" in err
    assert "side effects" in out
    suggestion = out.partition("Next:")[2].split()
    assert suggestion[:3] == ["etude", "evaluate", "runs/Switches-focused-vic-1"]
    main(suggestion[1:])
    assert "208 fresh episodes" in capsys.readouterr().out
    main(["resume", suggestion[2]])
    assert "already finished" in capsys.readouterr().out
    main(SWITCHES)
    assert "runs/Switches-focused-vic-2" in capsys.readouterr().out


def test_flags_reach_the_run_and_json_is_all_that_is_printed(capsys, tmp_path):
    flags = "--targets lamp=2 pos=3 --env-kwargs pit=(0,4) --settings penalty=4"
    flags += " --settings tables.step_cost=0.01"
    main(["discover", f"{__file__}:Chatty", *SWITCHES[2:], *flags.split(), "--out", "x", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert [row["target"] for row in result["evaluation"]["per_skill"]] == ["lamp"] * 2 + [
        "pos"
    ] * 3
    config = json.loads((tmp_path / "x" / "config.json").read_text())["config"]
    assert config["reference"]["kwargs"] == {"pit": "(0, 4)"}
    assert config["settings"]["penalty"] == 4
    assert config["settings"]["objective"]["tables"]["step_cost"] == 0.01
    main(["evaluate", result["skills"], "toys:Switches", "--json", "--picture", "again.png"])
    assert json.loads(capsys.readouterr().out)["trained"] == result["evaluation"]["trained"]
    assert (tmp_path / "again.png").read_bytes().startswith(b"\x89PNG")


def test_names_stay_text(capsys):
    main(["discover", f"{__file__}:OddNames", *SWITCHES[2:]])
    out, err = capsys.readouterr()
    assert OddNames.NAME in out and OddNames.NAME in err


def test_a_mujoco_run_leaves_nothing_but_its_folder(capfd, tmp_path):
    main(["discover", "HalfCheetah-v5", "--method", "lsd", "--steps", "800", "--horizon", "20"])
    err = capfd.readouterr().err
    assert "features  info.x_position" in err and "WARNING" not in err
    assert [path.name for path in tmp_path.iterdir()] == ["runs"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([*SWITCHES, "--features", "lmp"], "Did you mean 'lamp'"),
        ([*SWITCHES, "--env-kwargs", "slip"], "name=value"),
        ([*SWITCHES[:4], "--steps", "many"], "200k"),
        (["resume", "nowhere"], "not a run folder"),
        (["evaluate", "nowhere"], "no skill file"),
    ],
)
def test_a_mistake_exits_with_2_and_one_line(words, message, capsys, tmp_path):
    with pytest.raises(SystemExit) as caught:
        main(words)
    err = capsys.readouterr().err
    assert caught.value.code == 2 and message in err and err.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_the_environments_own_exception_is_not_swallowed():
    with pytest.raises(ZeroDivisionError):
        main(["discover", f"{__file__}:Faulty", "--method", "vic"])


def test_ctrl_c_says_how_to_go_on(capsys):
    with pytest.raises(SystemExit) as caught:
        main(["discover", f"{__file__}:Interrupted", "--method", "vic", "--out", "my run"])
    assert caught.value.code == 130 and "etude resume 'my run'" in capsys.readouterr().err


def test_list(capsys):
    main(["list", "--json"])
    assert {"metra", "focused-vic"} <= {
        row["method"] for row in json.loads(capsys.readouterr().out)
    }


def test_help_imports_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "etude", "--help"],
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0 and "discover" in result.stdout
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "tyro" in imported and not imported & {"numpy", "gymnasium", "jax", "numba"}


@pytest.mark.parametrize(
    ("text", "steps"),
    [("200k", 200_000), ("1.1M", 1_100_000), ("2e5", 200_000), ("200,000", 200_000), ("7", 7)],
)
def test_step_counts(text, steps):
    assert values.steps("--steps", text) == steps


@pytest.mark.parametrize("text", ["1,5M", "1.5", "-3", "", "5x"])
def test_unclear_step_counts_are_refused(text):
    with pytest.raises(etude.SettingError):
        values.steps("--steps", text)


def test_assignments():
    words = ["a=false", "b=False", "c=1e-3", "d=4x4", "e=[1, 2]", "f=a=b", "g='1'"]
    assert list(values.assignments("", words).values()) == [
        False,
        False,
        1e-3,
        "4x4",
        [1, 2],
        "a=b",
        "1",
    ]
