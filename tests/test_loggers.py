import json
import struct
from types import SimpleNamespace

import pytest
from tensorboardX.proto.event_pb2 import Event
from toys import Errand, Switches, discover, solve

import etude
from etude.api import run
from etude.core import timesheet
from etude.report.display import duration


def scalars(folder, name):
    """An event file is records of a length, a checksum, the event, and a checksum."""
    (file,) = (folder / "tensorboard").iterdir()
    data, found = file.read_bytes(), []
    while data:
        (length,) = struct.unpack_from("<Q", data)
        event, data = Event.FromString(data[12 : 12 + length]), data[16 + length :]
        found += [(event.step, v.simple_value) for v in event.summary.value if v.tag == name]
    return found


def log_of(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def test_the_callback_and_tensorboard_get_each_row_once_across_a_resume(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(run, "_CHECKPOINT_SHARE", float("inf"))
    rows = []

    def stop_after_two(row):
        rows.append(row)
        if len(rows) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        discover(Switches, "vic", 12_800, out=tmp_path, tensorboard=True, callback=stop_after_two)
    etude.resume(tmp_path, progress=False, callback=rows.append)
    assert rows == log_of(tmp_path)
    assert scalars(tmp_path, "states") == [(r["steps"], r["states"]) for r in rows if "states" in r]


def test_solve_writes_for_tensorboard_too(tmp_path):
    solve(Errand, None, 6400, out=tmp_path, tensorboard=True)
    assert scalars(tmp_path, "episodes") == [(r["steps"], r["episodes"]) for r in log_of(tmp_path)]


def test_tensorboard_needs_a_folder():
    with pytest.raises(etude.SettingError, match="needs `out`"):
        discover(Switches, "vic", tensorboard=True)


def test_a_run_says_where_its_time_went(monkeypatch, capsys):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(timesheet, "time", SimpleNamespace(perf_counter=lambda: clock.now))

    class Slow(Switches):
        def move(self, action):
            clock.now += 3
            return super().move(action)

    def log(row):
        clock.now += 1000
        rows.append(row)

    rows = []
    etude.discover(Slow(), "vic", steps=1000, callback=log)
    simulation = 3000 / (3000 + 1000 * len(rows))
    split = f"{simulation:.0%} simulation, 0% learning, {1 - simulation:.0%} overhead"
    assert split in "".join(capsys.readouterr())


def test_durations_name_their_units():
    assert [duration(s) for s in (7.4, 59.6, 92, 7500)] == [
        "7 s",
        "1 min 0 s",
        "1 min 32 s",
        "2 h 5 min",
    ]
