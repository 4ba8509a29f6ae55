"""The rows of a table in delimited text, Markdown or a workbook, for data and for scores.

pandas parses the bulk of a table. This module does what pandas cannot: it knows on which line
each row stands, and it refuses a short row or a stray quote, which pandas accepts in silence.
What the cells mean is left to the caller.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.table_layout import (
    NUMBER,
    SEPARATORS,
    TextRow,
    best_separator,
    count_titles,
    has_columns,
    is_worth_trying,
)
from sence_bench._utils.text_file import DEFAULT_ENCODING, MAX_LINE_LENGTH, Lines, read_lines
from sence_bench._utils.workbook import WORKBOOK_SUFFIXES, read_sheet

__all__ = ["NUMBER", "TableFile", "csv_line", "open_table"]

_MARKDOWN_RULE = re.compile(r"\|?(\s*:?-+:?\s*\|)+(\s*:?-+:?)?")
_NO_SEPARATOR = "\x1f"  # parsers need one, even for a single column
_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 2**16


class Body(NamedTuple):
    """A table's rows of data, all of one width, ready for pandas."""

    text: io.BytesIO
    lines: np.ndarray  # the line on which each row starts
    row_numbers: np.ndarray  # from 1, also counting the rows of empty cells and the comments
    comments: list[int]  # the lines that were skipped as comments


@dataclass(frozen=True)
class TableFile:
    """An opened table."""

    path: Path
    lines: Lines  # a workbook's rows are written as lines of CSV
    separator: str
    titles: list[TextRow]  # the lines of text above the table
    sample: list[TextRow]  # the first rows below the titles; there is at least one
    multiline: bool | None = None  # whether a cell may span lines, if the user has said

    @property
    def width(self) -> int:
        return len(self.sample[0].cells)

    @property
    def is_workbook(self) -> bool:
        return self.path.suffix.lower() in WORKBOOK_SUFFIXES

    def rows(self) -> Iterator[TextRow]:
        """Every row below the titles, the header included. Empty rows and comments are not."""
        start = self.sample[0].line - 1
        while start < len(self.lines):
            cells, end = self._checked_row(start)
            if _is_filled(cells, self.separator) and not _is_comment(cells, self.width):
                yield TextRow(start + 1, cells)
            start = end

    def body(self, has_header: bool) -> Body:
        """The rows of data. Only the lines that may need mending are split here, which is slow."""
        first = self._first_line_of_data(has_header)
        # A header's last cells may be empty, from a separator that the rows do not repeat.
        named = [index for index, name in enumerate(self.sample[0].cells) if name and has_header]
        least = named[-1] + 1 if named else self.width
        text = memoryview(self.lines.text)
        offsets = self.lines.starts
        is_read = np.arange(len(self.lines)) >= first
        is_counted = is_read.copy()
        pieces: list[bytes | memoryview] = []
        comments = []
        end = first
        for start in _irregular_lines(self.lines, self.separator, self.width):
            if start < end:
                continue
            pieces.append(text[offsets[end] : offsets[start]])
            cells, end = self._checked_row(start)
            is_read[start:end] = False
            is_counted[start:end] = False
            is_counted[start] = bool(cells)
            if _is_comment(cells, least):
                comments.append(start + 1)
            elif _is_filled(cells, self.separator):
                self._check_width(start + 1, cells, least)
                pieces.append(f"{csv_line(cells[: self.width], self.separator)}\n".encode())
                is_read[start] = True
        if pieces:
            rows = io.BytesIO(b"".join([*pieces, text[offsets[end] :]]))
        else:  # a clean file is not copied
            rows = io.BytesIO(self.lines.text)
            rows.seek(offsets[first])
        return Body(rows, np.flatnonzero(is_read) + 1, is_counted.cumsum()[is_read], comments)

    def _first_line_of_data(self, has_header: bool) -> int:
        """As an index of ``lines``. The first row there may be an empty one."""
        start = self.sample[0].line - 1
        if has_header:
            _, end = self._checked_row(start)
            return end
        # In one column of text, a line that starts with # could be a row, so it is one.
        is_text = not all(NUMBER.fullmatch(row.cells[0]) for row in self.sample)
        if self.width == 1 and is_text:
            return 0
        while start and not self.lines[start - 1].strip(f'{self.separator}" \t'):
            start -= 1
        return start

    def _check_width(self, line: int, cells: list[str], least: int) -> None:
        if len(cells) < least or any(cells[self.width :]):
            raise InputError(
                f"{self.path}, line {line}: expected {self.width} values separated by "
                f"{self.separator!r}, found {len(cells)}"
            )

    def _checked_row(self, start: int) -> tuple[list[str], int]:
        """Like `_split_row`, but refuses a cell of several lines that may be several rows."""
        cells, end = _split_row(self.path, self.lines, self.separator, start, strict=True)
        if end == start + 1 or self.multiline:
            return cells, end
        found = f"{self.path}, line {start + 1}: a quote opens here and closes on line {end}"
        if self.multiline is False:
            raise InputError(f"{found}, but multiline is false; delete the quote")
        if self._is_known_to_quote:
            return cells, end
        if self.separator == _NO_SEPARATOR or self._may_be_rows(cells, start, end):
            raise InputError(
                f"{found}, so these lines may be one cell or a row each; if they are rows, delete "
                "the quote, and if they are one cell, give dataset.multiline=true (for new rows, "
                "rows.multiline=true), or put the first cell of the file in quotes too"
            )
        return cells, end

    @cached_property
    def _is_known_to_quote(self) -> bool:
        """Whether the file's writer quotes cells, and so would have left no stray quote.

        It does if the first cell is quoted, or a quote inside a cell is doubled. It also does if
        some rows have the right width only thanks to their quotes, and no row without quotes
        has a wrong width.
        """
        start = self.sample[0].line - 1
        first_cell = self.sample[0].cells[0]
        if self.lines[start].startswith(f'"{first_cell}"'):
            return True
        needs_quotes = False
        while start < len(self.lines):
            cells, end = _split_row(self.path, self.lines, self.separator, start, strict=True)
            if end == start + 1 and _has_doubled_quote(self.lines[start], cells):
                return True
            is_lone_cell = len(cells) < min(2, self.width)  # such as a footnote
            if not is_lone_cell and not self._may_be_rows(cells, start, end):
                if '"' not in self.lines[start]:
                    return False
                needs_quotes = True
            start = end
        return needs_quotes

    def _may_be_rows(self, row: list[str], start: int, end: int) -> bool:
        """Whether each line of this row would be a whole row if quotes were just characters."""
        if self.separator == "\t" and any("\t" in cell and "\n" in cell for cell in row):
            return True  # texts seldom hold tabs, so these are rows even if one is short
        if self.separator == _NO_SEPARATOR:  # a writer of CSV quotes the cells that hold commas
            return not any("," in self.lines[index] for index in range(start, end))
        separator = None if self.separator == " " else self.separator  # None splits at any run
        least = len(np.trim_zeros([bool(cell) for cell in self.sample[0].cells], "b"))
        for index in range(start, end):
            cells = [cell.strip() for cell in self.lines[index].split(separator)]
            is_skipped = not any(cells) or _is_comment(cells, least)
            if not is_skipped and (len(cells) < least or any(cells[self.width :])):
                return False
        return True


def open_table(
    path: Path,
    encoding: str = DEFAULT_ENCODING,
    sheet: str | None = None,
    *,
    usual_sheet: str | None = None,
    decimal_comma: bool = False,
    may_be_one_column: bool = False,
) -> TableFile:
    """Find a table's separator and titles. Text may be compressed.

    ``sheet``, ``usual_sheet`` and ``decimal_comma`` are for a workbook: see `read_sheet`.
    """
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        cells = read_sheet(path, sheet, usual_sheet, decimal_comma)
        lines = Lines.of(map(csv_line, cells))
        separator = ","
    elif path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{path}: {path.suffix} files cannot be read; save it as .xlsx or CSV")
    elif sheet is not None:
        raise InputError(f"{path} is not a workbook, so it has no sheet {sheet!r}")
    else:
        lines = read_lines(path, encoding)
        if _is_markdown(lines):
            lines = Lines.of(map(_without_outer_bars, lines))
            separator = "|"
        else:
            separator = _find_separator(path, lines, may_be_one_column)
    rows = _sample(path, lines, separator, _SAMPLE_ROWS)
    if not rows:
        raise InputError(f"{path}: expected a table, but found an empty file")
    n_titles = count_titles(rows)
    return TableFile(path, lines, separator, rows[:n_titles], rows[n_titles:])


def csv_line(cells: Iterable[str], separator: str = ",") -> str:
    return separator.join('"' + cell.replace('"', '""') + '"' for cell in cells)


def _is_markdown(lines: Lines) -> bool:
    """Whether a rule such as ``|---|---|`` stands near the top, and not inside a quoted text."""
    n_quotes = 0
    for line in islice(lines, 20):
        if n_quotes % 2 == 0 and _MARKDOWN_RULE.fullmatch(line.strip()):
            return True
        n_quotes += line.count('"')
    return False


def _without_outer_bars(line: str) -> str:
    """A line of a Markdown table as delimited text. The rule becomes an empty line."""
    line = line.strip()
    return "" if _MARKDOWN_RULE.fullmatch(line) else line.removeprefix("|").removesuffix("|")


def _find_separator(path: Path, lines: Lines, may_be_one_column: bool) -> str:
    # With the wrong separator, an open quote may swallow all that follows.
    head = Lines(lines.text, lines.starts[:10_000])
    splits: dict[str, list[TextRow]] = {}
    for separator in SEPARATORS:
        rows = _sample(path, head, separator, most=100)
        if is_worth_trying(separator, rows, splits):
            splits[separator] = rows
    best = best_separator(splits)
    if best and (not may_be_one_column or has_columns(splits[best], best)):
        return best
    if may_be_one_column or not any(splits.values()):
        return _NO_SEPARATOR
    raise InputError(
        f"{path}: expected columns separated by commas, semicolons or tabs, "
        "but found only one column"
    )


def _sample(path: Path, lines: Lines, separator: str, most: int) -> list[TextRow]:
    """The first rows, to judge the layout by. Lines that may be comments have no say in that."""
    rows: list[TextRow] = []
    possible_comments = []
    start = 0
    while start < len(lines) and len(rows) < most:
        cells, end = _split_row(path, lines, separator, start, strict=False)
        if _is_comment(cells, least=2):
            possible_comments.append(TextRow(start + 1, cells))
        elif _is_filled(cells, separator):
            rows.append(TextRow(start + 1, cells))
        start = end
        if lines.starts[start] > _SAMPLE_CHARACTERS and len(rows) >= 30:
            break
    return rows or possible_comments[:most]


def _split_row(
    path: Path, lines: Lines, separator: str, start: int, strict: bool
) -> tuple[list[str], int]:
    """The stripped cells of the row at ``lines[start]``, and the index of the line after it.

    A blank line has no cells. With ``strict``, a quoted cell must end where its quotes close.
    """
    line = lines[start]
    if not line.strip(" \t".replace(separator, "")):
        return [], start + 1
    if '"' in line or separator == " ":
        csv.field_size_limit(MAX_LINE_LENGTH)
        rest = (f"{lines[index]}\n" for index in range(start, len(lines)))
        # Between tabs, cells are often not quoted at all. A quote that encloses none is text.
        is_tabbed = separator == "\t"
        reader = csv.reader(
            rest, delimiter=separator, skipinitialspace=True, strict=strict or is_tabbed
        )
        try:
            cells = [cell.strip() for cell in next(reader)]
            return cells, start + reader.line_num
        except csv.Error as error:
            if not is_tabbed:
                message = f"{path}, line {start + 1}: {error}; is a quote left open?"
                raise InputError(message) from error
    return [cell.strip() for cell in line.split(separator)], start + 1


def _has_doubled_quote(line: str, cells: list[str]) -> bool:
    return any('"' in cell and csv_line([cell]) in line for cell in cells)


def _is_comment(cells: list[str], least: int) -> bool:
    """Whether this is a lone cell that starts with ``#``, where a row has ``least`` cells."""
    return len(cells) == 1 and least > 1 and cells[0].startswith("#")


def _is_filled(cells: list[str], separator: str) -> bool:
    # In a single column, pandas and spreadsheets write an empty cell as "", and that is a row.
    return bool(cells) if separator == _NO_SEPARATOR else any(cells)


def _irregular_lines(lines: Lines, separator: str, width: int) -> Iterable[int]:
    """The lines that may be empty, of another width, or the start of a cell of several lines."""
    if width == 1 or separator == " ":
        return range(len(lines))
    characters = np.frombuffer(lines.text, np.uint8)
    # The narrowest type adds fastest. A line so long that it overflows is refused by pandas.
    dtype = np.min_scalar_type(width)
    lines_per_block = 2**20 * len(lines) // len(characters) + 1  # a mebibyte stays in the cache
    widths = []
    for first in range(0, len(lines), lines_per_block):
        starts = lines.starts[first : first + lines_per_block + 1]
        block = characters[starts[0] : starts[-1]]
        widths.append(_count_cells(block, starts[:-1] - starts[0], separator, dtype))
    is_irregular = np.concatenate(widths) != width

    # A row of empty cells has the right width. Its first two bytes rule out most other lines.
    padding = f'{separator}" \t\xa0\n'
    first_two = characters.take([lines.starts[:-1], lines.starts[:-1] + 1], mode="clip")
    may_be_empty = np.isin(first_two, list(padding.encode())).all(axis=0)
    for index in np.flatnonzero(may_be_empty).tolist():
        is_irregular[index] |= not lines[index].strip(padding)
    return np.flatnonzero(is_irregular).tolist()


def _count_cells(
    characters: np.ndarray, starts: np.ndarray, separator: str, dtype: np.dtype
) -> np.ndarray:
    """Each line's number of cells: one more than its separators outside of quotes.

    It is 0 for a line that pandas is not to split: one that leaves a quote open, or opens one
    after a space. pandas could skip such spaces, but then takes a third longer.
    """
    is_separator = (characters == ord(separator)).view(np.uint8)
    n_cells = np.add.reduceat(is_separator, starts, dtype=dtype) + 1

    quotes = np.flatnonzero(characters == ord('"'))
    line_of_quote = np.searchsorted(starts, quotes, side="right") - 1
    is_left_open = np.bincount(line_of_quote, minlength=len(starts)) % 2 == 1
    is_paired = ~is_left_open[line_of_quote]
    paired_quotes = quotes[is_paired]  # opening and closing ones, in turn
    line_of_pair = line_of_quote[is_paired][::2]
    n_enclosed = np.add.reduceat(is_separator, paired_quotes, dtype=dtype)[::2]
    np.subtract.at(n_cells, line_of_pair, n_enclosed)

    opens_after_space = characters[paired_quotes[::2] - 1] == ord(" ")
    n_cells[line_of_pair[opens_after_space]] = 0
    n_cells[is_left_open] = 0
    return n_cells
