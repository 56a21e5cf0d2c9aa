"""Time a command from start to exit."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

ETUDE = [sys.executable, "-m", "etude"]
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
COLD = os.environ | {"JAX_ENABLE_COMPILATION_CACHE": "false"}  # times include compilation


class Cost(NamedTuple):
    seconds: float
    cores: float  # processor time over wall-clock time
    megabytes: float  # peak resident memory, on Linux

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cores:.1f} cores, {self.megabytes:.0f} MB"


def timed(command: list[str | Path], cwd: Path | None = None, env: Mapping = COLD) -> Cost:
    began = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    if status:
        sys.exit(f"Failed: {command}")
    return Cost(seconds, (usage.ru_utime + usage.ru_stime) / seconds, usage.ru_maxrss / 1024)
