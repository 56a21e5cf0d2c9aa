"""Read a file of skills or of an agent. Nothing in it is run or imported."""

import os
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from etude.agents.agent import Agent, AgentHeader
from etude.core.arrays import Arrays, read_arrays, section
from etude.core.errors import FileError, SettingError
from etude.core.settings import explain
from etude.runs.folder import RunFolder
from etude.skills.base import FORMAT, Header, Skills
from etude.skills.network import NetworkSkills
from etude.skills.separate import SeparateSkills
from etude.skills.table import TableSkills


class _Label(BaseModel):
    """The two fields that every format has."""

    content: str
    format: int


def load(path: str | os.PathLike[str]) -> Any:
    """The `Skills` or the `Agent` in a file, or in a finished run's folder."""
    file = Path(path).expanduser()
    if file.is_dir():
        file = RunFolder(file).result_file()
    arrays, text = read_arrays(file, "skill file")
    try:
        label = _Label.model_validate_json(text)
        if label.content not in ("skills", "agent"):
            raise FileError(f"{file} holds a {label.content!r:.30}, not skills or an agent.")
        if label.format > FORMAT:
            raise FileError(
                f"{file} has format {label.format}, and this etude reads up to {FORMAT}. "
                "Upgrade etude."
            )
        if label.content == "skills":
            return _skills(Header.model_validate_json(text), arrays)
        header = AgentHeader.model_validate_json(text)
        skills = _skills(header.skills, section("skills", arrays)) if header.skills else None
        return Agent(header, section("controller", arrays), skills)
    except ValidationError as error:
        raise FileError(f"{file} is damaged: {explain(error)}.") from error
    except KeyError as error:
        raise FileError(f"{file} is damaged: the array {error} is missing.") from error
    except ValueError as error:
        raise FileError(f"{file} is damaged: {error}.") from error


def as_skills(given: Skills | str | os.PathLike[str]) -> Skills:
    """For an argument that is a skill set, a skill file or a run folder."""
    skills = load(given) if isinstance(given, str | os.PathLike) else given
    if not isinstance(skills, Skills):
        raise SettingError(
            f"`skills` must be a skill set, a skill file or a folder of `discover`, not {skills!r}."
        )
    return skills


def _skills(header: Header, arrays: Arrays) -> Skills:
    if header.engine == "tabular":
        return TableSkills(header, arrays)
    return (SeparateSkills if header.networks == "separate" else NetworkSkills)(header, arrays)
