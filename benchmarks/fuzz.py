"""Damaged skill files, maps and study files: each must load, or get one of etude's errors.

python benchmarks/fuzz.py
"""

import argparse
import json
import random
import re
import resource
import signal
import struct
import tempfile
import traceback
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np

import etude
from etude.envs import maps
from etude.study import design, file

KINDS = ("skills", "map", "study")
SECONDS, BYTES = 10, 1 << 30  # for each file, after which the alarm kills; of memory, to add

STUDY = b"""env = "etude/ForageWorld-v0"
task_kwargs = {task = true}
seeds = [0, 1]
steps = "200k"
features = ["position"]
[methods.vic]
[methods.mild]
method = "focused-vic"
penalty = 2
tables = {refits = 3}
"""
VALUES = [0, -1, 1, 2, 257, 10**6, 2**63, 1e308, 0.5, "", "x", None, True, [], [0], {}, [[]]]
WORDS = [b"\0", b"\r", b"\n", b"\xff", b"[", b"]", b'"', b"=", b".", b"9" * 30, b"-1", b"T", b"nan"]


def damaged(data: bytes, rng: random.Random) -> bytes:
    """Cut, overwritten, lengthened or repeated at one place."""
    start = rng.randrange(len(data))
    stop = start + rng.choice((0, 1, 1, 3, 20, len(data)))
    piece = rng.choice(
        (b"", rng.randbytes(1), rng.choice(WORDS), data[start:stop] * rng.choice((2, 9)))
    )
    return data[:start] + piece + data[stop:]


def altered(tree: object, rng: random.Random) -> object:
    """JSON with one value replaced or removed."""
    if not (isinstance(tree, dict | list) and tree) or rng.random() < 0.05:
        return rng.choice(VALUES)
    key = rng.choice(list(tree) if isinstance(tree, dict) else range(len(tree)))
    if rng.random() < 0.1:
        del tree[key]
    else:
        tree[key] = altered(tree[key], rng)
    return tree


def damaged_skills(data: bytes, rng: random.Random) -> bytes:
    """Most bytes are only weights, so the headers get most of the damage."""
    if rng.random() < 0.2:
        return damaged(data, rng)
    end = 8 + struct.unpack_from("<Q", data)[0]
    outer = json.loads(data[8:end])
    entry = outer[rng.choice([name for name in outer if name != "__metadata__"])]
    if (way := rng.random()) < 0.7:
        ours = outer["__metadata__"]
        ours["etude"] = json.dumps(altered(json.loads(ours["etude"]), rng))
    elif way < 0.8:
        entry["shape"] = rng.choice(
            ([1, *entry["shape"]], entry["shape"][::-1], [int(np.prod(entry["shape"]))])
        )
    elif way < 0.9:
        entry["dtype"] = rng.choice("FIU") + re.sub(r"\D", "", entry["dtype"])
    else:
        outer[rng.choice(("x", "actor/9/0", "dropped/mean"))] = outer.pop(rng.choice(list(outer)))
    header = json.dumps(outer).encode()
    return struct.pack("<Q", len(header)) + header + data[end:]


def use(kind: str, path: Path) -> None:
    if kind == "map":
        env = gymnasium.make("etude/Grid-v0", map=path, disable_env_checker=True)
        env.reset(seed=0)
        env.step(0)
    elif kind == "study":
        arguments = file.read(path)
        design.labelled(arguments["methods"])
        design.seed_list(arguments.get("seeds", 1))
    else:
        skills = etude.load(path)
        rows = np.zeros((1, skills.inputs.width))
        memory = skills.begin(skills.header.prior.sample(np.random.default_rng(0), 1), rows)
        commands, stops = skills.behave(memory, 0, rows)
        skills.header.actions.decode(np.where(stops[:, None], 0, commands))


def try_many(kind: str, sets: list[etude.Skills], folder: Path, count: int) -> Counter[str]:
    """How many were loaded and refused; anything else is counted under its traceback."""
    path, samples = folder / "sample", [STUDY] if kind == "study" else [maps.MUD_WORLD.encode()]
    if kind == "skills":
        samples = [(skills.save(path), path.read_bytes())[1] for skills in sets]
    rng, outcomes = random.Random(0), Counter()
    for _ in range(count):
        path.write_bytes(
            (damaged_skills if kind == "skills" else damaged)(rng.choice(samples), rng)
        )
        signal.alarm(SECONDS)
        try:
            use(kind, path)
            outcomes["loaded"] += 1
        except etude.EtudeError:
            outcomes["refused"] += 1
        except Exception:
            outcomes[traceback.format_exc(limit=-2)] += 1
        finally:
            signal.alarm(0)
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10_000, help="of each kind")
    count = parser.parse_args().count
    cases = [("etude/ForageWorld-v0", "focused-vic", 8000), ("etude/Maze-v0", "dads", 16)]
    cases += [("etude/Maze-v0", "vic", 16), ("etude/Maze-v0", "continual", 768)]
    cases += [("etude/Tabletop-v0", etude.Focus(etude.METRA(stop=True)), 800)]
    cases += [("etude/Tabletop-v0", "focused-diayn", 16)]
    sets = [etude.discover(env, name, steps=steps, progress=False) for env, name, steps in cases]
    sets += [each.only([0]) for each in sets if each.header.prior.kind == "discrete"]  # as pruned
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + BYTES,) * 2)
    with tempfile.TemporaryDirectory() as folder:
        for kind in KINDS:
            for outcome, times in try_many(kind, sets, Path(folder), count).most_common():
                print(f"{kind}: {times} {outcome}", flush=True)
