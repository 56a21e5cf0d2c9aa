import numpy as np
import pytest
from toys import Point, Switches, discover, steady

import etude
from etude.skills.base import Attempt
from etude.skills.network import NetworkSkills


def kinds(skills, env):
    verdict = etude.evaluate(skills, env).verdict
    assert verdict.passed == (not any(finding.remedy for finding in verdict.findings))
    return verdict.passed, {finding.kind: finding.text for finding in verdict.findings}


def test_good_skills_pass_without_a_note(good_skills):
    assert kinds(good_skills, Point) == (True, {})


@pytest.mark.parametrize("seed", range(8))
def test_untrained_skills_fail(good_skills, seed):
    passed, found = kinds(good_skills.untrained(np.random.default_rng(seed)), Point)
    assert not passed and "not better" in found


def test_skills_that_are_not_told_which_to_be_fail(good_skills):
    weight = good_skills.arrays["actor/0/0"] * np.array([[1], [1], [0], [0]], np.float32)
    passed, found = kinds(
        NetworkSkills(good_skills.header, good_skills.arrays | {"actor/0/0": weight}), Point
    )
    assert not passed and "All the skills do the same" in found["not better"]


@pytest.mark.parametrize("is_seeded", [True, False])
def test_features_that_are_noise_fail(good_skills, is_seeded):
    stray = np.random.default_rng(0)

    class Noisy(Point):
        def observe(self):
            return (self.np_random if is_seeded else stray).normal(size=2)

    passed, found = kinds(good_skills, Noisy)
    assert not passed and ("no control" if is_seeded else "not better") in found


@pytest.mark.parametrize(("push", "passes"), [(0.99, True), (0.001, False)])
def test_where_walls_stop_every_skill_chained_ones_must_be_quick(point_skills, push, passes):
    class Boxed(Point):
        limit = 200

        def move(self, action):
            self.position = self.position + 0.01 * action if self.age < 50 else np.ones(2)

    skills = steady(point_skills, (push, push), (push, push))
    changes = {"attempts": (Attempt(phase=0, kept=True),), "horizon": 200}
    assert (
        kinds(type(skills)(skills.header.model_copy(update=changes), skills.arrays), Boxed)[0]
        == passes
    )


def test_idle_and_duplicate_skills_and_falls_are_named(point_skills):
    skills = steady(point_skills, (0.9, 0), (0, 0), (-0.9, 0), (0, 0.9), (-0.9, 0.01))
    _, found = kinds(skills, Point(pit=1))
    assert found["idle"].endswith(": 1.") and found["duplicate"].endswith(": 2 and 4.")
    assert "20% of the episodes" in found["falls"]


def test_side_effects_are_named_by_variable(switch_skills):
    assert "side effects" not in kinds(switch_skills, Switches)[1]
    passed, found = kinds(discover(Switches, "dusdi", 16_000), Switches)
    assert passed and "pos" in found["side effects"]
