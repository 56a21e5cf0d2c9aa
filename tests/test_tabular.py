"""What the tabular engine learns."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from gymnasium import spaces
from toys import Switches, Toy, discover, execute

import etude
from etude.tabular import experience, plans
from etude.worlds.source import find

TAXI = f"{Path(__file__).parents[1]}/examples/taxi.py:make_taxi"


def targets(skills):
    return [skills.target(z) for z in range(skills.space.n)]


def test_the_lamp_is_lit_by_the_long_way_and_the_agent_returns(switch_skills):
    assert targets(switch_skills) == ["lamp"] * 2 + ["pos"] * 12 + ["vase"] * 2
    for seed in range(10):
        seen, _ = execute(switch_skills, 1, Switches(), seed)
        assert (seen[-1]["lamp"], seen[-1]["vase"]) == (1, 0)
        assert seen[-1]["pos"].tolist() == seen[0]["pos"].tolist()


def test_position_skills_spread_out_and_touch_nothing(switch_skills):
    ends = [execute(switch_skills, z, Switches())[0][-1] for z in range(2, 14)]
    places = {tuple(end["pos"]) for end in ends}
    assert len(places) == 12 and {(0, 4), (4, 4)} <= places
    assert not any(end["lamp"] or end["vase"] for end in ends)


def test_evaluation_sees_side_effects_only_in_untrained_skills(switch_skills):
    evaluation = etude.evaluate(switch_skills, Switches)
    assert evaluation.trained.side_effect_rate == 0 < evaluation.untrained.side_effect_rate
    assert evaluation.per_skill[1].changed == {"lamp": 1, "pos": 0, "vase": 0}
    assert evaluation.better_than_untrained


def test_a_stopped_skill_stays_stopped_and_so_does_one_in_an_unknown_state(switch_skills):
    start = {"pos": np.array([0, 0]), "lamp": 0, "vase": 0}
    run = switch_skills.start(1, start)
    assert run.act(start) is not None
    assert run.act({**start, "pos": np.array([9, 9])}) is None
    assert run.act(start) is None
    stuck = switch_skills.start(1, start)
    assert sum(stuck.act(start) is not None for _ in range(300)) == 200  # the horizon


def test_slips_are_recovered_from():
    skills = discover(lambda: Switches(slip=0.1), "focused-vic", 48_000, targets=["lamp"])
    fetch = etude.evaluate(skills, lambda: Switches(slip=0.1), episodes=200).per_skill[1]
    assert fetch.changed["lamp"] > 0.97 and fetch.changed["pos"] < 0.03
    assert fetch.changed["vase"] < 0.2


def test_plain_vic_ends_in_distinct_states_and_avoids_the_pit():
    skills = discover(Switches, "vic", 16_000, env_kwargs={"pit": (2, 2)})
    scores = etude.evaluate(skills, Switches, env_kwargs={"pit": (2, 2)}).trained
    assert (scores.outcomes, scores.fall_rate) == (16, 0)
    assert skills.target(0) is None


def test_on_ice_skills_prefer_places_that_are_safe_to_reach():
    skills = discover("FrozenLake8x8-v1", "vic", 100_000, skills=8)
    scores = etude.evaluate(skills, "FrozenLake8x8-v1", episodes=400).trained
    assert scores.outcomes > 7 and scores.fall_rate < 0.08


def test_taxi_carries_the_passenger_to_both_free_stands_and_returns():
    skills, env = discover(TAXI, "focused-vic", 48_000), find(TAXI).make()
    assert skills.header.uncontrolled == ("destination",)
    carriers = [z for z, target in enumerate(targets(skills)) if target == "passenger"]
    for seed in range(40):
        runs = [execute(skills, z, env, seed)[0] for z in carriers]
        start = runs[0][0]
        reached = {run[-1]["passenger"] for run in runs if (run[-1]["taxi"] == start["taxi"]).all()}
        assert reached == {0, 1, 2, 3, 4} - {start["destination"]}


class Lock(Toy):
    """One action of four advances; the others start over. Random play never gets far."""

    observation_space = spaces.Discrete(21, start=10)
    action_space = spaces.Discrete(4, start=-1)
    limit = None

    def begin(self):
        self.depth = 0

    def move(self, action):
        self.depth = min(self.depth + 1, 20) if action + 1 == self.depth % 4 else 0

    def observe(self):
        return 10 + self.depth


def test_exploration_opens_a_combination_lock():
    skills = discover(Lock, "vic", 16_000, skills=21)
    assert {execute(skills, z, Lock())[0][-1] for z in range(21)} == set(range(10, 31))


class Distractions(Toy):
    """A switch, a lamp that follows it one step late, a coin, a clock, and a goal."""

    observation_space = spaces.Dict(
        {name: spaces.Discrete(2) for name in ("switch", "lamp", "coin", "goal")}
        | {"clock": spaces.Discrete(11)}
    )
    action_space = spaces.Discrete(2)
    limit = 10

    def begin(self):
        self.switch, self.lamp, self.goal = 0, 0, self.np_random.integers(2)

    def move(self, action):
        self.switch, self.lamp = int(action), self.switch

    def observe(self):
        state = {"switch": self.switch, "lamp": self.lamp, "goal": self.goal}
        return state | {"coin": self.np_random.integers(2), "clock": self.age}


@pytest.mark.parametrize("seed", range(3))
def test_noise_clocks_and_goals_get_no_skills(seed):
    skills = discover(Distractions, "focused-vic", 8000, seed=seed)
    assert targets(skills) == ["lamp", "lamp", "switch", "switch"]
    assert skills.header.uncontrolled == ("clock", "coin", "goal")
    end = execute(skills, 1, Distractions())[0][-1]
    assert (end["lamp"], end["switch"]) == (1, 0)


def test_targets_can_be_counted():
    skills = discover(Switches, etude.Focus(etude.VIC()), targets={"pos": 3, "lamp": 2})
    assert targets(skills) == ["pos"] * 3 + ["lamp"] * 2


def test_the_order_of_keys_changes_nothing(switch_skills):
    class Reordered(Switches):
        observation_space = spaces.Dict(list(Switches.observation_space.items())[::-1])

        def observe(self):
            return dict(reversed(super().observe().items()))

    other = discover(Reordered, "focused-vic", 16_000)
    for z, skills in itertools.product(range(16), [other, switch_skills]):
        assert execute(skills, z, Reordered())[1] == execute(switch_skills, z, Switches())[1]


def test_a_horizon_is_imposed_where_there_is_no_time_limit(capsys):
    skills = etude.discover("CliffWalking-v1", "vic", steps=8000)
    assert "horizon 200 steps" in capsys.readouterr().err
    assert etude.evaluate(skills, "CliffWalking-v1").trained.outcomes == 16


def test_limits(monkeypatch):
    monkeypatch.setattr(plans, "MAX_PLAN_ENTRIES", 100)
    with pytest.raises(etude.LimitError, match=r"need \d+ plans over \d+ states"):
        discover(Switches, "vic")
    monkeypatch.setattr(experience, "MAX_STATES", 20)
    with pytest.raises(etude.LimitError, match="more than 20 states"):
        discover(Switches, "vic")
