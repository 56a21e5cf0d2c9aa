"""Skill files."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from toys import Point, Switches, execute

import etude
from etude.core.arrays import write_arrays

ACT = """
import json, sys
import etude
z, seen = json.load(sys.stdin)
run = etude.load("skills.safetensors").start(z, seen[0])
print(json.dumps([run.act(obs).tolist() for obs in seen[:-1]]))
assert not {"jax", "numba", "mujoco"} & set(sys.modules)
"""


@pytest.fixture(scope="module", params=["point_skills", "switch_skills"])
def saved(request, tmp_path_factory):
    skills, path = request.getfixturevalue(request.param), tmp_path_factory.mktemp("x") / "skills"
    skills.save(path)
    return skills, path


def test_a_copy_acts_alike_without_the_engines(saved, tmp_path):
    skills, path = saved
    z, env = (1, Switches()) if skills.header.engine == "tabular" else ([0.6, 0.8], Point())
    seen, actions = execute(skills, z, env)
    shutil.copy(path, tmp_path / "skills.safetensors")
    given = json.dumps([z, seen], default=lambda array: array.tolist())
    output = subprocess.check_output(
        [sys.executable, "-c", ACT], input=given, text=True, cwd=tmp_path
    )
    assert actions and json.loads(output) == np.array(actions).tolist()


@given(st.data())
def test_a_truncated_file_gets_a_plain_error(saved, data):
    content, cut = saved[1].read_bytes(), saved[1].with_name("cut")
    cut.write_bytes(content[: data.draw(st.integers(0, len(content) - 1))])
    with pytest.raises(etude.FileError, match="cut short"):
        etude.load(cut)


def test_a_damaged_header_loads_or_gets_a_plain_error(saved):
    content, damaged = saved[1].read_bytes(), saved[1].with_name("damaged")
    rng, refused = np.random.default_rng(0), 0
    for _ in range(500):
        changed = bytearray(content)
        changed[rng.integers(8 + int.from_bytes(content[:8], "little"))] = rng.choice(
            list(b"019-a")
        )
        damaged.write_bytes(changed)
        try:
            etude.load(damaged)
        except etude.FileError:
            refused += 1
    assert refused > 400


def test_missing_and_misshapen_arrays(saved, tmp_path):
    skills = saved[0]
    for name in skills.arrays.keys() - {"model/log_multiplier", "model/step_size"}:
        others = {key: array for key, array in skills.arrays.items() if key != name}
        for arrays in others, others | {name: np.zeros((3, 1, 2))}:
            write_arrays(tmp_path / "bad", arrays, skills.header.model_dump_json())
            with pytest.raises(etude.FileError, match="damaged"):
                etude.load(tmp_path / "bad")


def test_foreign_newer_and_missing_files(tmp_path):
    safetensors.numpy.save_file({"weight": np.zeros(1)}, tmp_path / "foreign")
    write_arrays(tmp_path / "newer", {}, '{"content": "skills", "format": 99, "new": 1}')
    write_arrays(tmp_path / "checkpoint", {}, '{"content": "checkpoint", "format": 1}')
    for name, message in {
        "foreign": "not an etude skill file",
        "newer": "format 99.*Upgrade",
        "checkpoint": "not skills",
        "absent": "There is no skill file",
        "": "etude resume",
    }.items():
        with pytest.raises(etude.FileError, match=message):
            etude.load(tmp_path / name)
