"""The `etude` command."""

import sys
from collections.abc import Callable, Sequence

import tyro

from etude import __version__
from etude.cli import commands, saved, studies
from etude.core.errors import EtudeError

_COMMANDS: dict[str, Callable[..., None]] = {
    "check": commands.check,
    "discover": commands.discover,
    "resume": commands.resume,
    "evaluate": saved.evaluate,
    "report": saved.report,
    "prune": saved.prune,
    "solve": commands.solve,
    "compare": studies.compare,
    "export": saved.export,
    "reproduce": studies.reproduce,
    "list": commands.list_methods,
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 2 for a mistake that the user can mend, and with 130 after Ctrl-C."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words == ["--version"]:
        print(f"etude {__version__}")
        return
    try:
        tyro.extras.subcommand_cli_from_dict(
            _COMMANDS,
            prog="etude",
            description="Unsupervised skill discovery for any Gymnasium environment.",
            args=words or ["--help"],
            config=(tyro.conf.FlagCreatePairsOff,),
        )
    except EtudeError as error:
        print(f"etude: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
