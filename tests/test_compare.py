"""Studies: fairness, reruns, failures, tables and files."""

import csv
import io
import json
import os
import shutil
import threading

import numpy as np
import pytest
from toys import Errand, Switches

import etude
from etude.cli.main import main
from etude.measures.statistics import interval
from etude.report import tables
from etude.study import file

METHODS = ["vic", "focused-vic"]
ROWS = ["vic", "vic, untrained", "focused-vic", "focused-vic, untrained"]
STUDY = """env = "toys:Switches"
seeds = 1
steps = "3.2k"

[methods.focused-vic]
penalty = 4

[methods."=1+1"]
method = "vic"
"""


def compare(env, methods, **options):
    return etude.compare(env, methods, **{"steps": 3200, "seeds": 2, "progress": False} | options)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    options = {"task": Errand, "task_steps": 16_000, "steps": 8000, "out": out}
    return compare(lambda: Switches(), METHODS, **options), options


def test_a_study_has_its_baselines_and_its_files(finished):
    study, options = finished
    assert list(study.rows) == [*ROWS, "primitives"] and not study.failures
    assert study["focused-vic"]["return"].mean > study["focused-vic, untrained"]["return"].mean
    assert study["vic"]["outcomes"].low > study["vic, untrained"]["outcomes"].high
    assert list(study["primitives"]["return"].values) == [0, 1]
    configs = [json.loads(p.read_text())["config"] for p in options["out"].glob("*/*/config.json")]
    assert sorted(config["steps"] for config in configs) == [8000] * 4 + [16_000] * 10
    written = list(csv.DictReader(io.StringIO((options["out"] / "table.csv").read_text())))
    assert float(written[0]["mean"]) == study["vic"]["cells"].mean
    assert (options["out"] / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_resume_finishes_a_study_whose_parts_have_names(finished, tmp_path, capsys):
    options = {"seeds": [3], "task": Errand, "task_steps": 1600, "hold": 3, "out": tmp_path}
    study = compare(Switches, {"mild": etude.Focus(etude.VIC(), penalty=2)}, **options)
    shutil.rmtree(tmp_path / "mild/seed-3-task")
    main(["resume", str(tmp_path), "--json"])
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(study.to_dict()))
    with pytest.raises(etude.SettingError, match="such as a lambda"):
        etude.resume(finished[1]["out"])


def test_a_rerun_does_only_what_is_missing(finished):
    study, options = finished
    results = sorted(options["out"].glob("*/*/result.json"))
    results[0].unlink()
    times = [path.stat().st_mtime_ns for path in results[1:]]
    assert compare(lambda: Switches(), METHODS, **options).to_dict() == study.to_dict()
    assert [path.stat().st_mtime_ns for path in results[1:]] == times


def test_other_settings_are_not_mixed_in(finished):
    _, options = finished
    with pytest.raises(etude.FileError, match="steps = 8000, not 1600"):
        compare(lambda: Switches(), METHODS, **options | {"steps": 1600})
    with pytest.raises(etude.FileError, match="'vic' with other settings"):
        compare(lambda: Switches(), [etude.VIC(tables={"refits": 0})], **options)


def test_every_method_is_measured_from_the_same_starts():
    class Watched(Switches):
        lock, seeds = threading.Lock(), []  # the lock keeps the jobs in this process

        def reset(self, *, seed=None, options=None):
            self.seeds.append(seed)
            return super().reset(seed=seed)

    starts = []
    for count in 2, 5:
        compare(Watched, "vic", seeds=[3], skills=count)
        starts.append(Watched.seeds[-24 * count :: count])
    assert starts[0] == starts[1] and len(set(starts[0])) == 24


@pytest.mark.parametrize("crash", [False, True])
def test_a_failed_job_is_shown_and_tried_again(crash, tmp_path):
    unlucky, marker = np.random.default_rng([1, 0]).integers(2**31), tmp_path / "mended"

    class Flaky(Switches):
        def reset(self, *, seed=None, options=None):
            if seed == unlucky and not marker.exists():  # seed 1's first episode
                os._exit(7) if crash else 1 / 0
            return super().reset(seed=seed)

    study = compare(Flaky, "vic", out=tmp_path / "study")
    assert [(f.row, f.seed) for f in study.failures] == [("vic", 1)]
    assert "1 of 2" in str(study) and ("exit code 7" if crash else "ZeroDivision") in str(study)
    marker.touch()
    assert "2 of 2" in str(compare(Flaky, "vic", out=tmp_path / "study"))


@pytest.mark.parametrize(
    ("methods", "options", "message"),
    [
        (["vic", "metro"], {}, "Did you mean 'metra'"),
        (["vic", "vic"], {}, "Two rows"),
        ([], {}, "`methods` is empty"),
        ("vic", {"features": "lmp"}, "Did you mean 'lamp'"),
        ("vic", {"seeds": 0}, "at least 1"),
        ("vic", {"task": "toys:Point"}, "action space"),
        ("vic", {"task_steps": 5}, "needs a `task`"),
        ("vic", {"targets": "lamp"}, "needs a focused method"),
    ],
)
def test_mistakes_are_refused_before_any_job(methods, options, message, tmp_path):
    with pytest.raises(etude.EtudeError, match=message):
        compare(Switches, methods, out=tmp_path / "study", **options)
    assert not list(tmp_path.iterdir())


def test_a_study_file_on_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lamp.toml").write_text(STUDY)
    main(["compare", "lamp.toml", "--json"])
    assert list(json.loads(capsys.readouterr().out)["rows"])[::2] == ["focused-vic", "=1+1"]
    assert "\n'=1+1,cells" in (tmp_path / "runs/lamp-study/table.csv").read_text()
    main(["compare", "lamp.toml"])
    out, err = capsys.readouterr()
    assert "0 of 2 jobs" in err and "1 of 1" in out


def test_a_file_from_windows_reads_like_a_clean_one(tmp_path):
    (tmp_path / "a.toml").write_text(STUDY)
    (tmp_path / "b.toml").write_bytes(STUDY.replace("\n", " \r\n\r\n").encode("utf-8-sig"))
    assert file.read(tmp_path / "a.toml") == file.read(tmp_path / "b.toml")
    assert file.read(tmp_path / "b.toml")["methods"]["focused-vic"].penalty == 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds", "seed", "line 2: There is no key 'seed'. Did you mean 'seeds'"),
        ("penalty", "penality", "line 6: .* no setting 'penality'"),
        ("seeds = 1", 'seeds = "one"', "line 2: `seeds` must be"),
        ("seeds = 1", "seeds 1", "not valid TOML.*line 2"),
        ('env = "toys:Switches"', "", "has no `env`"),
    ],
)
def test_a_mistake_in_a_file_is_named_with_its_line(old, new, message, tmp_path):
    (tmp_path / "a.toml").write_text(STUDY.replace(old, new))
    with pytest.raises(etude.EtudeError, match=message):
        etude.compare(tmp_path / "a.toml")


def test_intervals():
    assert interval(np.array([3.0, 3, 3])) == pytest.approx((3, 3, 3))
    assert interval(np.array([0.0, 1])) == (0.5, 0, 1)
    _, low, high = interval(np.tile([-1.0, 1], 200))
    assert (low, high) == pytest.approx((-1.96 / 20, 1.96 / 20), abs=0.01)
    assert tables.estimate(1234.5, 999.9, 1500.2) == "1,234 (1,000 to 1,500)"
    assert tables.estimate(0.01234, None, None) == "0.0123"


def test_a_wide_table_goes_on_below():
    table = tables.Table(["", "one", "two"], [["row", "1", "2"]])
    assert tables.terminal(table, 13) == "     one  two\nrow    1    2"
    assert tables.terminal(table, 12) == "     one\nrow    1\n\n     two\nrow    2"


def test_names_stay_text_in_tables():
    table = tables.Table(["a", "b"], [["<script>|x_1", "50% & more"]])
    assert tables.markdown(table).splitlines()[2] == r"| \<script\>\|x\_1 | 50% \& more |"
    assert r"script\textgreater{}\textbar{}x\_1 & 50\% \& more \\" in tables.latex(table)
