"""The errors that users can mend. Each message gives the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class EtudeError(Exception):
    """The base of every error that etude raises on purpose."""


class SettingError(EtudeError):
    """An argument or hyperparameter is unknown, out of range, or does not suit the method."""


class EnvError(EtudeError):
    """The environment cannot be found, or etude cannot use it as it is."""


class VariableError(EtudeError):
    """A named variable is unknown, missing from an observation, or of the wrong shape."""


class NonFiniteError(EtudeError):
    """An observation or a loss is NaN or infinite."""


class LimitError(EtudeError):
    """The problem is larger than a documented limit."""


class FileError(EtudeError):
    """A skill file or a run folder cannot be read or written."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest choice, then the first few."""
    known = list(choices)
    nearest = get_close_matches(word, known, n=1)
    hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{hint}Choose from: {', '.join(known[:20])}{', ...' if len(known) > 20 else ''}."
