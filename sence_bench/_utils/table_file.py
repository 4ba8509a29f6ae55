"""Tables as people save them: delimited text, Markdown and workbooks, for data and for scores.

This module finds the separator and the titles, and knows on which line each row stands. pandas
can tell none of these, and pads a short row in silence. What the cells mean is left to the caller.
"""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.text_file import MAX_LINE_LENGTH, Lines, check_expanded_size, read_lines

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
NUMBER = re.compile(r"[-+−]?(\d+(\.\d*|,\d+)?|[.,]\d+)([eE][-+]?\d+)?")

# A number, perhaps with a percent sign or a deviation: 0.27, 27,1% or 0.27 ± 0.04.
_FIGURE = re.compile(rf"{NUMBER.pattern} ?%?( ?(±|\+/?-|\() ?{NUMBER.pattern} ?%?\)?)?")
_MARKDOWN_RULE = re.compile(r"\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?)?")
_NO_SEPARATOR = "\x1f"  # parsers need one, even for a single column
_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 2**16


class TextRow(NamedTuple):
    line: int  # from 1; in a workbook, the sheet's row
    cells: list[str]


@dataclass(frozen=True)
class TableFile:
    """An opened table. Empty rows, ``#`` comments and a Markdown header's rule are never rows."""

    path: Path
    lines: Lines  # a workbook's rows are written as lines of CSV
    separator: str
    titles: list[TextRow]  # the lines of text above the table
    sample: list[TextRow]  # the first rows below the titles; there is at least one

    def rows(self) -> Iterator[TextRow]:
        """Every row below the titles, the header included."""
        return _rows(self.path, self.lines, self.separator, self.sample[0].line - 1, strict=True)

    def regular_text(self, first: int, width: int, least: int) -> tuple[io.BytesIO, np.ndarray]:
        """The rows from line ``first`` on, each with ``width`` cells; and their line numbers.

        A row must have ``least`` cells, and nothing but empty ones beyond ``width``. Only the
        lines that do not plainly fit are split here; the others are left for pandas.
        """
        text, starts = memoryview(self.lines.text), self.lines.starts
        is_row = np.arange(1, len(starts)) >= first
        pieces: list[bytes | memoryview] = []
        end = first - 1
        for start in _irregular(self.lines, self.separator, width):
            if start < end:
                continue
            pieces.append(text[starts[end] : starts[start]])
            cells, end = _row_at(self.path, self.lines, self.separator, start, strict=True)
            is_row[start:end] = False
            if not cells:
                continue
            if len(cells) < least or any(cells[width:]):
                raise InputError(
                    f"{self.path}, line {start + 1}: expected {width} values separated by "
                    f"{self.separator!r}, found {len(cells)}"
                )
            pieces.append(f"{csv_line(cells[:width], self.separator)}\n".encode())
            is_row[start] = True
        if pieces:
            rows = io.BytesIO(b"".join([*pieces, text[starts[end] :]]))
        else:  # a clean file is not copied
            rows = io.BytesIO(self.lines.text)
            rows.seek(starts[end])
        return rows, np.flatnonzero(is_row) + 1


def read_cells(path: Path, encoding: str = "utf-8-sig", sheet: str | None = None) -> pd.DataFrame:
    """A small table's cells as stripped text, titles included, indexed by line number.

    A row that is shorter than the widest ends in None. Empty rows and comments are left out.
    """
    table = open_table(path, encoding, sheet)
    rows = dict([*table.titles, *table.rows()])
    width = max(map(len, rows.values()))
    padded = [[*cells, *[None] * (width - len(cells))] for cells in rows.values()]
    return pd.DataFrame(padded, index=list(rows), dtype=object)


def open_table(
    path: Path,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    *,
    usual_sheet: str | None = None,
    may_be_one_column: bool = False,
) -> TableFile:
    """Find how a table was saved. Text may be compressed.

    ``sheet`` names a workbook's sheet, and must be given if more than one holds anything,
    unless one of those is ``usual_sheet``.
    """
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        lines, separator = _workbook_lines(path, sheet, usual_sheet), ","
    elif path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{path}: {path.suffix} files cannot be read; save it as .xlsx or CSV")
    elif sheet is not None:
        raise InputError(f"{path} is not a workbook, so it has no sheet {sheet!r}")
    else:
        lines = read_lines(path, encoding)
        if any(_MARKDOWN_RULE.fullmatch(line.strip()) for line in islice(lines, 20)):
            lines, separator = Lines.of(map(_without_frame, lines)), "|"
        else:
            separator = _find_separator(path, lines, may_be_one_column)
    rows = _sample(path, lines, separator)
    if not rows:
        raise InputError(f"{path}: expected a table, but found an empty file")
    n_titles = _n_titles(rows)
    return TableFile(path, lines, separator, rows[:n_titles], rows[n_titles:])


def csv_line(cells: Iterable[str], separator: str = ",") -> str:
    return separator.join('"' + cell.replace('"', '""') + '"' for cell in cells)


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


def _workbook_lines(path: Path, sheet: str | None, usual_sheet: str | None) -> Lines:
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
    return Lines.of(
        csv_line(map(str, row)) for cells in filled.values() for row in cells.to_numpy()
    )


def _without_frame(line: str) -> str:
    """A line of a Markdown table without its outer bars. The rule becomes an empty line."""
    line = line.strip()
    return "" if _MARKDOWN_RULE.fullmatch(line) else line.removeprefix("|").removesuffix("|")


def _irregular(lines: Lines, separator: str, width: int) -> Iterable[int]:
    """The lines that may be empty, of another width, or the start of a cell of several lines."""
    if width == 1 or separator == " ":
        return range(len(lines))
    characters, starts = np.frombuffer(lines.text, np.uint8), lines.starts
    # The narrowest type adds fastest. A line so long that it overflows is refused by pandas.
    widths, kind = [], np.min_scalar_type(width)
    step = 2**20 * len(lines) // len(characters) + 1  # a mebibyte stays in the cache
    for at in range(0, len(lines), step):
        block = starts[at : at + step + 1]
        text = characters[block[0] : block[-1]]
        widths.append(_n_cells(text, block[:-1] - block[0], separator, kind))
    is_irregular = np.concatenate(widths) != width
    padding = f'{separator}" \t\xa0\n'
    first_two = characters.take([starts[:-1], starts[:-1] + 1], mode="clip")
    for index in np.flatnonzero(np.isin(first_two, list(padding.encode())).all(axis=0)).tolist():
        is_irregular[index] |= not lines[index].strip(padding)
    return np.flatnonzero(is_irregular).tolist()


def _n_cells(
    characters: np.ndarray, starts: np.ndarray, separator: str, kind: np.dtype
) -> np.ndarray:
    """Each line's number of cells, or 0 if it leaves a quote open or opens one after a space.

    pandas could skip such spaces, but then takes a third longer.
    """
    is_separator = (characters == ord(separator)).view(np.uint8)
    n_cells = np.add.reduceat(is_separator, starts, dtype=kind) + 1
    quotes = np.flatnonzero(characters == ord('"'))
    line_of = np.searchsorted(starts, quotes, side="right") - 1
    is_open = np.bincount(line_of, minlength=len(starts)) % 2 == 1
    is_paired = ~is_open[line_of]
    quotes, line_of = quotes[is_paired], line_of[is_paired][::2]
    np.subtract.at(n_cells, line_of, np.add.reduceat(is_separator, quotes, dtype=kind)[::2])
    n_cells[line_of[characters[quotes[::2] - 1] == ord(" ")]] = 0
    return np.where(is_open, 0, n_cells)


def _rows(path: Path, lines: Lines, separator: str, start: int, strict: bool) -> Iterator[TextRow]:
    while start < len(lines):
        cells, end = _row_at(path, lines, separator, start, strict)
        if cells:
            yield TextRow(start + 1, cells)
        start = end


def _row_at(
    path: Path, lines: Lines, separator: str, start: int, strict: bool
) -> tuple[list[str], int]:
    """A row's stripped cells, or none for an empty row or a comment, and where the next starts."""
    line = lines[start]
    is_plain = '"' not in line and separator != " "
    if is_plain or (separator == "\t" and _has_stray_quotes(lines, start)):
        cells, end = line.split(separator), start + 1
    else:
        reader = _csv_reader(lines, start, separator, strict)
        try:
            cells, end = next(reader), start + reader.line_num
        except csv.Error as error:
            raise InputError(f"{path}, line {start + 1}: {error}; is a quote left open?") from error
    cells = [cell.strip() for cell in cells]
    is_comment = len(cells) == 1 and cells[0].startswith("#")
    # In a single column, pandas and spreadsheets write an empty cell as "".
    is_filled = any(cells) or (line and separator == _NO_SEPARATOR)
    return (cells if is_filled and not is_comment else []), end


def _csv_reader(lines: Lines, start: int, separator: str, strict: bool) -> Any:
    csv.field_size_limit(MAX_LINE_LENGTH)
    rest = (f"{lines[index]}\n" for index in range(start, len(lines)))
    return csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=strict)


def _has_stray_quotes(lines: Lines, start: int) -> bool:
    """Whether a line's quotes are just text, as they often are in tab-separated files.

    They are if the line is a whole row, and they enclose either no cell or parts of several rows.
    """
    try:
        cells = next(_csv_reader(lines, start, "\t", strict=True))
        if not any("\n" in cell and "\t" in cell for cell in cells):
            return False
    except csv.Error:
        pass
    return lines[start].count("\t") >= max(line.count("\t") for line in islice(lines, 20))


def _sample(path: Path, lines: Lines, separator: str, most: int = _SAMPLE_ROWS) -> list[TextRow]:
    rows, size = [], 0
    for row in islice(_rows(path, lines, separator, 0, strict=False), most):
        rows.append(row)
        size += len(lines[row.line - 1])
        if size > _SAMPLE_CHARACTERS and len(rows) >= 30:
            break
    return rows


def _find_separator(path: Path, lines: Lines, may_be_one_column: bool) -> str:
    """Of the separators that give most rows one width, the one that leaves most digits in numbers.

    Bars and spaces abound in tags and names, so they count only if the usual three do worse.
    """
    splits: dict[str, list[TextRow]] = {}
    # With the wrong separator, an open quote may swallow all that follows.
    head = Lines(lines.text, lines.starts[:10_000])
    for separator in "\t;,| ":
        best = max(map(_n_regular, splits.values()), default=0)
        is_found = any(2 * _n_regular(rows) > len(rows) for rows in splits.values())
        rows = _sample(path, head, separator, most=100)
        if not is_found or separator in "\t;," or (separator == "|" and _n_regular(rows) > best):
            splits[separator] = rows
    most = max(map(_n_regular, splits.values()))
    if most:
        marks = [mark for mark, rows in splits.items() if _n_regular(rows) >= most / 2]
        if len(marks) > 1:
            marks.sort(key=lambda m: (-_length_of_figures(splits[m]), -_n_regular(splits[m])))
        if not may_be_one_column or _has_columns(splits[marks[0]], marks[0]):
            return marks[0]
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
