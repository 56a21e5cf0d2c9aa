import os
from pathlib import Path

import pytest
from hypothesis import settings
from toys import Point, Switches, Yard, discover

import etude
from etude.neural import device

# The processes that tests start share what they compile, and leave the user's own cache alone.
os.environ["XDG_CACHE_HOME"] = str(Path(__file__).parents[1] / ".pytest_cache")
device.start()  # as in a run of its own, before any test can start JAX with more threads
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def point_skills():
    return discover(Point, "metra")


@pytest.fixture(scope="session")
def good_skills():
    return discover(Point, "metra", 16_000)


@pytest.fixture(scope="session")
def stopping_skills():
    return discover(Yard, etude.Focus(etude.METRA(stop=True)), 24_000)


@pytest.fixture(scope="session")
def switch_skills():
    return discover(Switches, "focused-vic", steps=16_000)
