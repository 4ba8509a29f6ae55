"""How a table was saved: its separator, its decimal mark, and where its header and rows begin."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from sence_bench.data.text import listed, read_lines
from sence_bench.errors import InputError

Record = tuple[int, list[str]]  # a line number and its cells

MISSING = frozenset(("", "?", "na", "n/a", "#n/a", "nan", "null"))
MISSING_NUMBER = MISSING | {"-", ".", "none"}  # among words, these are categories
_SAMPLE_LINES = 1000
_SAMPLE_CHARACTERS = 2**20
_NUMBER = re.compile(r"[-+−]?(\d+(\.\d*|,\d+)?|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal_comma: bool
    names: list[str]  # "" for a column that the header leaves unnamed
    first_line: int  # of the data
    notes: list[str]


def records(
    lines: Iterable[str], separator: str, path: Path, strict: bool = True
) -> Iterator[Record]:
    """The rows that hold anything, comments apart."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            is_comment = len(cells) == 1 and cells[0].startswith("#")
            if not is_comment and any(map(str.strip, cells)):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {number}: {error}; is a quote left open?") from error


def find_layout(path: Path, encoding: str, header: bool | None, decimal: str | None) -> Layout:
    sample = _sample(path, encoding)
    separator, rows = _split(sample, path)
    n_titles = _count_titles(rows)
    notes = [f"skipped line {line} of {path.name} as a title" for line, _ in rows[:n_titles]]
    (line, first), *rest = rows[n_titles:]
    if header is None:
        header = _is_header(first, [cells for _, cells in rest], f"{path}, line {line}")
        if not header:
            notes.append(f"{path.name} has no header, so its columns are named by number")
    data = rest if header else [(line, first), *rest]
    comma = decimal == "comma" if decimal else _has_decimal_commas(data, path)
    names = first if header else [""] * len(first)
    return Layout(separator, comma, names, line + header, notes)


def _sample(path: Path, encoding: str) -> list[str]:
    sample, size = [], 0
    for line in read_lines(path, encoding):
        sample.append(line)
        size += len(line)
        if size > _SAMPLE_CHARACTERS and len(sample) >= 10:
            break
    return sample


def _split(sample: list[str], path: Path) -> tuple[str, list[Record]]:
    """Of the separators that give most rows one width, the one that yields the most numbers.

    Bars and spaces abound in tags and names, so they are tried only if the usual three do badly.
    """
    splits: dict[str, list[Record]] = {}
    failures = []
    for separator in "\t;,| ":
        if separator in "| " and any(2 * _n_regular(rows) > len(rows) for rows in splits.values()):
            break
        try:
            rows = islice(records(sample, separator, path, strict=False), _SAMPLE_LINES)
            splits[separator] = [(line, [cell.strip() for cell in cells]) for line, cells in rows]
        except InputError as error:  # with the wrong separator, a wide row is one oversized cell
            failures.append(error)
    most = max(map(_n_regular, splits.values()), default=0)
    if most:
        return max(
            ((mark, rows) for mark, rows in splits.items() if _n_regular(rows) >= most / 2),
            key=lambda split: (_n_numbers(split[1]), _n_regular(split[1])),
        )
    if failures:
        raise failures[0]
    found = "only one column" if any(splits.values()) else "an empty file"
    raise InputError(
        f"{path}: expected columns separated by commas, semicolons or tabs, but found {found}"
    )


def _widths(rows: list[Record]) -> Counter[int]:
    return Counter(len(cells) for _, cells in rows if len(cells) > 1)


def _n_regular(rows: list[Record]) -> int:
    return max(_widths(rows).values(), default=0)


def _n_numbers(rows: list[Record]) -> int:
    return sum(_NUMBER.fullmatch(cell) is not None for _, cells in rows for cell in cells)


def _count_titles(rows: list[Record]) -> int:
    """Leading lines of text that fill few of the table's cells, and stand above a fuller line."""
    width = _widths(rows).most_common(1)[0][0]
    for count, (_, cells) in enumerate(rows[:-1]):
        filled = [cell for cell in cells if cell]
        is_short = len(filled) == 1 or (len(filled) == 2 and width > 3 and len(cells) != width - 1)
        if not is_short or _NUMBER.fullmatch(filled[0]):
            return count
    return len(rows) - 1


def _is_header(first: list[str], rest: list[list[str]], where: str) -> bool:
    """A header has words above columns of numbers, or cells that its columns never repeat."""
    columns = [[row[index] for row in rest if index < len(row)] for index in range(len(first))]
    above_numbers = [
        cell for cell, column in zip(first, columns, strict=True) if _is_numeric(column)
    ]
    numbers = [cell for cell in above_numbers if _NUMBER.fullmatch(cell)]
    words = [
        c for c in above_numbers if not _NUMBER.fullmatch(c) and c.lower() not in MISSING_NUMBER
    ]
    if len(numbers) > 2 and numbers == [str(index) for index in range(len(numbers))]:
        return True  # pandas numbers the columns that have no name
    if len(words) == 1 and len(numbers) > 1:
        raise InputError(
            f"{where}: {listed(words)} stands among numbers, so this may or may not be a header; "
            "mend it, or give dataset.header=true"
        )
    if words or numbers:
        return bool(words)
    return not any(cell in column for cell, column in zip(first, columns, strict=True) if cell)


def _is_numeric(cells: list[str]) -> bool:
    known = [cell for cell in cells if cell.lower() not in MISSING_NUMBER]
    return 2 * sum(_NUMBER.fullmatch(cell) is not None for cell in known) > len(known)


def _has_decimal_commas(rows: list[Record], path: Path) -> bool:
    marked = [
        (line, cell)
        for line, cells in rows
        for cell in cells
        if ("," in cell or "." in cell) and _NUMBER.fullmatch(cell)
    ]
    clear = [cell for _, cell in marked if not _THOUSANDS.fullmatch(cell)]
    if clear:
        return 2 * sum("," in cell for cell in clear) > len(clear)
    for line, cell in marked:
        if "," in cell:
            raise InputError(
                f"{path}, line {line}: the comma in {cell!r} may mark decimals or thousands; "
                "give dataset.decimal=comma, or remove the thousands separators"
            )
    return False
