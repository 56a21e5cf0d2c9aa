"""Studies whose workers see neither the study's folder nor the environment's file."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import distributed
import pytest
from toys import Switches

import etude
from etude.cli.main import main
from etude.study import errands

LINE = """
    import os
    from pathlib import Path

    import gymnasium
    from line_rules import moved

    class Line(gymnasium.Env):
        observation_space, action_space = gymnasium.spaces.Discrete(9), gymnasium.spaces.Discrete(2)

        def __init__(self, fuse):
            self.fuse = Path(fuse)

        def reset(self, *, seed=None, options=None):
            self.place = 4
            return self.place, {}

        def step(self, action):
            if "DOOMED" in os.environ:
                self.fuse.touch()
                os.kill(os.getpid(), 9)
            self.place = moved(self.place, action)
            return self.place, float(self.place == 8), False, False, {}
"""


@pytest.fixture
def scheduler(tmp_path):
    """With two workers, of which one is killed in the middle of its first job."""
    options = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, ExitStack() as cleanup:
        address = cluster.scheduler_address
        flags = "--no-nanny --no-dashboard --nthreads 1 --host 127.0.0.1"
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, *flags.split()]
        for env in {"DOOMED": "1"}, {}:
            worker = subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.DEVNULL)
            cleanup.callback(worker.wait)
            cleanup.callback(worker.kill)
        cluster.wait_for_workers(2, timeout=120)
        yield address


def test_a_cluster_that_loses_a_worker_gives_the_same_study(scheduler, tmp_path, monkeypatch):
    (own := tmp_path / "own").mkdir()
    (own / "line.py").write_text(textwrap.dedent(LINE))
    (own / "line_rules.py").write_text(
        "def moved(x, a):\n    return min(max(x + 2 * a - 1, 0), 8)\n"
    )
    env, fuse = f"{own}/line.py:Line", tmp_path / "fuse"
    words = f"compare {env} --task {env} --methods vic --seeds 2 --steps 3200 --task-steps 3200"
    words += f" --env-kwargs fuse={fuse} --task-kwargs fuse={fuse} --out {tmp_path}/"
    with monkeypatch.context() as patch:
        patch.setattr("etude.study.running._can_travel", lambda design: False)
        main(f"{words}here".split())
    pack = errands.packed
    monkeypatch.setattr(errands, "packed", lambda d: (pack(d), own.rename(tmp_path / "gone"))[0])
    main(f"{words}away --cluster {scheduler}".split())
    assert fuse.exists()
    for name in "results.json", "vic/seed-1-task/agent.safetensors":
        assert (tmp_path / "away" / name).read_bytes() == (tmp_path / "here" / name).read_bytes()


def test_any_executor_will_do_and_a_failed_job_is_reported():
    def broken():
        env = Switches()
        env.reward = lambda: 1 / (env.age - 20)
        return env

    options = {"seeds": 1, "steps": 3200, "task": broken, "task_steps": 1600, "progress": False}
    with ThreadPoolExecutor(1) as executor:
        study = etude.compare(Switches, "vic", executor=executor, **options)
        assert study["vic"]["outcomes"].mean > 1
        assert [failure.stage for failure in study.failures] == ["solve"] * 3
        assert "ZeroDivisionError" in study.failures[0].message
        with pytest.raises(etude.EnvError, match="One instance cannot go"):
            etude.compare(Switches(), "vic", executor=executor, seeds=1, progress=False)


def test_a_wrong_address_is_named():
    with pytest.raises(etude.SettingError, match="No Dask scheduler answers"):
        etude.compare(Switches, "vic", cluster="nonsense://here")
