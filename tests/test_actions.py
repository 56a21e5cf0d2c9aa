import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

import etude
from etude.core.actions import Actions
from etude.core.networks import Encoder, command, init_layers, policy
from etude.skills.reflex import Reflex
from etude.worlds.spaces import describe_actions, require_actions


@st.composite
def boxes(draw):
    dtype = draw(st.sampled_from([np.float32, np.float64, np.int32]))
    shape = draw(st.sampled_from([(), (1,), (3,), (2, 2)]))
    low, width = draw(st.floats(-1e3, 1e3)), draw(st.floats(0, 1e3))
    return spaces.Box(np.full(shape, low, dtype), np.full(shape, low + width, dtype), shape, dtype)


SPACES = st.recursive(
    boxes()
    | st.builds(spaces.Discrete, st.integers(1, 4), start=st.integers(-3, 3))
    | st.just(spaces.MultiDiscrete([2, 3], start=[-1, 5]))
    | st.just(spaces.MultiBinary([1, 2])),
    lambda inner: (
        st.lists(inner, min_size=1, max_size=2).map(spaces.Tuple)
        | st.dictionaries(st.sampled_from("ab"), inner, min_size=1).map(spaces.Dict)
    ),
    max_leaves=4,
)


@given(SPACES)
def test_every_command_is_a_legal_action_even_after_saving(space):
    actions = Actions.model_validate_json(describe_actions(space).model_dump_json())
    commands = actions.random(np.random.default_rng(0), 8)
    commands[0, :-1], commands[1, :-1] = -1, 1
    assert all(action in space for action in actions.decode(commands))
    require_actions(space, actions)


@given(SPACES)
def test_a_reflex_decodes_as_a_batch_does(space):
    actions, rng = describe_actions(space), np.random.default_rng(0)
    actor = init_layers(rng, [3, 8, 2 * actions.dimensions + actions.choices])
    encoder = Encoder(np.arange(3), np.zeros(3, bool), np.zeros(3), np.ones(3))
    for row in rng.normal(size=(4, 3)):
        action = Reflex(encoder, actor, actions)(row, 0)
        chosen = policy(np, actor, encoder(np, row[None]), actions.dimensions)
        (expected,) = actions.decode(command(chosen))
        assert action in space
        assert type(action) is type(expected)
        assert np.allclose(*(spaces.flatten(space, each) for each in (action, expected)), atol=1e-3)


def test_the_unit_interval_spans_the_bounds():
    space = spaces.Box(np.array([0.0, -5, 3]), np.array([1.0, 20, 3]), dtype=np.float64)
    decoded = describe_actions(space).decode(
        np.array([[-1, -1, -1, 0], [0, 0, 0, 0], [1, 1, 1, 0]])
    )
    assert np.array(decoded).tolist() == [[0, -5, 3], [0.5, 7.5, 3], [1, 20, 3]]


def test_choices_enumerate_every_combination():
    actions = describe_actions(spaces.Tuple([spaces.Discrete(3, start=-1), spaces.Discrete(2)]))
    decoded = actions.decode(np.arange(actions.choices)[:, None])
    assert sorted(decoded) == [(a, b) for a in (-1, 0, 1) for b in (0, 1)]


@pytest.mark.parametrize("bound", [np.inf, np.finfo(np.float32).max])
def test_unbounded_actions_need_action_bounds(bound):
    space = spaces.Box(-bound, bound, (2,))
    with pytest.raises(etude.EnvError, match="action_bounds"):
        describe_actions(space)
    actions = describe_actions(space, (-2, [1, 3]))
    assert (actions.low, actions.high) == ((-2, -2), (1, 3))
    require_actions(space, actions)


@pytest.mark.parametrize("bounds", [(1, -1), (2, 3), (0, [1, 2, 3]), 5, (np.nan, 1)])
def test_bad_action_bounds(bounds):
    with pytest.raises(etude.SettingError, match="action_bounds"):
        describe_actions(spaces.Box(-1, 1, (2,)), bounds)


def test_too_many_combinations():
    with pytest.raises(etude.LimitError, match="1,048,576 combinations"):
        describe_actions(spaces.MultiBinary(20))


@pytest.mark.parametrize(
    "other", [spaces.Box(-1, 1, (3,)), spaces.Box(0, 1, (2,)), spaces.Discrete(2)]
)
def test_another_action_space_is_refused(other):
    with pytest.raises(etude.EnvError, match="not the one that the skills were made for"):
        require_actions(other, describe_actions(spaces.Box(-1, 1, (2,))))
