"""Read a small text file that a user wrote."""

from pathlib import Path

from etude.core.errors import FileError

MAX_BYTES = 1 << 20


def read_text(path: Path, kind: str) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FileError(f"{path} is larger than a {kind}'s limit, {MAX_BYTES >> 20} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise FileError(f"Cannot read the {kind} {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise FileError(f"{path} is not UTF-8. Save the {kind} as UTF-8.") from error
