"""Time every feature, on a small input and one ten times larger. Use an idle machine.

python benchmarks/speed.py
python benchmarks/speed.py metra solve    # only the rows with these words

Each cell is a whole process. The first of a row compiles, and the rest find that in the cache.
"""

import argparse
import os
import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import gymnasium
import numpy as np
from timing import ETUDE, timed

import etude
from etude.core.networks import forward
from etude.methods.table import METHODS

BODY, GRID, STEPS = "Reacher-v5", "Taxi-v4", 4000
ARM = {"features": ["obs[0:2]", "obs[2:4]"]}  # Reacher's own would give focus ten targets
SLOW = f"{Path(__file__).resolve().with_name('worlds.py')}:Slow"
FOLDERS = (f"run-{number}" for number in count())

_HALF_DONE = """
import etude
def stop(row):
    if row["steps"] >= {steps} / 2:
        raise SystemExit
etude.discover({env!r}, "metra", steps={steps}, out={out!r}, callback=stop, progress=False)
"""


class Call(NamedTuple):
    command: str
    first: str
    options: dict[str, object]

    def in_shell(self) -> list[str]:
        words = [*ETUDE, self.command, self.first]
        for name, value in self.options.items():
            words += [f"--{name}", *map(str, value if isinstance(value, list) else [value])]
        return words

    def in_python(self) -> list[str]:
        name, first = {"report": "write_report"}.get(self.command, self.command), repr(self.first)
        if self.command == "evaluate":
            first = f"etude.load({first}), {BODY!r}"
        return [sys.executable, "-c", f"import etude; etude.{name}({first}, **{self.options!r})"]


def skills(count: int) -> str:
    if not Path(out := f"skills-{count}").exists():
        options = {"method": "diayn", "skills": count, "steps": STEPS, "out": out}
        timed(Call("discover", BODY, options).in_shell(), env=os.environ)
    return out


def half_done(steps: int) -> str:
    code = _HALF_DONE.format(env=BODY, steps=steps, out=(out := next(FOLDERS)))
    timed([sys.executable, "-c", code], env=os.environ)
    return out


def discovery(env: str, method: str, steps: int, **more: object) -> Callable[[int], Call]:
    return lambda n: Call("discover", env, {"method": method, "steps": n * steps, **more})


def rows() -> Iterator[tuple[str, Callable[[int], Call]]]:
    """Each call takes the input's size: 1 or 10."""
    yield "check; Reacher, Humanoid", lambda n: Call("check", BODY if n == 1 else "Humanoid-v5", {})
    for name, entry in METHODS.items():
        yield f"discover {name}", discovery(BODY, name, STEPS, **ARM)
        if "tabular" in entry.engines:
            yield f"discover {name} in tables", discovery(GRID, name, 5 * STEPS)
    yield "discover on Humanoid", discovery("Humanoid-v5", "metra", STEPS)
    yield "discover at 2 ms a step", discovery(SLOW, "metra", STEPS // 2)
    yield "solve", lambda n: Call("solve", BODY, {"skills": skills(4), "steps": n * STEPS})
    yield "evaluate; 48 episodes", lambda n: Call("evaluate", skills(4), {"episodes": 48 * n})
    yield "report; 4 skills", lambda n: Call("report", skills(4 * n), {})
    yield "resume; half of 12,800 steps", lambda n: Call("resume", half_done(n * 12_800), {})
    study = {"methods": ["metra"], "seeds": 2}
    yield "compare; 2 seeds", lambda n: Call("compare", BODY, study | {"steps": n * STEPS})


def time_row(call: Callable[[int], Call]) -> str:
    costs = []
    for size in 1, 10:
        for form in Call.in_shell, Call.in_python:
            given = call(size)
            if form is Call.in_shell and given.command in ("discover", "solve", "compare"):
                given.options["out"] = next(FOLDERS)
            costs.append(timed(form(given), env=os.environ))
    seconds = " | ".join(f"{cost.seconds:.1f}" for cost in costs)
    return f"{seconds} | {costs[2].cores:.1f} | {max(cost.megabytes for cost in costs):.0f}"


def microseconds(call: Callable[[], object]) -> float:
    number, _ = timeit.Timer(call).autorange()
    return 1e6 * min(timeit.repeat(call, number=number, repeat=3)) / number


def time_calls(width: int) -> dict[str, float]:
    method = etude.METRA(learner=etude.SAC(width=width))
    found, env = etude.discover(BODY, method, steps=16, progress=False), gymnasium.make(BODY)
    obs, info = env.reset(seed=0)
    z, task = found.space.sample(), etude.SkillEnv(env.unwrapped, found)
    task.reset(seed=0)
    execution, x = found.start(z, obs, info), np.ones(len(found.actor[0][0]), np.float32)
    calls = {
        "a bare forward pass": lambda: forward(np, found.actor, x),
        "act": lambda: execution.act(obs, info),
        "start": lambda: found.start(z, obs, info),
        "Reacher's own 10 steps": lambda: [env.unwrapped.step(np.zeros(2)) for _ in range(10)],
        "SkillEnv.step, over them": lambda: task.step(z),
        "save": lambda: found.save("skills.safetensors"),
        "load": lambda: etude.load("skills.safetensors"),
    }
    return {name: microseconds(call) for name, call in calls.items()}


def main(words: list[str]) -> None:
    seconds = statistics.median(timed([*ETUDE, "--help"]).seconds for _ in range(5))
    print(f"etude --help: {seconds:.2f} s\n")
    print("| Seconds | Command | Python | Command, 10× | Python, 10× | Cores | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for label, call in rows():
        if not words or {*words} & {*label.replace(";", "").split()}:
            os.environ["JAX_COMPILATION_CACHE_DIR"] = str(Path(next(FOLDERS)).resolve())
            print(f"| {label} | {time_row(call)} |", flush=True)
    # Last, since a child's peak memory starts from its parent's.
    small, large = time_calls(128), time_calls(424)
    print("\n| Microseconds | 2 × 128 | 2 × 424: ten times the weights |\n|---|--:|--:|")
    for name in small:
        print(f"| {name} | {small[name]:,.0f} | {large[name]:,.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(parser.parse_args().words)
