"""The lines of a text file, compressed or not. This is the only place where bytes become text."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.memory import memory_limit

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
_BLOCK = 2**20


def plain_path(path: Path) -> Path:
    """The path without a suffix that only names its compression."""
    return path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    r"""Every line, without its ending.

    A byte that the encoding lacks is spelled out, as in ``caf\xe9``, so that names which differ
    only in such bytes stay different.
    """
    opener = _DECOMPRESSORS.get(path.suffix.lower(), open)
    n_lines = 0
    try:
        if opener is not open:
            _check_expansion(path, opener)
        with opener(path, "rt", encoding=encoding, errors="backslashreplace") as file:
            while block := file.read(_BLOCK) + file.readline(MAX_LINE_LENGTH):
                if "\0" in block:
                    line = n_lines + block.count("\n", 0, block.index("\0")) + 1
                    raise InputError(
                        f"{path}, line {line}: this is not {encoding.removesuffix('-sig')} text; "
                        "save it as that, or give the option encoding, such as utf-16"
                    )
                lines = block.removesuffix("\n").split("\n")
                n_lines += len(lines)
                _check_lines(path, n_lines)
                if len(lines[-1]) >= MAX_LINE_LENGTH:
                    raise InputError(
                        f"{path}, line {n_lines}: past the limit of {MAX_LINE_LENGTH:,} "
                        "characters a line"
                    )
                yield from lines
    except (OSError, EOFError, zlib.error, lzma.LZMAError, UnicodeError) as error:
        raise InputError(f"{path}: cannot be read: {error}") from error


def all_lines(path: Path, encoding: str) -> list[str]:
    """The lines of a file that fits in memory three times, as parsing it needs."""
    limit = memory_limit() // 3
    if path.stat().st_size > limit:
        raise InputError(f"{path}: past the limit of {limit // 2**20:,} MiB, a third of the memory")
    return list(read_lines(path, encoding))


def check_expanded_size(path: Path, n_bytes: int) -> None:
    allowed = min(max(MAX_EXPANSION_RATIO * path.stat().st_size, FREE_EXPANSION), MAX_EXPANSION)
    if n_bytes > allowed:
        raise InputError(
            f"{path}: expands past the limit of {allowed // 2**20:,} MiB for a file of its size; "
            "if it really is that large, save it without compression"
        )


def _check_expansion(path: Path, opener: Callable[..., IO[Any]]) -> None:
    """Refuse a compressed file that is too large inside, without parsing or keeping any of it."""
    n_bytes = n_lines = 0
    with opener(path, "rb") as file:
        while block := file.read(_BLOCK):
            n_bytes += len(block)
            n_lines += block.count(b"\n")
            _check_lines(path, n_lines)
            check_expanded_size(path, n_bytes)


def _check_lines(path: Path, n_lines: int) -> None:
    if n_lines > MAX_LINES:
        raise InputError(f"{path}: past the limit of {MAX_LINES:,} lines")
