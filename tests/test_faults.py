"""Full disks, and files that are damaged at random."""

import errno
import itertools
import sys
from pathlib import Path

import pytest
from toys import Point, Switches, discover, same_arrays

import etude
from etude.api import run

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
import fuzz


class Disk:
    """The n-th write stores half of its bytes, and fails."""

    def __init__(self, room):
        self.room, self.open = room, Path.open

    def opener(self):
        def opened(path, mode="r", *more, **options):
            file = self.open(path, mode, *more, **options)
            if mode in ("wb", "ab"):
                self.room -= 1
                if self.room == -1:
                    return Full(file)
            return file

        return opened


class Full:
    def __init__(self, file):
        self.file = file

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.file.close()

    def write(self, content):
        self.file.write(content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    ("env", "method"),
    [(Switches, "diayn"), (Point, etude.METRA(learner=etude.SAC(steps_per_update=200)))],
)
def test_a_full_disk_at_each_write_is_named_and_the_run_goes_on_alike(
    env, method, tmp_path, monkeypatch
):
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(run, "_CHECKPOINT_SHARE", float("inf"))
    whole = discover(env, method, 4000, out=tmp_path / "whole")
    for room in itertools.count():
        out, disk = tmp_path / str(room), Disk(room)
        with monkeypatch.context() as patch:
            patch.setattr(Path, "open", disk.opener())
            try:
                discover(env, method, 4000, out=out)
                break
            except etude.FileError as error:
                assert str(out) in str(error) and "No space left" in str(error)
        again = etude.resume(out, progress=False) if room else discover(env, method, 4000, out=out)
        assert same_arrays(again, whole)
        assert (out / "metrics.jsonl").read_text() == (tmp_path / "whole/metrics.jsonl").read_text()
    assert room >= 9


@pytest.mark.parametrize("kind", fuzz.KINDS)
def test_a_damaged_file_loads_or_gets_a_clear_error(kind, switch_skills, point_skills, tmp_path):
    outcomes = fuzz.try_many(kind, [switch_skills, point_skills], tmp_path, count=300)
    assert outcomes["loaded"] > 5 and outcomes["refused"] > 50 and len(outcomes) == 2
