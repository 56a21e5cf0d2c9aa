import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

import etude
from etude.core.variables import Layout
from etude.neural.moments import Moments
from etude.neural.replay import DEFAULT_BYTES, Replay, Sizes, capacity
from etude.worlds.naming import Catalogue


@given(st.integers(1, 4), st.integers(1, 40), st.integers(1, 60), st.integers(1, 5))
def test_a_segment_never_leaves_its_episode(copies, size, added, steps):
    """Rows are (copy, episode, time), so a good segment counts up in the last column alone."""
    rng, replay = np.random.default_rng(0), Replay(size, copies, Sizes(3, 1, 1, True))
    rows = np.column_stack([np.arange(copies), np.zeros((copies, 2))])
    endings = set()
    for _ in range(added):
        after, ended = rows + np.array([0, 0, 1]), rng.random(copies) < 0.3
        replay.add(
            np.arange(copies),
            before=rows,
            after=after,
            command=rows[:, 2:],
            terminated=ended,
            ended=ended,
        )
        endings |= set(map(tuple, after[ended]))
        rows = after + np.outer(ended, [0, 1, 0])
    for path, command, _, duration, terminated, span in zip(
        *replay.sample(rng, (50,), steps), strict=True
    ):
        assert (path[:, :2] == path[0, :2]).all()
        assert (path[:, 2] - command == np.minimum(np.arange(steps + 1), duration)).all()
        assert terminated == (tuple(path[-1]) in endings)
        assert duration == steps or terminated or path[-1, 2] == added
        assert (span[:, :2] == path[0, :2]).all() and span[0, 2] <= path[0, 2] < span[1, 2]
        last = [end for end in endings if end[:2] == tuple(path[0, :2])]
        assert tuple(span[1]) == (last[0] if last else tuple(path[1]))


def test_capacity():
    assert capacity(400_000, 3000, is_default=True) == DEFAULT_BYTES // 3000
    assert capacity(500_000, 3000, is_default=False) == 500_000
    with pytest.raises(etude.LimitError, match=r"needs 279.4 GB"):
        capacity(10**8, 3000, is_default=False)


def test_moments_survive_offsets_and_constants():
    """Columns: a large offset, a tiny scale, a constant, and one that wakes up halfway."""
    layout = Layout(Catalogue(spaces.Box(-np.inf, np.inf, (4,)), [{}]).select("obs"))
    moments, sign = Moments(layout), np.array([-1.0, 1.0])
    rows = np.column_stack([1e9 + sign / 8, 1e-6 * sign, [0.1, 0.1], [0, 0]])
    moments.add(rows, rows[::-1])
    assert moments.scale == pytest.approx([0.125, 1e-6, 1, 1])
    assert moments.step_size(layout) == pytest.approx(np.sqrt(8))
    rows[:, 3] = 4 * sign
    moments.add(rows, rows)
    assert moments.scale == pytest.approx([0.125, 1e-6, 1, np.sqrt(8)])
    stored = moments.centred(rows).astype(np.float32)
    encoded = moments.encoder(layout, centred=True)(np, stored)
    assert encoded[1] == pytest.approx([1, 1, 0, np.sqrt(2)])
