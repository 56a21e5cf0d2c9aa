"""Pages, as headless Chromium shows them; and videos."""

import html
import json
import os
import re
import subprocess
import sys

import imageio_ffmpeg
import numpy as np
import pytest
from gymnasium import spaces
from PIL import Image
from toys import Eastward, Point, Switches, discover, solve

import etude
from etude.cli.main import main

EVIL = "<script>document.title='owned'</script>"

# Run inside a frame as wide as a small phone.
PROBE = """
const all = (selector) => [...document.querySelectorAll(selector)];
const sectionsOf = (parts) => [...new Set(parts.map((part) => part.closest("section")?.id ?? ""))];
const found = {
  sections: all("section").map((section) => section.id),
  text: document.body.innerText,
  title: document.title,
  overflow: document.documentElement.scrollWidth - innerWidth,
  requests: performance.getEntriesByType("resource").length,
  films: all("#films img").map((image) => image.naturalWidth),
  motions: all("#films animateMotion").length,
  maps: all("#paths image").length,
};
const button = all("button").at(-1);
button?.click();
found.chosen = sectionsOf(all(".chosen")).sort();
found.keys = [...new Set(all(".chosen").map((part) => part.dataset.key))];
found.faded = all("#paths [data-key]:not(.chosen)").map((part) => getComputedStyle(part).opacity);
button?.click();
found.left = all(".chosen").length;
parent.postMessage(JSON.stringify(found), "*");
"""
FRAME = """<script>onmessage = (event) => { document.body.textContent = event.data; };</script>
<body><iframe width="360" height="700" src="probed.html"></iframe>"""


def shown(page, tmp_path):
    script = f"<script>onload = () => {{{PROBE}}};</script>"
    (tmp_path / "probed.html").write_text(page.read_text("utf-8") + script, "utf-8")
    (tmp_path / "frame.html").write_text(FRAME)
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path}/profile"]
    flags += ["--virtual-time-budget=3000", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = ["chromium", *flags, "--dump-dom", (tmp_path / "frame.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    found = json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert found["sections"][0] == "verdict" and found["sections"][-1] == "config"
    assert found["overflow"] <= 0 and found["requests"] == found["left"] == 0
    return found


def test_a_tabular_run_is_drawn_on_its_map_and_filmed(tmp_path, capsys):
    discover("etude/FourRooms-v0", "focused-vic", None, out=tmp_path / "run")
    main(["report", str(tmp_path / "run")])
    assert "report.html" in capsys.readouterr().out
    found = shown(tmp_path / "run/report.html", tmp_path)
    assert "Passed" in found["text"] and found["maps"] == 1
    assert len(found["films"]) == 16 and min(found["films"]) > 0
    assert found["chosen"] == ["", "effects", "films", "paths"] and found["keys"] == ["15"]
    assert set(found["faded"]) == {"0.2"}


def test_names_stay_text_and_a_lost_environment_costs_only_the_videos(tmp_path):
    class Named(Point):
        observation_space = spaces.Dict({EVIL: Point.observation_space})

        def move(self, action):
            pass

        def observe(self):
            return {EVIL: self.position}

    discover(Named, "continual", 3200, out=(out := tmp_path / "<b>run"))
    found = shown(etude.write_report(out), tmp_path)
    assert found["title"] == "continual on Named"
    assert all(text in found["text"] for text in (EVIL, "<b>run", "Failed", "etude check"))
    assert "cannot be found by name" in found["text"] and found["motions"] > 0
    assert "gate" in found["chosen"] and "drops" in found["text"]
    with pytest.raises(etude.EtudeError, match="action"):
        etude.write_report(out, Switches)


def test_a_study_and_an_agent(tmp_path, point_skills):
    out = tmp_path / "study"
    methods = {EVIL: "focused-vic", "plain": "vic"}
    etude.compare(Switches, methods, seeds=2, steps=9600, out=out, progress=False)
    found = shown(etude.write_report(out), tmp_path)
    assert f"{EVIL}: better than untrained skills on 2 of 2 seeds" in found["text"]
    assert "results" in found["chosen"] and "curves" in found["sections"]

    solve(Eastward, point_skills, 4800, horizon=50, out=tmp_path / "agent")
    found = shown(etude.write_report(tmp_path / "agent"), tmp_path)
    assert "Mean return" in found["text"] and "Return, while exploring" in found["text"]


def test_unfinished_and_damaged_runs(tmp_path):
    discover(Switches, "vic", 6400, out=tmp_path)
    (tmp_path / "paths.json").write_text("{}")
    with pytest.raises(etude.FileError, match=r"paths\.json is damaged"):
        etude.write_report(tmp_path)
    (tmp_path / "skills.png").unlink()
    assert "etude resume" in etude.write_report(tmp_path).read_text("utf-8")
    with pytest.raises(etude.SettingError, match=r"\.html"):
        etude.write_report(tmp_path, out=tmp_path / "skills.safetensors")
    with pytest.raises(etude.FileError, match="not a run folder"):
        etude.write_report(tmp_path / "nothing")


def test_mujoco_is_filmed_without_a_display_or_the_remedy_is_named(tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("MUJOCO_GL", raising=False)
    env = "etude/Tabletop-v0"
    skills = discover(env, "diayn", 16, skills=2).untrained(np.random.default_rng(0))
    etude.export(skills, env, video=tmp_path / "a.gif", horizon=5)
    with Image.open(tmp_path / "a.gif") as image:
        assert (image.size, image.n_frames) == ((480, 240), 6)
    etude.export(skills, env, video=tmp_path / "a.mp4", horizon=5)
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "a.mp4")[0] == 6

    skills.save(tmp_path / "skills")
    monkeypatch.setenv("MUJOCO_GL", "glfw")  # which needs a display
    command = [sys.executable, "-m", "etude", "export", "skills", env, "--video", "b.gif"]
    failed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert failed.returncode == 2 and "libegl1" in failed.stderr
