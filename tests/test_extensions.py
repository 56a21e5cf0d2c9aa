"""What etude adds to the two papers, on toy problems."""

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from toys import Point, Toy, Yard, discover, execute, solve

import etude
from etude.core.variables import Layout, Variable
from etude.neural.guard import Guard
from etude.neural.moments import Moments
from etude.neural.replay import Segments
from etude.papers.extensions import tabletop
from etude.papers.extensions.jobs import Job


def moved(skills, z, env, most=15):
    """Of x and y."""
    seen, _ = execute(skills, z, env, most=most)
    return np.array([seen[-1][name][0] - seen[0][name][0] for name in "xy"])


def test_a_focused_skill_moves_its_target_either_way_and_spares_the_other(stopping_skills):
    assert stopping_skills.space == spaces.Dict(
        target=spaces.Discrete(2), vector=spaces.Box(-1, 1, (1,))
    )
    for target, name in enumerate("xy"):
        both = [{"target": target, "vector": [sign]} for sign in (-1, 1)]
        moves = np.array([moved(stopping_skills, z, Yard()) for z in both])
        assert stopping_skills.target(both[0]) == name
        assert moves[:, target].min() < -0.5 and moves[:, target].max() > 0.5
        assert abs(moves[:, 1 - target]).max() < 0.15
    assert stopping_skills.header.ranges == pytest.approx({"x": 2, "y": 2})


@pytest.mark.filterwarnings("ignore:.*(infinity|alternative render)")
def test_a_learned_stop_comes_at_the_wall_and_controllers_wait_for_it(stopping_skills):
    z = stopping_skills.toward({"y": [0.9]}, *Yard().reset())
    seen, actions = execute(stopping_skills, z, Yard())
    assert stopping_skills.target(z) == "y" and seen[-1]["y"] > 0.8 and len(actions) < 30

    env = etude.SkillEnv(Yard(), stopping_skills, hold=2)
    env.reset(seed=0)
    scores = np.array([0, 1, *z["vector"]], np.float32)
    assert [env.step(z)[-1]["primitive_steps"], env.step(scores)[-1]["primitive_steps"]] == [
        len(actions),
        1,
    ]
    check_env(env, skip_render_check=True)
    agent = solve(Yard, stopping_skills, 800, hold=2)
    assert etude.evaluate(agent, Yard).decisions.max() != 25
    assert len(etude.rank(stopping_skills, Yard)) == 4


def test_a_skill_that_is_paid_for_a_place_stops_there():
    skills = discover(Yard, etude.DIAYN(stop=True), 16_000, skills=2)
    (one, steps), (other, _) = (execute(skills, z, Yard()) for z in (0, 1))
    assert 3 < len(steps) < 30
    assert max(abs(one[-1][name] - other[-1][name]) for name in "xy") > 0.8


def test_the_penalty_is_charged_on_leaving_and_repaid_on_return():
    place = {"source": "obs", "length": 1, "picks": (0,)}
    features = Layout(
        [
            Variable(name="a", path=("a",), kind="real", **place),
            Variable(name="b", path=("b",), kind="real", **place),
            Variable(name="lamp", path=("lamp",), kind="category", count=2, **place),
        ]
    )
    moments = Moments(features)
    moments.add(np.zeros((2, 3)), np.array([[0, -1e6, 0], [7, 3e6, 1]]))
    guard = Guard.of(moments, features, ["a"], np.ones((1, 1)), weight=10)
    rows = np.array([[[0, 0, 0], [5, 3e6, 0], [5, 3e6, 1], [6, 0, 0]]], np.float32)
    segments = Segments(rows, None, None, np.ones(1), None, span=rows[:, [0, -1]])
    assert guard.costs(segments)[0] == pytest.approx([7.5, 5, -12.5], abs=1e-4)
    without_start = segments._replace(span=rows[:, :0])
    assert guard.costs(without_start)[0] == pytest.approx([7.5, 10, 12.5], abs=1e-4)


def test_focused_discrete_skills_are_shared_among_targets_and_beat_dusdi_on_side_effects():
    sets = [discover(Yard, m, 20_000, targets={"x": 2, "y": 3}) for m in ("focused-diayn", "dusdi")]
    assert [sets[0].target(z) for z in range(5)] == list("xxyyy")
    focused, dusdi = (np.array([moved(skills, z, Yard()) for z in (0, 1)]) for skills in sets)
    assert min(np.ptp(focused[:, 0]), np.ptp(dusdi[:, 0])) > 0.6
    assert abs(focused[:, 1]).max() < min(0.15, abs(dusdi[:, 1]).max())


@pytest.mark.parametrize(
    "method", [etude.CSD(), etude.CSF(), etude.METRA(relabel=0.5)], ids=lambda m: m.name
)
def test_skills_go_far_in_every_direction(method):
    skills = discover(Point, method, 16_000)
    for goal in (9, 0), (0, 9), (-9, 0), (0, -9):
        end = execute(skills, skills.toward(goal, *Point().reset()), Point())[0][-1]
        assert end @ goal / 9 > 2.5


def test_relabelling_names_the_way_that_an_execution_went():
    method, prior = etude.METRA(relabel=0.75), etude.Prior(kind="direction", size=2)
    params, start = {"phi": [(np.eye(2), np.zeros(2))]}, np.ones((4, 2))
    ends, drawn = start + np.array([[3, 4], [0, -2], [0, 0], [5, 0]]), np.tile([-1.0, 0], (4, 1))
    batch = etude.Transitions(start, start, drawn, 1.0, start, ends)
    expected = np.array([[0.6, 0.8], [0, -1], [-1, 0], [-1, 0]])
    assert method.relabelled(params, batch, prior) == pytest.approx(expected)


class Locked(Yard):
    def move(self, action):
        super().move(action)
        self.position[1] = 0

    def begin(self):
        self.position = np.zeros(2)


def test_focused_continual_adds_a_skill_once_its_variable_can_move():
    first = discover(Locked, "focused-continual", 16_000, skills=4)
    assert set(first.header.targets) == {"x"}
    grown = discover(Yard, "focused-continual", 32_000, skills=4, extend=first)
    assert np.array_equal(execute(grown, 0, Yard())[1], execute(first, 0, Yard())[1])
    x, y = moved(grown, grown.header.targets.index("y"), Yard())
    assert abs(y) > 0.2 and abs(x) < abs(y) / 5
    assert grown.with_dropped().header.targets == tuple("xy" * 4)
    with pytest.raises(etude.SettingError, match="focused throughout"):
        discover(Yard, "continual", extend=grown)


class Jittery(Toy):
    """A slow position among five numbers that the actions shake, and that go nowhere."""

    observation_space = spaces.Box(-np.inf, np.inf, (6,), float)
    action_space = Point.action_space

    def begin(self):
        self.state = np.zeros(6)

    def move(self, action):
        self.state[0] += 0.01 * action[0]
        self.state[1:] = action[1] + self.np_random.normal(size=5)

    def observe(self):
        return self.state


def test_a_learned_mapping_finds_the_variable_that_leads_somewhere():
    skills = discover(Jittery, etude.Continual(mapping="learned"), 16_000, skills=1)
    assert abs(execute(skills, 0, Jittery())[0][-1][0]) > 0.35


def test_the_tabletop_experiments_run_and_are_tabulated(tmp_path, monkeypatch):
    monkeypatch.setattr(tabletop, "_TASK_STEPS", 8)
    monkeypatch.setattr(tabletop, "_TASK_EPISODES", 2)
    for experiment, label in (tabletop.COMPARISON, "DUSDi"), (tabletop.GROWTH, "focused-continual"):
        tiny = experiment._replace(steps=16 if label == "DUSDi" else 96)
        job = Job(tiny, label, 0)
        if label == "DUSDi":
            assert (result := job.run(tmp_path))["success"] == 0 and result["red cells"] >= 2
        else:
            assert (result := job.run(tmp_path))["old ones unchanged"] and not result["blue before"]
        assert [line[:2] for line in tiny.table({job: result}).lines] == [[label, "1"]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: etude.Focus(etude.DIAYN(networks="separate")), "shared network"),
        (lambda: etude.DIAYN(networks="separate", stop=True), "shared network"),
        (lambda: etude.Focus(etude.Continual(mapping="learned")), "is its target"),
        (lambda: etude.DUSDi(etude.Continual()), "focused-continual"),
    ],
)
def test_combinations_that_make_no_sense_are_refused(make, message):
    with pytest.raises(etude.SettingError, match=message):
        discover(Yard, make())
