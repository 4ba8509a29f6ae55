"""The lines of a text file, compressed or not. This is the only place where bytes become text."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.memory import memory_limit

DEFAULT_ENCODING = "utf-8-sig"  # UTF-8, with or without a byte-order mark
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
_BLOCK = 2**18


class Lines:
    """Lines of text, kept together as UTF-8 so that NumPy and pandas can work on all at once."""

    def __init__(self, text: bytes, starts: np.ndarray) -> None:
        self.text = text
        self.starts = starts  # where each line begins, and then where the text ends

    @classmethod
    def of(cls, lines: Iterable[str]) -> "Lines":
        encoded = [f"{line}\n".encode() for line in lines]
        return cls(b"".join(encoded), np.cumsum([0, *map(len, encoded)]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: int) -> str:
        """A line without its ending."""
        return self.text[self.starts[index] : self.starts[index + 1] - 1].decode()

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))


def plain_path(path: Path) -> Path:
    """The path without a suffix that only names its compression."""
    return path.with_suffix("") if path.suffix.lower() in _DECOMPRESSORS else path


def read_lines(path: Path, encoding: str) -> Lines:
    text = _read_text(path, encoding)
    characters = np.frombuffer(text, np.uint8)
    starts = [np.zeros(1, int)]
    n_lines = 0
    for at in range(0, len(text), _BLOCK):
        starts.append(at + 1 + np.flatnonzero(characters[at : at + _BLOCK] == ord("\n")))
        n_lines += len(starts[-1])
        if n_lines > MAX_LINES:
            raise InputError(f"{path}: past the limit of {MAX_LINES:,} lines")
    lines = Lines(text, np.concatenate(starts))
    lengths = np.diff(lines.starts)
    if lengths.max() > MAX_LINE_LENGTH:
        raise InputError(
            f"{path}, line {lengths.argmax() + 1}: past the limit of {MAX_LINE_LENGTH:,} bytes"
        )
    return lines


def _read_text(path: Path, encoding: str) -> bytes:
    r"""A file's text as UTF-8, in which every line ends in \n.

    A byte that the encoding lacks is spelled out, as in ``caf\xe9``, so that names which differ
    only in such bytes stay different.
    """
    opener = _DECOMPRESSORS.get(path.suffix.lower(), open)
    buffer = io.BytesIO()
    block = ""
    try:
        size = path.stat().st_size if opener is open else _expanded_size(path, opener)
        limit = memory_limit() // 3
        if size > limit:
            raise InputError(
                f"{path}: past the limit of {limit >> 20:,} MiB, a third of the memory"
            )
        with opener(path, "rt", encoding=encoding, errors="backslashreplace") as file:
            for block in iter(lambda: file.read(_BLOCK), ""):
                buffer.write(block.encode())
    except (OSError, EOFError, zlib.error, lzma.LZMAError, UnicodeError) as error:
        raise InputError(f"{path}: cannot be read: {error}") from error
    if not block.endswith("\n"):
        buffer.write(b"\n")
    text = buffer.getvalue()
    if b"\0" in text:
        line = text.count(b"\n", 0, text.index(b"\0")) + 1
        raise InputError(
            f"{path}, line {line}: this is not {encoding.removesuffix('-sig')} text; "
            "save it as that, or give the option encoding, such as utf-16"
        )
    return text


def check_expanded_size(path: Path, n_bytes: int) -> None:
    allowed = min(max(MAX_EXPANSION_RATIO * path.stat().st_size, FREE_EXPANSION), MAX_EXPANSION)
    if n_bytes > allowed:
        raise InputError(
            f"{path}: expands past the limit of {allowed // 2**20:,} MiB for a file of its size; "
            "if it really is that large, save it without compression"
        )


def _expanded_size(path: Path, opener: Callable[..., IO[Any]]) -> int:
    """Refuses a compressed file that is too large inside, without keeping any of it."""
    n_bytes = 0
    with opener(path, "rb") as file:
        while block := file.read(_BLOCK):
            n_bytes += len(block)
            check_expanded_size(path, n_bytes)
    return n_bytes
