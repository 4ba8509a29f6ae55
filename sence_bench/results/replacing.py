"""A command replaces a file only if that file is of the kind that it writes."""

from collections.abc import Callable
from pathlib import Path

from sence_bench._utils.errors import InputError


def check_replaceable(file: Path, is_ours: Callable[[Path], bool], kind: str, key: str) -> None:
    """Refuse to write over a user's file. ``key`` is the option that chooses another place."""
    if not file.is_file() or file.stat().st_size == 0:
        return
    try:
        may_go = is_ours(file)
    except Exception:  # a file of another kind may make its reader raise anything
        may_go = False
    if not may_go:
        raise InputError(
            f"{file} exists and is not {kind}, so it is not replaced; move it, or choose another "
            f"{key}="
        )
