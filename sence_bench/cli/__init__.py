"""The ``sence-bench`` command. Each subcommand is a module with a ``main(argv) -> int``."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module

from sence_bench._utils.errors import InputError

_COMMANDS = {
    "run": "cross-validate methods on data sets, and write folds.csv",
    "report": "draw tables, tests, figures and one page from folds.csv",
    "leaderboard": "rank your methods among those whose results come with the package",
    "train": "fit one method on all rows of a data set, and save the model",
    "predict": "label new rows, with a saved model or with one that is fitted first",
    "export": "write data sets with their folds, for a method in another language",
    "compare": "rank and test the methods in anybody's table of scores",
    "datasets": "list the catalogue, or describe one data set or file",
}
_USAGE = "\n".join(
    [
        "usage: sence-bench COMMAND [ARGUMENTS]\n",
        *(f"  {name:<13}{purpose}" for name, purpose in _COMMANDS.items()),
        "\nStart with: sence-bench run dataset=emotions algorithm=sence output=out",
        "Each command has its own --help. `sence-bench --version` names the release.",
    ]
)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return the exit status."""
    command, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if command in ("-h", "--help"):
        print(_USAGE)
        return 0
    if command == "--version":
        from importlib.metadata import version  # slow to import, and --help should be instant

        print("sence-bench", version("sence-bench"))
        return 0
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every encoding has arrows, or users' names
    try:
        if command not in _COMMANDS:
            raise InputError(f"no command {command!r}; choose from {', '.join(_COMMANDS)}")
        return import_module(f"{__name__}.{command}").main(arguments)
    except (InputError, OSError) as error:
        print("error:", *str(error).split("\n"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
