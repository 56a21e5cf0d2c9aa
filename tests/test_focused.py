"""The focused paper: its methods under both presets, its measures, and its reproduction."""

import json

import gymnasium
import numpy as np
import pytest
from toys import Switches, discover, execute, solve

import etude
from etude.cli.main import main
from etude.papers.focused import plan
from etude.papers.focused.truth import Truth
from etude.tabular import episodes, plans

GRID = "etude/Grid-v0"
ROOM = {"map": "....G.\n.##.#.\n.#T...\n......\n"}
DRY = ROOM | {"slip": 0}


@pytest.fixture(scope="module")
def dry_skills():
    return discover(GRID, "focused-vic", 16_000, env_kwargs=DRY)


@pytest.mark.parametrize(("preset", "steps"), [("default", 32_000), ("paper", 3_000_000)])
@pytest.mark.parametrize("method", ["focused-vic", "focused-diayn", "focused-lsd"])
def test_focused_skills_fetch_and_return(method, preset, steps):
    skills = discover(GRID, method, steps, env_kwargs=ROOM, preset=preset)
    scores = etude.evaluate(skills, GRID, env_kwargs=ROOM, episodes=1600, chains=False).trained
    assert scores.clean_fetch_rate > 0.85 and scores.side_effect_rate < 0.15
    assert skills.header.targets == ("position",) * 14 + ("tool_0",) * 2


@pytest.mark.parametrize("method", ["vic", "diayn", "lsd", "dusdi", "dusdi-vic"])
def test_baselines_differ_from_each_other_but_do_not_return(method):
    skills = discover(GRID, method, 32_000, env_kwargs=ROOM)
    evaluation = etude.evaluate(skills, GRID, env_kwargs=ROOM, chains=False)
    assert evaluation.trained.clean_fetch_rate < 0.5 and evaluation.trained.spread > 2
    assert max(scores.changed["tool_0"] for scores in evaluation.per_skill) > 0.8


def test_a_treasure_is_fetched_by_way_of_the_water():
    kwargs = {"map": ".MMM...\n.M$M..W\n.MMM...\n.......", "slip": 0}
    skills = discover(GRID, "focused-vic", 100_000, env_kwargs=kwargs)
    start, *_, end = execute(skills, 15, gymnasium.make(GRID, **kwargs))[0]
    assert (end["treasure"], end["muddy"], end["tracks"]) == (1, 0, 2)
    assert end["position"].tolist() == start["position"].tolist()


def test_starts_that_differ_only_in_what_cannot_be_undone_share_a_plan():
    skills = discover(GRID, "focused-vic", 16_000, env_kwargs={"map": "T.T\n...\nT.T", "slip": 0})
    assert len(set(skills.arrays["plan_of"][-1])) <= 1 + 9  # stopping, and one for each cell


@pytest.mark.parametrize("by_id", [True, False])
def test_chain_coverage_of_a_corridor(by_id):
    """Against every chain, run in the environment itself. There are 4 × 2 states."""
    kwargs = {"map": "...T", "slip": 0}
    env = GRID if by_id else lambda **given: gymnasium.make(GRID, **given)
    skills = discover(env, "focused-lsd", env_kwargs=kwargs, targets={"position": 2, "tool_0": 2})
    evaluation = etude.evaluate(skills, env, env_kwargs=kwargs)
    for length, share in enumerate(evaluation.chain_coverage[:2], 1):
        ends = [_chain_ends(skills, kwargs, column, length) for column in range(3)]
        assert min(ends) / 8 <= share <= max(ends) / 8
    assert evaluation.auc == pytest.approx(np.trapezoid(evaluation.chain_coverage))
    assert len(evaluation.chain_coverage) == 5 and evaluation.trained.clean_fetch_rate == 1


def _chain_ends(skills, kwargs, column, length):
    env, ends = gymnasium.make(GRID, **kwargs), set()
    for chain in np.ndindex((skills.space.n,) * length):
        obs, _ = env.reset(options={"position": (0, column)})
        for z in chain:
            run = skills.start(z, obs)
            while (action := run.act(obs)) is not None:
                obs = env.step(action)[0]
        ends.add(repr(obs))
    return len(ends)


def test_one_instance_is_not_explored_unless_asked(switch_skills):
    assert etude.evaluate(switch_skills, Switches()).auc is None
    assert etude.evaluate(switch_skills, Switches(), chains=True).auc > 1


def test_exact_optima():
    assert Truth(GRID, **DRY).fewest_steps() == pytest.approx(10)
    assert Truth(GRID, map="..", slip=0.5).fewest_steps() == pytest.approx(2, abs=1e-3)
    # From the one start, the tool is entered before the green cell with odds of 0.7 to 0.1.
    assert Truth(GRID, map="G.T", slip=0.3).best_clean_fetches() == pytest.approx(7 / 8, abs=1e-4)


def test_the_compiled_executor_ends_where_the_general_one_does(dry_skills):
    truth, env = Truth(GRID, **DRY), gymnasium.make(GRID, **DRY)
    finals = truth.finals(truth.choices(dry_skills), 0)
    for seed, z in np.ndindex(6, 16):
        start, end = np.take(execute(dry_skills, z, env, seed)[0], [0, -1])
        final = truth.table.states[finals[truth.rules.plain.index(tuple(start["position"])), 0, z]]
        assert repr(truth.rules.observation(final)) == repr(end)


@pytest.mark.parametrize("primitives", [False, True])
def test_the_compiled_agent_learns_what_solve_does(dry_skills, primitives):
    truth, kwargs = Truth(GRID, **DRY), DRY | {"task": True}
    agent = solve(GRID, dry_skills, 200_000, env_kwargs=kwargs, primitives=primitives, horizon=200)
    choices = truth.choices(dry_skills, primitives)
    steps, _, finals = episodes.run(truth.task, choices, etude.QLearning(), 5000, 1, seed=0)
    assert truth.task.is_goal[finals[-1]]
    assert steps[-1] == etude.evaluate(agent, GRID, env_kwargs=kwargs).lengths.mean()


def test_the_paper_preset_has_limits(monkeypatch):
    with pytest.raises(etude.SettingError, match="no `paper` preset"):
        discover(Switches, "dads", preset="paper")
    with pytest.raises(etude.SettingError, match="needs discrete"):
        discover("Pendulum-v1", "vic", preset="paper")
    for method in etude.METRA(), etude.LSD(), etude.CSD():
        published = method.paper()
        assert (published.learner.width, published.learner.steps_per_update) == (1024, 32)
    assert "neural" in etude.LSD().paper().engines and etude.DIAYN().paper().noise == 0
    monkeypatch.setattr(plans, "MAX_PLAN_ENTRIES", 100)
    with pytest.raises(etude.LimitError, match="room for 100"):
        discover(Switches, "vic", preset="paper")


def test_reproduce_writes_its_tables_and_figures_and_resumes(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(plan, "LIMITS", (20, 60))
    cases = [
        plan.Case(plan.FOUR_ROOMS, plan.FOCUSED, 0, 1, True, plan.LIMITS),
        plan.Case(plan.FORAGE, plan.PRIMITIVES, 0, 2),
    ]
    monkeypatch.setattr(plan, "cases", lambda: cases)
    main(["reproduce", "focused", "--seeds", "1", "--out", str(tmp_path), "--json"])
    found = json.loads(capsys.readouterr().out)
    assert float(found["Clean skills"][0]["clean fetches"].rstrip("%")) > 98
    assert (
        found["Agents"][0]["success"] == "100.0%" and found["Methods"][0]["published AUC"] == "1.85"
    )
    assert len(list(tmp_path.glob("*.png"))) == 3
    assert etude.reproduce("focused", seeds=1, out=tmp_path) == found
    assert "0 of 2 jobs" in capsys.readouterr().err
    with pytest.raises(etude.SettingError, match="Did you mean 'focused'"):
        etude.reproduce("focussed")
