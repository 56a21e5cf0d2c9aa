"""Read a skill file. Nothing in it is run or imported."""

import os
from pathlib import Path

from pydantic import BaseModel, ValidationError

from etude.core.arrays import read_arrays
from etude.core.errors import FileError
from etude.core.settings import explain
from etude.skills.base import FORMAT, Header, Skills
from etude.skills.network import NetworkSkills
from etude.skills.table import TableSkills

FILE_NAME = "skills.safetensors"


class _Label(BaseModel):
    """The two fields that every format has."""

    content: str
    format: int


def load(path: str | os.PathLike[str]) -> Skills:
    """Read the skills in a skill file or a finished run's folder."""
    file = Path(path).expanduser()
    if file.is_dir():
        if not (file / FILE_NAME).exists():
            raise FileError(
                f"{file} has no {FILE_NAME}. If it holds an unfinished run: etude resume {file}"
            )
        file /= FILE_NAME
    arrays, text = read_arrays(file, "skill file")
    try:
        label = _Label.model_validate_json(text)
        if label.content != "skills":
            raise FileError(f"{file} holds a {label.content!r:.30}, not skills.")
        if label.format > FORMAT:
            raise FileError(
                f"{file} has format {label.format}, and this etude reads up to {FORMAT}. "
                "Upgrade etude."
            )
        header = Header.model_validate_json(text)
        return (TableSkills if header.engine == "tabular" else NetworkSkills)(header, arrays)
    except ValidationError as error:
        raise FileError(f"{file} is damaged: {explain(error)}.") from error
    except KeyError as error:
        raise FileError(f"{file} is damaged: the array {error} is missing.") from error
    except ValueError as error:
        raise FileError(f"{file} is damaged: {error}.") from error
