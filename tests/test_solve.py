"""Agents over frozen skills, and over none."""

import json

import jax.numpy as jnp
import numpy as np
import pytest
from gymnasium import spaces
from toys import Eastward, Errand, Point, Switches, Toy, discover, same_arrays, solve

import etude
from etude.api import run
from etude.cli.main import main
from etude.core.networks import Encoder
from etude.neural.replay import Segments
from etude.neural.task import fold


class Corner(Point):
    """Sparse: random actions never get there."""

    def move(self, action):
        super().move(action)
        return self.reward()

    def reward(self):
        return float(np.linalg.norm(self.position - [2.5, -2.5]) < 0.7)


class Loop(Toy):
    """One state and a reward of 1, with an ending at every step."""

    observation_space, action_space, limit = spaces.Discrete(1), spaces.Discrete(2), 1

    def __init__(self, terminates):
        self.terminates = terminates

    def move(self, action):
        return self.terminates

    def observe(self):
        return 0

    def reward(self):
        return 1.0


def play(agent, env, seed=0):
    """As the manual does. Returns the return, and the actions."""
    agent.reset()
    (obs, info), total, actions, is_over = env.reset(seed=seed), 0, [], False
    while not is_over:
        actions.append(agent.act(obs, info))
        obs, reward, terminated, truncated, info = env.step(actions[-1])
        total, is_over = total + reward, terminated or truncated
    return total, actions


@pytest.fixture(scope="module", params=["tabular", "neural"])
def case(request, good_skills, switch_skills, tmp_path_factory):
    task, skills = (Errand, switch_skills) if request.param == "tabular" else (Corner, good_skills)
    out = tmp_path_factory.mktemp("agent")
    return task, skills, out, solve(task, skills, 32_000, out=out)


def test_skills_solve_a_sparse_task(case):
    task, _, _, agent = case
    assert agent.header.engine == ("tabular" if task is Errand else "neural")
    measured = etude.evaluate(agent, task)
    assert measured.mean_return >= 0.95 and (measured.decisions < measured.lengths).all()
    assert play(agent, task())[0] == 1


def test_a_saved_agent_holds_its_skills_and_acts_alike(case, tmp_path):
    task, skills, out, agent = case
    agent.save(tmp_path / "agent.safetensors")
    for copy in etude.load(out), etude.load(tmp_path / "agent.safetensors"):
        assert np.array_equal(play(copy, task())[1], play(agent, task())[1])
        assert same_arrays(copy.skills, skills)
    with pytest.raises(etude.SettingError, match="must be a skill set"):
        solve(task, out, 100)


def test_an_interrupted_run_resumes_to_the_same_agent_and_curve(case, tmp_path, monkeypatch):
    task, skills, out, agent = case
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(run, "_CHECKPOINT_SHARE", np.inf)

    def interrupt(row, _):
        if row["steps"] > 10_000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(task, skills, 32_000, out=tmp_path, callback=interrupt)
    assert same_arrays(etude.resume(tmp_path, progress=False), agent)
    log = (tmp_path / "metrics.jsonl").read_text()
    each = 16_000 if task is Errand else 8000
    assert log == (out / "metrics.jsonl").read_text()
    assert [json.loads(line)["steps"] for line in log.splitlines()] == [*range(each, 32_001, each)]


def test_without_skills_it_learns_primitive_actions():
    assert play(solve(Eastward, None, 16_000), Eastward())[0] > 100  # at most 130
    agent = solve(Errand, None, 32_000)
    assert len(play(agent, Errand())[1]) <= 12 and etude.evaluate(agent, Errand).mean_return == 1


def test_primitives_beside_skills_shorten_the_way(switch_skills):
    alone, mixed = (solve(Errand, switch_skills, 64_000, primitives=p) for p in (False, True))
    steps = [etude.evaluate(agent, Errand).lengths.mean() for agent in (alone, mixed)]
    assert steps[1] <= 12 < steps[0]


@pytest.mark.parametrize(("terminates", "value"), [(False, 10), (True, 1)])
def test_only_termination_ends_the_future(terminates, value):
    agent = solve(lambda: Loop(terminates), None, 1600, learner=etude.QLearning(discount=0.9))
    assert agent.arrays["controller/values"] == pytest.approx(value)


def test_a_pick_is_discounted_by_its_duration(good_skills):
    class Paid(Loop):
        limit = 21

        def move(self, action):
            pass

    skills = discover(lambda: Paid(False), "diayn", 160, skills=2)
    agent = solve(lambda: Paid(False), skills, 16_000, hold=7, learner={"discount": 0.9})
    assert agent.arrays["controller/values"].max() == pytest.approx(10)  # 52 if once for a pick

    # Rows are (state, reward, duration): picks of 3 and 2 steps that earned 4 and 8.
    rows = jnp.array([[[0, 0, 0], [1, 4, 3], [2, 8, 2]]], float)
    segments = Segments(rows, None, None, jnp.array([2.0]), jnp.array([False]), None)
    batch = fold(segments, 0.5, Encoder(*map(np.array, ([0], [False], [0.0], [1.0]))), 0)
    assert (batch.reward, batch.discount, batch.next_state) == (4 + 8 / 8, 1 / 32, 2)


@pytest.mark.parametrize("engine", ["tabular", "neural"])
def test_a_skill_that_stops_at_once_is_never_picked(switch_skills, engine):
    class Costly(Switches):
        def reward(self):
            return -1.0 - self.pos[0]

    agent = solve(Costly, switch_skills, 4800, engine=engine)
    rows = agent.options.layout.row(*Costly().reset(seed=0), "")
    assert switch_skills.would_move(rows)[0, int(agent.choose(rows, None)[0, -1])]
    assert len(play(agent, Costly())[1]) == 50


def test_where_no_skill_knows_the_state_the_agent_still_acts(switch_skills):
    class Elsewhere(Switches):
        def observe(self):
            return super().observe() | {"pos": self.pos + 100}

    assert len(play(solve(Elsewhere, switch_skills, 1600), Elsewhere())[1]) == 50


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        (Switches, {}, "action space"),
        (Point, {"hold": 0}, "`hold`"),
        (Point, {"engine": "tabular"}, "needs discrete"),
        (Point, {"learner": {"discont": 0.9}}, "Did you mean 'discount'"),
        (Point, {"learner": etude.METRA()}, "`learner` must be"),
        (Point, {"observe": "goal"}, "no variable 'goal'"),
    ],
)
def test_bad_input_leaves_nothing(task, options, message, point_skills, tmp_path):
    with pytest.raises(etude.EtudeError, match=message):
        solve(task, point_skills, 100, out=tmp_path / "run", **options)
    assert not list(tmp_path.iterdir())


def test_a_reward_that_is_not_finite_stops_the_run():
    class Poisoned(Switches):
        def reward(self):
            return np.nan

    with pytest.raises(etude.NonFiniteError, match="reward is not finite"):
        solve(Poisoned, None, 100)


def test_the_command_line(switch_skills, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    switch_skills.save("s.safetensors")
    main(
        [
            "solve",
            "toys:Errand",
            "--skills",
            "s.safetensors",
            "--steps",
            "32k",
            "--learner",
            "sweeps=8",
            "--json",
        ]
    )
    result = json.loads(capsys.readouterr().out)
    assert result["evaluation"]["return"] == 1 and (tmp_path / result["picture"]).exists()
    main(["evaluate", result["out"], "--json"])
    assert json.loads(capsys.readouterr().out) == result["evaluation"]
