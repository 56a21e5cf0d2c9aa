import json

import numpy as np
import pytest
from toys import Point, Switches, discover, execute, steady

import etude
from etude.cli.main import main


def test_idle_duplicate_and_superseded_skills_go(point_skills, capsys):
    east, north, west = (0.9, 0), (0, 0.9), (-0.3, 0)
    skills = steady(point_skills, (0, 0), east, (0.4, 0), north, east, west)
    pruned = etude.prune(skills, Point)
    assert pruned.header.origins == (1, 3, 5)
    assert [execute(pruned, z, Point())[1][0] for z in range(3)] == pytest.approx(
        np.array([east, north, west])
    )
    rows = [line.split()[:2] for line in capsys.readouterr().err.splitlines()[1:4]]
    assert rows == [["0", "idle"], ["2", "duplicate"], ["4", "duplicate"]]
    etude.prune(steady(point_skills, east, north, (0.4, 0.01)), Point, similarity=1)
    assert "superseded" in capsys.readouterr().err


def test_one_skill_always_stays(point_skills):
    assert etude.prune(steady(point_skills, (0, 0), (0, 0)), Point, progress=False).space.n == 1


def test_a_table_loses_its_do_nothing_skills_and_the_rest_act_alike(
    switch_skills, tmp_path, capsys
):
    switch_skills.save(tmp_path / "all.safetensors")
    words = (
        f"prune {tmp_path}/all.safetensors toys:Switches --out {tmp_path}/few.safetensors --json"
    )
    main(words.split())
    origins, pruned = (
        json.loads(capsys.readouterr().out)["origins"],
        etude.load(tmp_path / "few.safetensors"),
    )
    assert (
        sorted(pruned.header.targets).count("lamp")
        == 1
        < switch_skills.header.targets.count("lamp")
    )
    for z, origin in enumerate(origins):
        assert execute(pruned, z, Switches())[1] == execute(switch_skills, origin, Switches())[1]
        assert pruned.target(z) == switch_skills.target(origin)
    with pytest.raises(etude.FileError, match="already exists"):
        etude.prune(switch_skills, Switches, out=tmp_path / "all.safetensors")


@pytest.mark.parametrize("method", ["metra", "dads", "vic"])
def test_part_of_a_shared_network_acts_and_heads_for_goals_alike(method):
    skills = discover(Point, method, 16, skills=4).untrained(np.random.default_rng(0))
    part = skills.only([1, 3])
    for z, origin in enumerate([1, 3]):
        actions = [np.array(execute(*pair, Point())[1]) for pair in [(part, z), (skills, origin)]]
        assert actions[0] == pytest.approx(actions[1], abs=1e-4)
    goals = np.random.default_rng(0).normal(size=(40, 2)) if method != "vic" else []
    for goal in goals:
        if (best := skills.toward(goal, np.zeros(2))) in (1, 3):
            assert part.toward(goal, np.zeros(2)) == best // 2


def test_continuous_skills_and_bad_limits_are_refused(point_skills, switch_skills):
    with pytest.raises(etude.SettingError, match="Only discrete"):
        etude.prune(point_skills, Point)
    with pytest.raises(etude.SettingError, match="`margin` must be a number from 0 to 1"):
        etude.prune(switch_skills, Switches, margin=10)
