"""Kill runs at random moments, resume them, and compare them with unbroken ones.

python benchmarks/kills.py --kills 50

A third of the kills wait for a checkpoint to be half written. A resumed run is killed again, so
that it takes several kills to finish one. The last column is the checkpoints' share of a run.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
from timing import ETUDE

import etude
from etude.runs.folder import RunFolder

RUNS = {
    "tabular": ("etude/FourRooms-v0", "focused-vic", {"preset": "paper", "steps": 60_000_000}),
    "joint": ("etude/Maze-v0", "metra", {"steps": 64_000}),
    "incremental": ("etude/Maze-v0", "continual", {"steps": 96_000}),
}


def unbroken(kind: str, out: Path) -> float:
    """The share of its time that goes into checkpoints."""
    env, method, arguments = RUNS[kind]
    save, seconds, began = RunFolder.save, [], time.perf_counter()

    def timed(*given: object) -> None:
        start = time.perf_counter()
        save(*given)
        seconds.append(time.perf_counter() - start)

    with mock.patch.object(RunFolder, "save", timed):
        etude.discover(env, method, out=out, progress=False, **arguments)
    return sum(seconds) / (time.perf_counter() - began)


def saved_steps(folder: RunFolder) -> int:
    from etude.core.arrays import read_arrays

    if not folder.checkpoint_file.exists():
        return 0
    return json.loads(read_arrays(folder.checkpoint_file, "checkpoint")[1])["steps"]


def kill(kind: str, folder: RunFolder, rng: np.random.Generator) -> str | None:
    """When the kill came, or None if the run was quicker."""
    env, method, arguments = RUNS[kind]
    flags = [f"--{name}={value}" for name, value in arguments.items()]
    command = ["discover", env, "--method", method, "--out", folder.path, *flags]
    command = ["resume", folder.path] if folder.config_file.exists() else command
    partial, before = folder.path / ".checkpoint.safetensors.partial", saved_steps(folder)
    partial.unlink(missing_ok=True)
    waits, due = rng.random() < 1 / 3, time.monotonic() + rng.uniform(1, 12)
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*ETUDE, *command], **pipes) as process:
        while process.poll() is None and not (
            partial.exists() if waits else time.monotonic() > due
        ):
            time.sleep(0.001)
        process.kill()
        said = re.search(r"Resuming from step ([\d,]+)", process.stderr.read())
    assert process.returncode in (0, -9), f"{command} failed"
    assert not said or int(said[1].replace(",", "")) == before, "it did not use the last checkpoint"
    return None if process.returncode == 0 else "mid-save" if partial.exists() else "elsewhere"


def trial(kind: str, kills: int, root: Path, rng: np.random.Generator) -> str:
    share, moments, runs = unbroken(kind, root / kind), [], 0
    while len(moments) < kills:
        folder, runs = RunFolder(root / f"{kind}-{runs}"), runs + 1
        while len(moments) < kills and (moment := kill(kind, folder, rng)):
            moments.append(moment)
        if folder.config_file.exists():
            etude.resume(folder.path, progress=False)
        else:
            unbroken(kind, folder.path)
        for name in "skills.safetensors", "metrics.jsonl":
            same = (folder.path / name).read_bytes() == (root / kind / name).read_bytes()
            assert same, f"{folder.path / name} differs"
    return f"| {kind} | {kills} | {moments.count('mid-save')} | {runs} | {share:.1%} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    counts = map(len, np.array_split(range(parser.parse_args().kills), len(RUNS)))
    print("| Run | Kills | Mid-save | Runs, all identical | Checkpoints |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for seed, (kind, count) in enumerate(zip(RUNS, counts, strict=True)):
            print(trial(kind, count, Path(folder), np.random.default_rng(seed)), flush=True)
