"""What holds for every method."""

import json

import numpy as np
import pytest
from toys import Point, Switches, discover, execute, same_arrays

import etude
from etude.api import run
from etude.methods.table import METHODS, build

STEPS = 9600  # three rounds
CASES = [(name, engine) for name, e in METHODS.items() for engine in e.engines.split(", ")]
CASES += [("focused-vic", "paper"), ("dusdi", "paper"), ("diayn", "separate")]
CASES += [("focused-metra", "stop"), ("continual", "learned")]
SETTINGS = {
    "separate": {"networks": "separate"},
    "stop": {"stop": True},
    "learned": {"mapping": "learned"},
}


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def case(request, tmp_path_factory):
    (method, engine), out = request.param, tmp_path_factory.mktemp("run")
    env = Switches if engine in ("tabular", "paper") else Point
    if env is Point:  # none of this needs good skills, and updates are most of the cost
        method = build(method, SETTINGS.get(engine, {}) | {"learner": {"steps_per_update": 100}})
    if engine == "paper":
        method = build(method).paper()
    return method, env, out, discover(env, method, STEPS, out=out)


def test_the_table_names_the_engine_that_runs(case):
    method, env, _, skills = case
    assert skills.header.method == getattr(method, "name", method)
    assert skills.header.engine == ("tabular" if env is Switches else "neural")


def test_saved_skills_give_the_same_legal_actions(case, tmp_path):
    _, env, out, skills = case
    skills.save(tmp_path / "new" / "copy.safetensors")
    skills.space.seed(0)
    for copy in etude.load(out), etude.load(tmp_path / "new" / "copy.safetensors"):
        for z in (skills.space.sample() for _ in range(5)):
            assert np.array_equal(execute(skills, z, env())[1], execute(copy, z, env())[1])
            assert copy.target(z) == skills.target(z)


def test_one_execution_acts_as_the_batch_that_was_measured(case):
    _, env, _, skills = case
    skills.space.seed(0)
    for z in (skills.space.sample() for _ in range(3)):
        seen, actions = execute(skills, z, env())
        rows = np.concatenate([skills.inputs.row(obs, {}, "") for obs in seen])
        memory = skills.begin(skills.header.prior.code(z)[None], rows[:1])
        for age, action in enumerate(actions):
            commands, stops = skills.behave(memory, age, rows[age : age + 1])
            assert not stops[0]
            assert np.allclose(action, skills.header.actions.decode(commands)[0], atol=1e-4)


def test_a_finished_folder_is_complete(case):
    _, _, out, skills = case
    assert {file.name for file in out.iterdir()} - {".lock"} == {
        "config.json",
        "metrics.jsonl",
        "skills.safetensors",
        "evaluation.json",
        "paths.json",
        "skills.png",
    }
    assert json.loads((out / "config.json").read_text())["config"]["method"] == skills.header.method
    assert json.loads((out / "metrics.jsonl").read_text().splitlines()[-1])["steps"] == STEPS


def test_another_seed_gives_other_skills_and_without_out_nothing_is_written(
    case, tmp_path, monkeypatch
):
    method, env, _, _ = case
    monkeypatch.chdir(tmp_path)
    assert not same_arrays(*(discover(env, method, 800, seed=seed) for seed in (0, 1)))
    assert not list(tmp_path.iterdir())


def test_neither_the_reward_nor_interruptions_change_the_skills_or_the_log(
    case, tmp_path, monkeypatch
):
    method, env, out, skills = case
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(run, "_CHECKPOINT_SHARE", np.inf)

    class Interrupted(env):
        steps = 0

        def reward(self):
            return np.nan

        def move(self, action):
            Interrupted.steps += 1
            if Interrupted.steps in (100, 7100):  # before any checkpoint, and after some
                raise KeyboardInterrupt
            return super().move(action)

    with pytest.raises(KeyboardInterrupt):
        discover(Interrupted, method, STEPS, out=tmp_path)
    assert not (tmp_path / "checkpoint.safetensors").exists()
    with pytest.raises(KeyboardInterrupt):
        etude.resume(tmp_path, Interrupted, progress=False)
    assert (tmp_path / "checkpoint.safetensors").exists()
    assert same_arrays(etude.resume(tmp_path, Interrupted, progress=False), skills)
    for name in "metrics.jsonl", "evaluation.json", "paths.json":
        assert (tmp_path / name).read_text() == (out / name).read_text()


def test_an_env_that_ignores_its_actions_is_found_out(case):
    method, env, _, _ = case

    class Deaf(env):
        def move(self, action):
            return super().move(self.np_random.integers(2, size=self.action_space.shape or None))

    evaluation = etude.evaluate(discover(Deaf, method, STEPS if env is Switches else 1600), Deaf)
    assert not evaluation.better_than_untrained
    assert evaluation.uncontrolled in (["obs[0]", "obs[1]"], ["lamp", "pos", "vase"])


def test_one_instance_is_used_alone_within_the_budget_and_left_open(case):
    method, env, _, _ = case

    class Only(env):
        made = steps = 0

        def __init__(self):
            super().__init__()
            Only.made += 1

        def move(self, action):
            Only.steps += 1
            return super().move(action)

        def close(self):
            raise AssertionError("closed the user's environment")

    discover(Only(), method, steps=1000)
    assert (Only.made, Only.steps) == (1, 1000 + 3)  # three steps check the environment first


def test_a_skill_outside_the_space_is_refused(case):
    _, env, _, skills = case
    for z in -1, 99, "left", [np.nan, 0.0]:
        with pytest.raises(etude.SettingError, match="A skill is"):
            skills.start(z, *env().reset())
