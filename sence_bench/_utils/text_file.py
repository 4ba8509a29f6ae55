"""The lines of a text file, compressed or not. This is the only place where bytes become text."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from sence_bench._utils.errors import InputError

MAX_LINES = 20_000_000
MAX_LINE_LENGTH = 2**26
# A compressed file may always expand to FREE_EXPANSION, and beyond it to a multiple of its size.
FREE_EXPANSION = 2**27
MAX_EXPANSION_RATIO = 200
MAX_EXPANSION = 2**32

_DECOMPRESSORS: dict[str, Callable[..., IO[Any]]] = {
    ".gz": gzip.open,  # type: ignore[dict-item]
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, UnicodeError)


def plain_path(path: Path) -> Path:
    """The path without a suffix that only names its compression."""
    return path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    r"""Every line, with its ending.

    A byte that the encoding lacks is spelled out, as in ``caf\xe9``, so that names which differ
    only in such bytes stay different.
    """
    opener = _DECOMPRESSORS.get(path.suffix.lower(), open)
    try:
        with opener(path, "rt", encoding=encoding, errors="backslashreplace") as file:
            for number in range(1, MAX_LINES + 2):
                line = file.readline(MAX_LINE_LENGTH)
                if not line:
                    return
                if "\0" in line:
                    raise InputError(
                        f"{path}, line {number}: this is not {encoding.removesuffix('-sig')} text; "
                        "save it as that, or give the option encoding, such as utf-16"
                    )
                if len(line) == MAX_LINE_LENGTH:
                    raise InputError(
                        f"{path}, line {number}: past the limit of {len(line):,} characters a line"
                    )
                yield line
    except _DAMAGE as error:
        raise InputError(f"{path}: cannot be read: {error}") from error
    raise InputError(f"{path}: past the limit of {MAX_LINES:,} lines")


def check_expansion(path: Path) -> None:
    """Refuse a compressed file that is too large inside, without parsing or keeping any of it."""
    if path.suffix.lower() not in _DECOMPRESSORS:
        return
    n_bytes = n_lines = 0
    try:
        with _DECOMPRESSORS[path.suffix.lower()](path, "rb") as file:
            while block := file.read(2**20):
                n_bytes += len(block)
                n_lines += block.count(b"\n")
                if n_lines > MAX_LINES:
                    raise InputError(f"{path}: past the limit of {MAX_LINES:,} lines")
                check_expanded_size(path, n_bytes)
    except _DAMAGE as error:
        raise InputError(f"{path}: cannot be read: {error}") from error


def check_expanded_size(path: Path, n_bytes: int) -> None:
    allowed = min(max(MAX_EXPANSION_RATIO * path.stat().st_size, FREE_EXPANSION), MAX_EXPANSION)
    if n_bytes > allowed:
        raise InputError(
            f"{path}: expands past the limit of {allowed // 2**20:,} MiB for a file of its size; "
            "if it really is that large, save it without compression"
        )
