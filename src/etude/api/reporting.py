"""A run folder's page."""

from pathlib import Path
from typing import Any

from etude.agents.file import as_skills
from etude.api.reopening import checked, source_of
from etude.core.config import Config, TaskConfig
from etude.core.errors import EtudeError
from etude.measures.portrait import Portrait, examples
from etude.report import film, summary
from etude.report.page import render, run
from etude.runs.folder import RunFolder
from etude.worlds.source import Env, EnvLike

_FILMS, _PIXELS, _FRAMES = 16, 160, 40


def write_page(folder: RunFolder, env: EnvLike | None, videos: bool, path: Path) -> None:
    config = folder.read_config()
    is_agent, is_finished = isinstance(config, TaskConfig), folder.is_finished(config)
    values: dict[str, Any] = {
        "title": summary.title(config),
        "subtitle": f"{folder.path.resolve().name}: seed {config.seed}, {config.steps:,} steps",
        "outcome": "agent" if is_finished else "unfinished",
        "curves": run.curves(folder.read_log()) if folder.log_file.exists() else [],
    } | dict.fromkeys(("scores", "portrait", "gate"))
    if is_finished:
        values["evaluation"] = figures = folder.read_evaluation()
        with folder.reading(folder.evaluation_file):
            values["scores"] = (summary.return_table if is_agent else summary.score_table)(figures)
            if isinstance(config, Config):
                values["outcome"] = "passed" if figures["verdict"]["passed"] else "failed"
    if is_finished and isinstance(config, Config):
        values |= _skill_parts(folder, config, env, videos)
    render.write("run.html", path, config.model_dump(mode="json"), **values)


def read_portrait(folder: RunFolder) -> Portrait:
    with folder.reading(folder.portrait_file):
        return Portrait.model_validate_json(folder.portrait_file.read_bytes())


def map_of(env: Env) -> run.Map | None:
    offer = getattr(getattr(env, "unwrapped", env), "etude_map", None)
    return run.Map(*offer()) if offer else None


def _skill_parts(
    folder: RunFolder, config: Config, env: EnvLike | None, videos: bool
) -> dict[str, Any]:
    """The run's own environment may be gone or unable to draw, and the page then does without."""
    skills, portrait = as_skills(folder.path), read_portrait(folder)
    header, floor, films, note = skills.header, None, {}, ""
    is_open = False
    try:
        source = source_of(config, env)
        with source.closing(source.make()) as made:
            checked(made, header.roles.layout(), header.actions)
            floor, is_open = map_of(made), True
            if videos:
                numbers = [sketch.number for sketch in portrait.sketches[:_FILMS]]
                codes, sizes = (
                    examples(header.prior)[numbers],
                    {"pixels": _PIXELS, "frames": _FRAMES},
                )
                shot = film.shoot(
                    skills,
                    made,
                    codes,
                    header.horizon,
                    config.seed,
                    **sizes,
                    is_borrowed=source.borrowed,
                )
                addresses = (render.data_address(film.encoded(f, "webp"), "webp") for f in shot)
                films = dict(zip(numbers, addresses, strict=True))
    except EtudeError as error:
        if env is not None and not is_open:
            raise
        note = f"Paths stand in for videos. {error}" * videos
    return {
        "portrait": portrait,
        "is_continuous": header.prior.kind != "discrete",
        "paths": run.paths(portrait, floor),
        "own_planes": run.own_planes(portrait),
        "effects": run.effects(portrait, header.ranges),
        "gate": summary.gate_table(header.attempts),
        "gate_keys": run.numbered(header.attempts, header.prior.size),
        "films": films,
        "film_note": note,
    }
