"""Run folders: refusals, full disks and kills."""

import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from gymnasium import spaces
from toys import Point, Spaces, Switches, discover, same_arrays

import etude
from etude.api import run
from etude.runs.folder import RunFolder


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize(
    ("env", "method", "options", "message"),
    [
        (Point, "metro", {}, "Did you mean 'metra'"),
        (Point, etude.METRA, {}, "`method` must be"),
        (Point, "vic", {"engine": "tabular"}, "the actions are continuous. Use 'metra'"),
        ("CartPole-v1", "focused-vic", {"preset": "paper"}, "obs is continuous"),
        (Point, "metra", {"engine": "tabular"}, "runs on the neural engine"),
        (Point, "metra", {"steps": 0}, "`steps` must be at least 1"),
        (Point, "metra", {"steps": "200k"}, "whole number"),
        (Point, "metra", {"seed": -1}, "`seed`"),
        (Point, "diayn", {"skills": 1}, "at least 2"),
        (Point, "diayn", {"skills": 10**6}, "the limit is 256"),
        (Point, "metra", {"features": ["puck"]}, "no variable 'puck'"),
        (Point, "metra", {"targets": ["obs"]}, "needs a focused method"),
        (
            Point,
            etude.METRA(learner=etude.SAC(replay=10**10)),
            {"steps": 1e10},
            "GB; the limit is 4 GB",
        ),
        (lambda: Point(offset=float("inf")), "metra", {}, "is inf at step 0"),
        (Switches, "focused-vic", {"targets": "lamp", "features": "pos"}, "not among the features"),
        (Switches, "focused-vic", {"targets": {"lamp": 2}, "skills": 5}, r"\(lamp\) need 2"),
        (Switches, "focused-vic", {"skills": 4}, r"\(lamp, pos, vase\) need 6"),
        (
            Spaces(spaces.MultiDiscrete([1000] * 3), spaces.Discrete(2)),
            "focused-vic",
            {"engine": "tabular"},
            "1.00e.9 states",
        ),
        (
            Spaces(spaces.Discrete(10**5), spaces.Discrete(2)),
            "diayn",
            {"engine": "neural"},
            "100,000 network inputs",
        ),
        (Point, etude.METRA(dimensions=3), {"skills": 4}, "not both"),
        (Switches, "focused-vic", {"targets": {"lamp": 1}}, "at least 2"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(env, method, options, message, tmp_path):
    with pytest.raises(etude.EtudeError, match=message):
        discover(env, method, out=tmp_path / "run", **options)
    assert not list(tmp_path.iterdir())


def test_bad_settings():
    with pytest.raises(etude.SettingError, match="Did you mean 'dimensions'"):
        etude.METRA(dimension=3)
    with pytest.raises(etude.SettingError, match=r"discount = 1\.5"):
        etude.METRA(learner={"discount": 1.5})
    with pytest.raises(etude.SettingError, match="wraps one method"):
        etude.Focus("vic")


def test_nothing_is_overwritten(tmp_path):
    discover(Switches, "vic", out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(etude.FileError, match="already holds a run"):
        discover(Switches, "vic", out=tmp_path)
    etude.resume(tmp_path, progress=False)
    assert contents(tmp_path) == before
    (tmp_path / "config.json").unlink()
    with pytest.raises(etude.FileError, match="would overwrite"):
        discover(Switches, "vic", out=tmp_path)


def test_a_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    for out in tmp_path / "file", tmp_path / "file" / "run":
        with pytest.raises(etude.FileError, match=str(out)):
            discover(Switches, "vic", out=out)


def test_a_folder_in_use_is_refused(tmp_path):
    discover(Switches, "vic", out=tmp_path)
    (tmp_path / "skills.png").unlink()
    with RunFolder(tmp_path).locked(), pytest.raises(etude.FileError, match="in use"):
        etude.resume(tmp_path)


def test_a_lambda_must_be_passed_again(tmp_path):
    discover(lambda: Switches(), "vic", out=tmp_path)
    (tmp_path / "skills.png").unlink()
    with pytest.raises(etude.EnvError, match="Pass it again"):
        etude.resume(tmp_path)
    with pytest.raises(etude.EnvError, match="Pass a factory"):
        etude.resume(tmp_path, Switches())
    etude.resume(tmp_path, Switches, progress=False)
    assert (tmp_path / "skills.png").exists()


@pytest.mark.parametrize("failing", range(2, 8))  # the log, two checkpoints, and the three results
def test_a_full_disk_names_the_path_and_loses_nothing(failing, tmp_path, monkeypatch):
    unbroken = discover(Switches, "vic", 6400)
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(run, "_CHECKPOINT_SHARE", float("inf"))
    writes = iter(range(1, 99))

    def fsync(_):
        if next(writes) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(etude.FileError, match=f"{tmp_path}.*No space left"):
        discover(Switches, "vic", 6400, out=tmp_path)
    assert (tmp_path / "checkpoint.safetensors").exists() == (failing in (4, 5))
    assert not list(tmp_path.glob("*.partial"))
    assert same_arrays(etude.resume(tmp_path, progress=False), unbroken)


@pytest.mark.parametrize(
    ("env", "method", "steps", "kill"),
    [
        ("toys:Point", "metra", 16_000, signal.SIGKILL),
        ("toys:Switches", "focused-vic", 64_000, signal.SIGTERM),
        ("toys:Point", "continual", 12_800, signal.SIGKILL),
    ],
)
def test_a_killed_command_resumes_to_the_same_run(env, method, steps, kill, tmp_path):
    eager = "from etude.api import run; run.CHECKPOINT_SECONDS = 0; import etude.__main__"
    etude_command, here = [sys.executable, "-c", eager], Path(__file__).parent
    killed, unbroken = tmp_path / "killed", tmp_path / "unbroken"
    arguments = ["discover", env, "--method", method, "--steps", str(steps), "--out", killed]
    with subprocess.Popen(etude_command + arguments, cwd=here) as process:
        while not (killed / "checkpoint.safetensors").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(kill)
    assert process.returncode == -kill
    assert not (killed / "skills.safetensors").exists()
    resumed = subprocess.run([*etude_command, "resume", killed], cwd=here, capture_output=True)
    assert resumed.returncode == 0 and b"Resuming from step" in resumed.stderr
    discover(env, method, steps, out=unbroken)
    for name in "skills.safetensors", "metrics.jsonl":
        assert contents(killed)[name] == contents(unbroken)[name]
