"""Fill the templates."""

import base64
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from etude.core.arrays import write_atomically
from etude.report.charts import style


def data_address(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def write(template: str, path: Path, config: object, **values: Any) -> None:
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"style": style, "version": version("etude")}
    text = templates.get_template(template).render(config=_lines(config), **values)
    write_atomically(path, text.encode())


def _lines(value: Any, name: str = "") -> list[tuple[str, str]]:
    """Nested settings by their dotted names, and variables by theirs alone."""
    if isinstance(value, dict) and value:
        return [line for key in value for line in _lines(value[key], f"{name}.{key}".lstrip("."))]
    if isinstance(value, list) and all(isinstance(v, dict) and "picks" in v for v in value):
        value = ", ".join(variable["name"] for variable in value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return [(name, text)] if text not in ("", "{}") else []
