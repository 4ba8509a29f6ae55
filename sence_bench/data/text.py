"""The lines of a text file, compressed or not."""

import bz2
import gzip
import lzma
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from sence_bench.data import limits
from sence_bench.errors import InputError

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
    """Every line, with its ending.

    A byte that the encoding lacks becomes a lone surrogate, so that names which differ only in
    such bytes stay different. `printable` makes them fit to show.
    """
    opener = _DECOMPRESSORS.get(path.suffix.lower(), open)
    try:
        with opener(path, "rt", encoding=encoding, errors="surrogateescape") as file:
            for number in range(1, limits.MAX_LINES + 2):
                line = file.readline(limits.MAX_LINE_LENGTH)
                if not line:
                    return
                if "\0" in line:
                    raise InputError(
                        f"{path}, line {number}: this is not {encoding.removesuffix('-sig')} "
                        "text; save it as that, or name its encoding (dataset.encoding=utf-16)"
                    )
                if len(line) == limits.MAX_LINE_LENGTH:
                    raise InputError(
                        f"{path}, line {number}: past the limit of {len(line):,} characters a line"
                    )
                yield line
    except _DAMAGE as error:
        raise InputError(f"{path}: cannot be read: {error}") from error
    raise InputError(f"{path}: past the limit of {limits.MAX_LINES:,} lines")


def check_expansion(path: Path) -> None:
    """Refuse a compressed file that is too large inside, without parsing or keeping any of it."""
    if path.suffix.lower() not in _DECOMPRESSORS:
        return
    allowed = limits.MAX_EXPANSION_RATIO * path.stat().st_size
    allowed = min(max(allowed, limits.FREE_EXPANSION), limits.MAX_EXPANSION)
    n_bytes = n_lines = 0
    try:
        with _DECOMPRESSORS[path.suffix.lower()](path, "rb") as file:
            while block := file.read(2**20):
                n_bytes += len(block)
                n_lines += block.count(b"\n")
                if n_lines > limits.MAX_LINES:
                    raise InputError(f"{path}: past the limit of {limits.MAX_LINES:,} lines")
                if n_bytes > allowed:
                    raise InputError(
                        f"{path}: expands past the limit of {allowed // 2**20:,} MiB for a file "
                        "of its size; if it really is that large, decompress it first"
                    )
    except _DAMAGE as error:
        raise InputError(f"{path}: cannot be read: {error}") from error


def printable(name: str) -> str:
    """The name with a question mark for each byte that could not be decoded."""
    return name.encode(errors="replace").decode()


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Each text's commonest spelling, where letter case and a full stop make no difference.

    Single letters keep their case, because they are often codes.
    """
    usual: dict[str, str] = {}
    spellings = {}
    for text, _ in Counter(dict(sorted(counts.items()))).most_common():
        key = " ".join(unicodedata.normalize("NFKC", text).split())
        key = key.casefold().removesuffix(".") if len(key) > 1 else key
        spellings[text] = usual.setdefault(key, text)
    return spellings


def respelling_notes(spellings: Mapping[str, str], column: str) -> list[str]:
    changed = [text for text, usual in spellings.items() if text != usual]
    usual = listed(spellings[text] for text in changed)
    return [f"in {listed([column])}, read {listed(changed)} as {usual}"] if changed else []


def listed(values: Any, most: int = 6) -> str:
    """The first few values, quoted, for a one-line message."""
    values = list(values)
    shown = ", ".join(repr(printable(str(value))[:40]) for value in values[:most])
    return shown + (f" and {len(values) - most:,} more" if len(values) > most else "")
