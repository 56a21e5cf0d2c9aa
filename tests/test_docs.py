"""The manual's commands and snippets, in reading order, with budgets too small to learn on."""

import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path

import pytest

import etude
from etude.cli.main import main
from etude.envs import maps
from etude.papers import reproducing

ROOT = Path(__file__).parents[1]
# Later pages go on with the files and names that these leave.
FIRST = [ROOT / "README.md", *(ROOT / f"docs/{name}.md" for name in ("tutorial", "usage", "tasks"))]
PAGES = [*FIRST, *sorted({*(ROOT / "docs").rglob("*.md")} - {*FIRST})]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SMALL = {"steps": 1536, "horizon": 16}


def capped(function, **small):
    return lambda *given, **named: function(*given, **named | small)


def only_check(name, parts, **_):
    """Other tests run a part of each paper."""
    reproducing._checked(name, import_module(f"etude.papers.{name}.whole").PAPER, parts)
    return {}


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    (folder / "examples").symlink_to(ROOT / "examples")
    (folder / "robot.py").write_text("from examples.point import Point as Arm")
    (folder / "rooms.txt").write_text(maps.FORAGE_WORLD)
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as here:
        patch.chdir(folder)
        patch.syspath_prepend(folder)
        patch.setenv("MINARI_DATASETS_PATH", str(folder))
        for name in "discover", "solve", "compose":
            patch.setattr(etude, name, capped(getattr(etude, name), **SMALL), raising=False)
        study = {"seeds": 1, "executor": here, "cluster": None}
        patch.setattr("etude.study.comparing.DEFAULT_STEPS", 256)
        patch.setattr(etude, "compare", capped(etude.compare, **SMALL, **study), raising=False)
        patch.setattr(etude, "reproduce", only_check, raising=False)
        ppo = import_module("stable_baselines3").PPO
        patch.setattr(ppo, "learn", lambda self, _, learn=ppo.learn: learn(self, 1))
        patch.setattr("stable_baselines3.PPO", partial(ppo, n_steps=64))
        yield {}


def shell(text):
    for line in text.replace("\\\n", "").splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "etude":
            main(words)
        elif program == "make":
            assert f"\n{words[0]}:" in (ROOT / "Makefile").read_text()
        else:  # a benchmark, which takes minutes
            assert (ROOT / words[0]).parent.name == "benchmarks" and (ROOT / words[0]).exists()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page_runs(page, names):
    for language, text in BLOCK.findall(page.read_text()):
        if language == "sh":
            shell(text)
        elif language == "toml":
            Path("study.toml").write_text(text)
            assert not etude.compare("study.toml").failures
        elif language == "python" and "SLURMCluster" not in text:
            exec(text, names)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {file}#{anchor}"
