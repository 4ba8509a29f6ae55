"""The exceptions that the command line prints as one line rather than as a traceback."""

from collections.abc import Iterable
from pathlib import Path


class InputError(ValueError):
    """Something the user can fix: a file, a name, a value. The message is one line."""


class TooLarge(InputError):
    """The work needs more memory than this machine allows. A larger machine could do it."""


def check_not_an_input(file: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write a file that the command also reads, under whatever name."""
    if file.exists() and any(path.exists() and file.samefile(path) for path in inputs):
        raise InputError(f"{file} is an input, and would be overwritten; choose another output")
