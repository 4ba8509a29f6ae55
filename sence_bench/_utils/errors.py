"""The exceptions that the command line prints as one line rather than as a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """Something the user can fix: a file, a name, a value. The message is one line."""


class TooLarge(InputError):
    """The work needs more memory than this machine allows. A larger machine could do it."""


def check_not_an_input(file: Path, inputs: Iterable[Path]) -> None:
    """Refuse to write a file that the command also reads, under whatever name."""
    if file.exists() and any(path.exists() and file.samefile(path) for path in inputs):
        raise InputError(f"{file} is an input, and would be overwritten; choose another output")


@contextmanager
def library_errors(path: Path, kind: str) -> Iterator[None]:
    """Report in one line that a format's library is not installed, or cannot read the file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except ImportError as error:
        raise InputError(
            f"{path}: reading {kind} needs the extra 'formats': "
            'pip install "sence-bench[formats]"'
        ) from error
    except Exception as error:  # libraries meet a damaged file with errors of a dozen types
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path}: not {kind}, or a damaged one: {cause}") from error
