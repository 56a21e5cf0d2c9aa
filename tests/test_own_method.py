"""Methods from outside the package."""

from pathlib import Path

import numpy as np
import pytest
from toys import Point, Switches, discover, execute, same_arrays

import etude

EXAMPLE = Path(__file__).parents[1] / "examples" / "own_method.py"


class Stopping(Switches):
    def move(self, action):
        if self.age == 10:
            raise KeyboardInterrupt


class Unfinished(etude.Objective):
    pass


def test_the_example_learns_and_is_found_again(tmp_path):
    assert len(EXAMPLE.read_text().splitlines()) < 60
    skills = discover(Point, f"{EXAMPLE}:Axes", 16_000, out=tmp_path)
    ends = np.array([execute(skills, z, Point())[0][-1] for z in range(4)])
    assert (ends / 3).round().clip(-1, 1).tolist() == [[1, 0], [0, 1], [-1, 0], [0, -1]]
    (tmp_path / "skills.safetensors").unlink()
    assert same_arrays(etude.resume(tmp_path, progress=False), skills)


def test_a_subclass_with_a_built_in_name_is_never_resumed_as_the_built_in(tmp_path):
    class VIC(etude.VIC):
        pass

    with pytest.raises(KeyboardInterrupt):
        discover(Stopping, VIC(noise=0.1), out=tmp_path)
    with pytest.raises(etude.SettingError, match="Pass it again"):
        etude.resume(tmp_path, Switches)
    with pytest.raises(etude.SettingError, match="other settings"):
        etude.resume(tmp_path, Switches, method=VIC())
    assert etude.resume(tmp_path, Switches, method=VIC, progress=False).header.method == "vic"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (f"{EXAMPLE}:Axis", "Did you mean 'Axes'"),
        ("nowhere.py:Axes", "There is no file"),
        ("toys:Point", "not a subclass"),
        ("test_own_method:Unfinished", "must define init, loss, prior, reward"),
    ],
)
def test_a_wrong_location_is_named(name, message):
    with pytest.raises(etude.SettingError, match=message):
        discover(Point, name)
