"""Names, defaults, and reading observations."""

import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

import etude
from etude.core.networks import Encoder
from etude.core.variables import Layout
from etude.worlds.naming import Catalogue


def box(*shape):
    return spaces.Box(-9, 9, shape)


ROBOT = spaces.Dict(
    arm=spaces.Dict(q=box(2), v=box(2)),
    observation=box(5),
    pair=spaces.Tuple([spaces.Discrete(3), box(2), box()]),
    grid=box(2, 2),
)
OBS = {
    "pair": (2, np.array([7, 8]), 9),
    "observation": np.arange(5),
    "grid": np.array([[1, 2], [3, 4]]),
    "arm": {"v": [3, 4], "q": [1, 2]},
}
INFO = {"x_position": 0.5, "pose": {"xy": [5, 6]}, "label": "text"}
IMAGE = spaces.Box(0, 255, (16, 16, 3), np.uint8)


def read(variables, obs, info=None):
    layout = Layout(variables)
    row = np.empty(layout.width)
    layout.read(obs, info, row)
    return row.tolist()


def names(variables):
    return [variable.name for variable in variables]


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("arm.q", [1, 2]),
        ("arm", [1, 2, 3, 4]),
        ("observation[2:4]", [2, 3]),
        (" observation[ -2 : ] ", [3, 4]),
        ("observation[-1]", [4]),
        ("pair[1]", [7, 8]),
        ("pair[1][1]", [8]),
        ("pair[1:3]", [7, 8, 9]),
        ("grid[1]", [3, 4]),
        ("info.x_position", [0.5]),
        ("info.pose.xy[1]", [6]),
    ],
)
def test_a_name_picks_its_numbers(name, numbers):
    assert read(Catalogue(ROBOT, [INFO]).select(name), OBS, INFO) == numbers


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("arm.qq", "Did you mean 'arm.q'"),
        ("observation[5]", "has 5 entries"),
        ("observation[3:9]", "out of range"),
        ("observation[2:2]", "empty"),
        ("arm[0]", "name its keys"),
        ("info.label", "no variable 'info.label'"),
        ([0, 1], "Name one or more"),
        ([], "Name one or more"),
    ],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(etude.VariableError, match=message):
        Catalogue(ROBOT, [INFO]).select(name)


@given(st.integers(-8, 8), st.integers(-8, 8))
def test_slices_agree_with_numpy(start, stop):
    obs, catalogue = np.arange(8.0), Catalogue(box(8), [{}])
    if len(obs[start:stop]):
        assert read(catalogue.select(f"obs[{start}:{stop}]"), obs) == obs[start:stop].tolist()
    else:
        with pytest.raises(etude.VariableError):
            catalogue.select(f"obs[{start}:{stop}]")


def test_defaults():
    body = Catalogue(box(4), [{"x_position": 0, "y_position": 0}, {"x_position": 0.1}])
    assert [(v.name, v.kind) for v in body.roles().features] == [("info.x_position", "real")]
    assert names(body.roles().observe) == ["obs"]
    assert names(body.roles(coverage="obs[0]").features) == ["obs[0]"]
    assert names(body.roles(features="obs[1]").coverage) == ["obs[1]"]
    assert names(Catalogue(box(4), [{}]).roles().coverage) == ["obs"]


def test_default_features_make_room_for_named_targets():
    flat = Catalogue(spaces.MultiDiscrete([5, 5, 2]), [{}])
    assert names(flat.roles().features) == ["obs[0]", "obs[1]", "obs[2]"]
    assert names(flat.roles(targets=["obs[0:2]"]).features) == ["obs[0:2]", "obs[2]"]


@pytest.mark.parametrize(
    "member",
    [IMAGE, spaces.Text(5), spaces.Sequence(box(1)), spaces.Graph(box(1), None), box(3, 32, 32)],
)
def test_an_unusable_member_is_named_and_can_be_left_out(member):
    catalogue = Catalogue(spaces.Dict(odd=member, xy=box(2), goal=box(2)), [{}])
    with pytest.raises(etude.VariableError, match=r"'odd' is a.*`observe`"):
        catalogue.roles()
    assert names(catalogue.roles(observe="xy").features) == ["goal", "xy"]


def test_an_info_key_that_a_reset_lacks_is_named():
    with pytest.raises(etude.VariableError, match=r"'info.speed'.*missing after reset"):
        Catalogue(box(1), [{}, {"speed": 1.0}]).select("info.speed")


def test_reading_names_what_is_missing_or_misshapen():
    catalogue = Catalogue(ROBOT, [INFO])
    with pytest.raises(etude.VariableError, match=r"'arm.q' is missing"):
        read(catalogue.select("arm.q"), {"arm": {}})
    with pytest.raises(etude.VariableError, match="2 numbers, but the environment gave 3"):
        read(catalogue.select("arm.q"), {"arm": {"q": [1, 2, 3]}})
    with pytest.raises(etude.VariableError, match="pass `info`"):
        read(catalogue.select("info.x_position"), OBS)


def test_categories_are_one_hot_and_coordinates_standardised():
    space = spaces.Tuple([spaces.Discrete(5, start=10), box(1), spaces.MultiBinary(1)])
    layout = Layout(Catalogue(space, [{}]).select("obs"))
    encoder = Encoder.of(layout, mean=np.array([0, 1e9, 0]), scale=np.array([1, 0.5, 1]))
    assert encoder(np, np.array([13, 1e9 + 1, 1])).tolist() == [0, 0, 0, 1, 0, 2, 0, 1]
    with pytest.raises(etude.VariableError, match=r"obs\[0\] is 15 now, outside its space"):
        layout.check(np.array([[15.0, 0, 0]]), "now")


def test_distances():
    space = spaces.Tuple([spaces.Discrete(9), spaces.MultiDiscrete([9, 9]), spaces.MultiBinary(2)])
    category, coordinates, bits = Catalogue(space, [{}]).select("obs")
    assert category.distance(np.array([1]), np.array([8])) == 1
    assert coordinates.distance(np.array([0, 0]), np.array([3, 4])) == 5
    assert bits.distance(np.array([0, 0]), np.array([1, 1])) == 1
