"""Skills that are added one by one, in worlds that change."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from toys import DiscretePoint, Point, Switches, discover, execute, same_arrays

import etude
from etude.api import run
from etude.cli.main import main
from etude.core.arrays import section
from etude.neural.incremental.growing import frozen, thawed
from etude.neural.moments import Moments
from etude.papers.continual import plan
from etude.papers.continual.planting import useless, verdict_on
from etude.runs.folder import RunFolder
from etude.skills.separate import SeparateSkills
from etude.worlds.source import find

STEPS = 12_800  # of an attempt


class Corridor(Point):
    """Only one way is open."""

    def __init__(self, way=(1, 0)):
        super().__init__()
        self.way = np.array(way)

    def move(self, action):
        self.position += self.speed * max(action @ self.way, 0) * self.way


class West(Corridor):
    def __init__(self):
        super().__init__((-1, 0))


def ends(skills, env):
    return np.array([execute(skills, z, env)[0][-1] for z in range(skills.space.n)])


@pytest.fixture(scope="module")
def east():
    return discover(Corridor, "continual", STEPS, skills=1)


@pytest.fixture(scope="module")
def changing(tmp_path_factory):
    out = tmp_path_factory.mktemp("changing")
    return out, discover([Corridor, West], "continual", 4 * STEPS, skills=2, out=out)


def test_each_phase_adds_the_skill_that_it_needs_and_no_other(changing):
    out, skills = changing
    assert [(a.phase, a.kept) for a in skills.header.attempts] == [
        (0, True),
        (0, False),
        (1, True),
        (1, False),
    ]
    assert ends(skills, Corridor())[0, 0] > 4 and ends(skills, West())[1, 0] < -4
    assert ends(skills.with_dropped(), West())[2, 0] == ends(skills, West())[1, 0]
    judged = [row for row in map(json.loads, (out / "metrics.jsonl").open()) if "similarity" in row]
    assert [row["entropy_with"] for row in judged] == [
        attempt.entropy_with for attempt in etude.load(out).header.attempts[1:]
    ]


def test_a_master_finds_the_skill_for_each_phase(changing):
    for env in Corridor(), West():
        agent = etude.compose(type(env), changing[1], steps=16_000, progress=False)
        obs, _ = env.reset(seed=0)
        while not env.ended:
            obs, *_ = env.step(agent.act(obs))
        assert obs @ env.way > 4


@pytest.mark.parametrize("stop_at", [20_000, 33_000])  # within an attempt of each phase
def test_a_changing_run_resumes_alike_and_never_changes_a_kept_skill(
    changing, stop_at, tmp_path, monkeypatch
):
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(run, "_CHECKPOINT_SHARE", np.inf)
    steps, move = iter(range(stop_at)), Corridor.move
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(Corridor, "move", lambda env, action: (next(steps), move(env, action))[1])
        discover([Corridor, West], "continual", 4 * STEPS, skills=2, out=tmp_path)
    kept = section("kept", RunFolder(tmp_path).rewind().state)
    assert kept and all(
        np.array_equal(a[0], changing[1].arrays[name][0]) for name, a in kept.items()
    )
    with pytest.raises(etude.EnvError, match="2 phases"):
        etude.resume(tmp_path, Corridor)
    assert same_arrays(etude.resume(tmp_path, progress=False), changing[1])
    assert (tmp_path / "metrics.jsonl").read_text() == (changing[0] / "metrics.jsonl").read_text()


def test_a_later_process_extends_a_saved_set(east, tmp_path):
    east.save(tmp_path / "east.safetensors")
    words = "discover test_continual:Corridor --phase way=(0,1) --method continual --skills 1"
    words += f" --steps {STEPS}"
    files = ["--extend", tmp_path / "east.safetensors", "--out", tmp_path / "run"]
    command = [sys.executable, "-m", "etude", *words.split(), *files]
    done = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
    assert "kept as skill 1 (entropy" in done.stderr and "keeps" in done.stdout
    grown = etude.load(tmp_path / "run")
    assert np.array_equal(execute(east, 0, Point())[1], execute(grown, 0, Point())[1])
    assert ends(grown, Corridor((0, 1)))[1, 1] > 4
    assert [attempt.phase for attempt in grown.header.attempts] == [0, 1]


@pytest.mark.parametrize("name", ["copy", "motionless"])
def test_the_gate_drops_a_useless_skill_even_if_the_entropy_lets_it_pass(east, name):
    lenient = etude.Continual(gate=etude.Gate(margin=-9))
    verdict = verdict_on(useless(east)[name], east, lenient, find(Corridor), 3200, seed=0)
    assert not verdict.kept
    assert (verdict.similarity > 0.999, verdict.travel > 0.5) == (name == "copy",) * 2


def test_the_gate_works_without_a_master_and_on_discrete_actions():
    skills = discover(DiscretePoint, etude.Continual(selector="random"), 3 * STEPS, skills=3)
    first, second, *_ = ends(skills, DiscretePoint())  # an attempt may repeat the first, and go
    assert np.linalg.norm(first - second) > 3


def test_disk_keeps_every_skill_and_each_moves_unlike_the_others():
    places = ends(discover(Point, "disk", 3 * STEPS), Point())
    assert len(places) == 3
    assert min(np.linalg.norm(places - np.roll(places, 1, axis=0), axis=1)) > 3


def test_the_paper_preset_learns_its_dynamics_model_and_moves():
    small = etude.Continual().paper()
    small = small.changed(width=32, learner=small.learner.changed(width=32, batch=64), gate=None)
    skills = discover(Point, small, 1600, skills=1)
    assert not same_arrays(skills, discover(Point, small.changed(consistency=0), 1600, skills=1))


def test_joint_skills_with_a_network_each_follow_the_last_phase():
    method = etude.DIAYN(networks="separate")
    skills = discover([Corridor, West], method, 32_000, skills=2)
    assert np.ptp(ends(skills, West())[:, 0]) > 2


@pytest.mark.parametrize(
    ("env", "method", "options", "message"),
    [
        ([], "continual", {}, "0 environments"),
        ([Point, Point], "continual", {"env_kwargs": [{}] * 3}, "3 sets of arguments"),
        ([Point, DiscretePoint], "continual", {}, "In phase 1, DiscretePoint: .* action space"),
        ([Switches, Switches], "vic", {"engine": "tabular"}, "cannot follow a world that changes"),
        ([Point] * 3, "continual", {"skills": 100}, "300 skills"),
        (Point, "continual", {"steps": 40}, "at least 48"),
        (Point, "metra", {"extend": "east"}, "needs 'continual' or 'disk'"),
        (Point, "continual", {"extend": "point_skills"}, "a network for each skill"),
        (Point, "continual", {"extend": "east", "observe": "obs[0]"}, "`observe` = obs"),
        (Switches, "continual", {"extend": "east"}, "action space"),
        (Point, etude.DISk(learner={"width": 8}), {"extend": "east"}, "learner.width=64"),
        (Point, etude.METRA(networks="separate"), {}, "need discrete skills"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(
    env, method, options, message, request, tmp_path
):
    if "extend" in options:
        options = options | {"extend": request.getfixturevalue(options["extend"])}
    with pytest.raises(etude.EtudeError, match=message):
        discover(env, method, **options, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_reproduce_runs_a_part_and_resumes(tmp_path, monkeypatch, capsys):
    tiny = {"steps": 3072, "master_steps": 1600, "task_steps": 4800, "ablation_seeds": 0}
    monkeypatch.setitem(plan.PARTS, "maze", plan.PARTS["maze"]._replace(**tiny))
    monkeypatch.setattr(plan, "BASELINE_SEEDS", 0)
    main(
        [
            "reproduce",
            "continual",
            "--parts",
            "maze",
            "--seeds",
            "1",
            "--out",
            str(tmp_path),
            "--json",
        ]
    )
    found = json.loads(capsys.readouterr().out)
    assert [row["skills of"] for row in found["Maze"]] == ["continual", "untrained"]
    assert found["Table 1"][1]["MazeMedium"] == "286.15 ± 47.46"
    assert {file.stem for file in tmp_path.glob("*.png")} == {"figure-2", "figure-7", "figure-10"}
    assert etude.resume(tmp_path, progress=False) == found
    assert etude.reproduce("continual", parts="quick", seeds=1, out=tmp_path) == found
    assert "0 of 9 jobs" in capsys.readouterr().err
    with pytest.raises(etude.SettingError, match="Did you mean 'maze'"):
        etude.reproduce("continual", parts="mazes")


def test_a_thawed_skill_acts_as_before_under_another_normaliser(east):
    rows, moments = np.random.default_rng(0).normal(1, [2, 0.5], (2, 50, 2)), Moments(east.inputs)
    moments.add(*rows)
    again = frozen(thawed(east.members[0], moments, east.inputs), moments, east.inputs)
    both = SeparateSkills.of(
        east.header.model_copy(update={"attempts": ()}), [east.members[0], again]
    )
    near = 0.02 * rows[0]  # where neither normaliser clips
    old, new = (both.chosen(np.full(50, z), near).mean for z in (0, 1))
    assert new == pytest.approx(old, abs=1e-3)


def test_the_command_takes_an_environment_for_each_phase(tmp_path, capsys):
    words = "discover toys:Point test_continual:West --method disk --skills 1 --steps 1600 --out"
    main([*words.split(), str(tmp_path)])
    err = capsys.readouterr().err
    assert "the step-to-step change of obs" in err and "Phase 1, attempt 1: kept" in err
    with pytest.raises(SystemExit):
        main(["discover", "toys:Point", "--method", "disk", "--phase", "speed=1", "speed=2"])
    assert "its own --phase" in capsys.readouterr().err
