"""Tables as people save them: delimited text, Markdown and workbooks, for data and for scores.

This module finds the separator and the titles, and gives rows of text with their line numbers.
What the cells mean is left to the caller.
"""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import dropwhile, islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.text_file import check_expanded_size, check_expansion, read_lines

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
NUMBER = re.compile(r"[-+−]?(\d+(\.\d*|,\d+)?|[.,]\d+)([eE][-+]?\d+)?")

# A number, perhaps with a percent sign or a deviation: 0.27, 27,1% or 0.27 ± 0.04.
_FIGURE = re.compile(rf"{NUMBER.pattern} ?%?( ?(±|\+/?-|\() ?{NUMBER.pattern} ?%?\)?)?")
_MARKDOWN_RULE = re.compile(r"\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?)?")
_NO_SEPARATOR = "\x1f"  # the csv module needs one, even for a single column
_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 2**20


class TextRow(NamedTuple):
    line: int  # from 1; in a workbook, the sheet's row
    cells: list[str]


@dataclass(frozen=True)
class TableFile:
    """An opened table. Empty rows, ``#`` comments and a Markdown header's rule are never rows."""

    path: Path
    separator: str | None  # None for a workbook
    titles: list[TextRow]  # the lines of text above the table
    sample: list[TextRow]  # the first rows below the titles, at least one, with stripped cells
    _all_rows: Callable[[], Iterable[TextRow]]

    def rows(self) -> Iterator[TextRow]:
        """Every row below the titles, the header included. Cells may have spaces around them."""
        first = self.sample[0].line
        return dropwhile(lambda row: row.line < first, self._all_rows())


def read_cells(path: Path, encoding: str = "utf-8-sig", sheet: str | None = None) -> pd.DataFrame:
    """A small table's cells as stripped text, titles included, indexed by line number.

    A row that is shorter than the widest ends in None. Empty rows and comments are left out.
    """
    table = open_table(path, encoding, sheet)
    rows = {
        line: [cell.strip() for cell in cells] for line, cells in [*table.titles, *table.rows()]
    }
    return pd.DataFrame(list(rows.values()), index=list(rows), dtype=object)


def open_table(
    path: Path,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    *,
    usual_sheet: str | None = None,
    may_be_one_column: bool = False,
) -> TableFile:
    """Find how a table was saved. Text is read only as far as needed, and may be compressed.

    ``sheet`` names a workbook's sheet, and must be given if more than one holds anything,
    unless one of those is ``usual_sheet``.
    """
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        rows = _workbook_rows(path, sheet, usual_sheet)
        return _below_titles(path, None, _stripped(rows), lambda: rows)
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{path}: {path.suffix} files cannot be read; save it as .xlsx or CSV")
    if sheet is not None:
        raise InputError(f"{path} is not a workbook, so it has no sheet {sheet!r}")
    check_expansion(path)
    head = _first_lines(path, encoding)
    is_markdown = any(_MARKDOWN_RULE.fullmatch(line.strip()) for line in head[:20])

    def split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[TextRow]:
        return _split(map(_without_frame, lines) if is_markdown else lines, separator, path, strict)

    separator = "|" if is_markdown else _find_separator(head, path, may_be_one_column)
    sample = _stripped(split(head, separator))
    return _below_titles(
        path, separator, sample, lambda: split(read_lines(path, encoding), separator, strict=True)
    )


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


def _workbook_rows(path: Path, sheet: str | None, usual_sheet: str | None) -> list[TextRow]:
    with library_errors(path, "a workbook"):
        with zipfile.ZipFile(path) as archive:
            check_expanded_size(path, sum(entry.file_size for entry in archive.infolist()))
        with pd.ExcelFile(path, engine="openpyxl") as book:
            if sheet is not None and sheet not in book.sheet_names:
                raise InputError(f"{path} has no sheet {sheet!r}; it has {book.sheet_names}")
            wanted = None if sheet is None else [sheet]
            frames = pd.read_excel(book, wanted, header=None, dtype=object, na_filter=False)
    filled = {name: frame for name, frame in frames.items() if not frame.empty}
    if usual_sheet in filled:
        filled = {usual_sheet: filled[usual_sheet]}
    if len(filled) > 1:
        raise InputError(f"{path} has the sheets {list(filled)}; choose one with the option sheet")
    rows = (
        TextRow(line, [str(cell) for cell in cells])
        for frame in filled.values()
        for line, cells in enumerate(frame.to_numpy().tolist(), 1)
    )
    return [row for row in rows if any(map(str.strip, row.cells))]


def _first_lines(path: Path, encoding: str) -> list[str]:
    lines, size = [], 0
    for line in read_lines(path, encoding):
        lines.append(line)
        size += len(line)
        if size > _SAMPLE_CHARACTERS and len(lines) >= 10:
            break
    return lines


def _without_frame(line: str) -> str:
    """A line of a Markdown table without its outer bars. The rule becomes an empty line."""
    line = line.strip()
    return "" if _MARKDOWN_RULE.fullmatch(line) else line.removeprefix("|").removesuffix("|")


def _split(lines: Iterable[str], separator: str, path: Path, strict: bool) -> Iterator[TextRow]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            is_comment = len(cells) == 1 and cells[0].startswith("#")
            # In a single column, pandas and spreadsheets write an empty cell as "".
            is_filled = any(map(str.strip, cells)) or (cells and separator == _NO_SEPARATOR)
            if is_filled and not is_comment:
                yield TextRow(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {number}: {error}; is a quote left open?") from error


def _stripped(rows: Iterable[TextRow]) -> list[TextRow]:
    return [TextRow(line, [c.strip() for c in cells]) for line, cells in islice(rows, _SAMPLE_ROWS)]


def _find_separator(lines: list[str], path: Path, may_be_one_column: bool) -> str:
    """Of the separators that give most rows one width, the one that leaves most digits in numbers.

    Bars and spaces abound in tags and names, so they count only if the usual three do worse.
    """
    splits: dict[str, list[TextRow]] = {}
    failures = []
    for separator in "\t;,| ":
        best = max(map(_n_regular, splits.values()), default=0)
        is_found = any(2 * _n_regular(rows) > len(rows) for rows in splits.values())
        if separator == " " and is_found:
            break
        try:
            rows = _stripped(_split(lines, separator, path, strict=False))
        except InputError as error:  # with the wrong separator, a wide row is one oversized cell
            failures.append(error)
            continue
        if separator != "|" or not is_found or _n_regular(rows) > best:
            splits[separator] = rows
    most = max(map(_n_regular, splits.values()), default=0)
    if most:
        separator, rows = max(
            ((mark, rows) for mark, rows in splits.items() if _n_regular(rows) >= most / 2),
            key=lambda split: (_length_of_figures(split[1]), _n_regular(split[1])),
        )
        if not may_be_one_column or _has_columns(rows, separator):
            return separator
    elif failures:
        raise failures[0]
    if may_be_one_column or not any(splits.values()):
        return _NO_SEPARATOR
    raise InputError(
        f"{path}: expected columns separated by commas, semicolons or tabs, "
        "but found only one column"
    )


def _has_columns(rows: list[TextRow], separator: str) -> bool:
    """Whether these are columns, rather than the name of one column above its tags or numbers."""
    n_titles = _n_titles(rows)
    if n_titles and (separator in "| " or _length_of_figures([rows[n_titles]])):
        return False
    return all(len(row.cells) > 1 for row in rows[n_titles:])


def _widths(rows: list[TextRow]) -> Counter[int]:
    return Counter(len(cells) for _, cells in rows if len(cells) > 1)


def _n_regular(rows: list[TextRow]) -> int:
    return max(_widths(rows).values(), default=0)


def _length_of_figures(rows: list[TextRow]) -> int:
    return sum(len(cell) for _, cells in rows for cell in cells if _FIGURE.fullmatch(cell))


def _below_titles(
    path: Path, separator: str | None, rows: list[TextRow], read: Callable[[], Iterable[TextRow]]
) -> TableFile:
    if not rows:
        raise InputError(f"{path}: expected a table, but found an empty file")
    n_titles = _n_titles(rows)
    return TableFile(path, separator, rows[:n_titles], rows[n_titles:], read)


def _n_titles(rows: list[TextRow]) -> int:
    """Leading lines of text that fill few of the table's cells, and stand above a fuller line."""
    if not _widths(rows):
        return 0
    width = _widths(rows).most_common(1)[0][0]
    for count, (_, cells) in enumerate(rows[:-1]):
        filled = [cell for cell in cells if cell]
        is_short = len(filled) == 1 or (len(filled) == 2 and width > 3 and len(cells) != width - 1)
        below = rows[count + 1 : count + 3]
        is_above_header = (
            len(filled) < sum(map(bool, below[0].cells)) - 1
            and not _length_of_figures(below[:1])
            and _length_of_figures(below[1:]) > 0
        )
        if not (is_short or is_above_header) or NUMBER.fullmatch(filled[0]):
            return count
    return len(rows) - 1
