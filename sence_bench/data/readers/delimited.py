"""CSV and TSV files. A column is numeric if all its cells are; otherwise it is nominal."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sence_bench.data.limits import check_shape, max_cells
from sence_bench.data.raw import Column, Part, RawData, check_names, look_up
from sence_bench.data.words import listed
from sence_bench.errors import InputError
from sence_bench.table_file import NUMBER, TableFile, TextRow, open_table

MISSING = frozenset(("", "?", "na", "n/a", "#n/a", "nan", "null"))
MISSING_NUMBER = MISSING | {"-", ".", "none"}  # among words, these are categories
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_DATE_OR_TIME = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?[- ][a-z]{3,9}[- ,]+\d{2,4}"
    r"|[a-z]{3,9} \d\d?, \d{4}|\d\d?:\d\d)([T :].*)?",
    re.IGNORECASE,
)
_DRESSED_NUMBER = re.compile(r"[-+−(]?[$€£¥]?\s?[-+−]?[.,]?\d[\d.,'’\s]*[$€£¥%)-]?")
_SWAP_MARKS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class Layout:
    file: TableFile
    decimal_comma: bool
    names: list[str]  # "" for a column that the header leaves unnamed
    first_line: int  # of the data
    notes: list[str]


@dataclass
class _Words:
    """The cells of one column that are not numbers: their rows, and a code for each text."""

    rows: "array[int]" = field(default_factory=lambda: array("q"))
    codes: "array[int]" = field(default_factory=lambda: array("q"))
    texts: dict[str, int] = field(default_factory=dict)

    def add(self, row: int, text: str) -> None:
        self.rows.append(row)
        self.codes.append(self.texts.setdefault(text.strip(), len(self.texts)))


def read_csv(path: Path, encoding: str, header: bool | None, decimal: str | None) -> RawData:
    layout = _find_layout(open_table(path, encoding), header, decimal)
    check_shape(path, 1, len(layout.names), dense=True)
    cells, words, part = _read_cells(path, layout)
    columns, notes = [], list(layout.notes)
    for index, name in enumerate(layout.names):
        column = Column(name or f"column_{index + 1}")
        if index in words:
            column = _interpret(column, cells[:, index], words[index], part)
        elif index == 0 and not name and any(layout.names) and _counts_rows(cells[:, 0]):
            column = replace(column, unusable="a row identifier")
        columns.append(column)
    # A separator at the end of each line is not a column, and must not count as a last label.
    kept = [i for i, name in enumerate(layout.names) if name or not _is_blank(words.get(i), cells)]
    if len(kept) < len(columns):
        columns, cells = [columns[index] for index in kept], cells[:, kept]
    check_names(columns, path)
    return RawData(columns, cells, [part], notes=notes)


def _find_layout(file: TableFile, header: bool | None, decimal: str | None) -> Layout:
    path = file.path
    notes = [f"skipped line {line} of {path.name} as a title" for line, _ in file.titles]
    (line, first), *rest = file.sample
    if header is None:
        header = _is_header(first, [cells for _, cells in rest], f"{path}, line {line}")
        if not header:
            notes.append(f"{path.name} has no header, so its columns are named by number")
    data = rest if header else file.sample
    comma = decimal == "comma" if decimal else _has_decimal_commas(data, path)
    names = first if header else [""] * len(first)
    return Layout(file, comma, names, line + header, notes)


def _is_header(first: list[str], rest: list[list[str]], where: str) -> bool:
    """A header has words above columns of numbers, or cells that its columns never repeat."""
    columns = [[row[index] for row in rest if index < len(row)] for index in range(len(first))]
    above_numbers = [
        cell for cell, column in zip(first, columns, strict=True) if _is_numeric(column)
    ]
    numbers = [cell for cell in above_numbers if NUMBER.fullmatch(cell)]
    words = [
        c for c in above_numbers if not NUMBER.fullmatch(c) and c.lower() not in MISSING_NUMBER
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
    return 2 * sum(NUMBER.fullmatch(cell) is not None for cell in known) > len(known)


def _has_decimal_commas(rows: list[TextRow], path: Path) -> bool:
    marked = [
        (line, cell)
        for line, cells in rows
        for cell in cells
        if ("," in cell or "." in cell) and NUMBER.fullmatch(cell)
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


def _read_cells(path: Path, layout: Layout) -> tuple[np.ndarray, dict[int, _Words], Part]:
    number: Callable[[str], float] = _with_decimal_comma if layout.decimal_comma else float
    values, lines, limit = array("d"), array("q"), max_cells()
    words: dict[int, _Words] = defaultdict(_Words)
    width, n_skipped = len(layout.names), layout.first_line - 1
    for line, cells in layout.file.rows():
        if line <= n_skipped:
            continue
        if len(cells) != width:
            cells = _fit(cells, layout, f"{path}, line {line}")
        try:
            if "_" in "".join(cells):  # float() would read the code 1_2 as twelve
                raise ValueError
            row = list(map(number, cells))
        except ValueError:
            row = []
            for index, text in enumerate(cells):
                row.append(value := _number_or_nan(number, text))
                if math.isnan(value):
                    words[index].add(len(lines), text)
        values.fromlist(row)
        lines.append(line)
        if len(values) > limit:
            raise InputError(f"{path}, line {line}: past the limit of {limit:,} values")
    return np.asarray(values).reshape(len(lines), width), words, Part(path, lines)


def _with_decimal_comma(text: str) -> float:
    return float(text.translate(_SWAP_MARKS))


def _number_or_nan(number: Callable[[str], float], text: str) -> float:
    try:
        return math.nan if "_" in text else number(text.replace("−", "-"))
    except ValueError:
        return math.nan


def _fit(cells: list[str], layout: Layout, where: str) -> list[str]:
    """Allow for stray separators at the end of a row or of the header, and for nothing else."""
    width = len(layout.names)
    is_padded = len(cells) > width and not any(map(str.strip, cells[width:]))
    if is_padded or (
        len(cells) < width and any(layout.names) and not any(layout.names[len(cells) :])
    ):
        return (cells + [""] * width)[:width]
    raise InputError(
        f"{where}: expected {width} values separated by {layout.file.separator!r}, "
        f"found {len(cells)}"
    )


def _is_blank(words: _Words | None, cells: np.ndarray) -> bool:
    return words is not None and list(words.texts) == [""] and len(words.rows) == len(cells)


def _counts_rows(cells: np.ndarray) -> bool:
    """Whether an unnamed first column is the index that pandas and R write."""
    return len(np.unique(cells)) == len(cells) and bool((cells == cells.round()).all())


def _interpret(column: Column, cells: np.ndarray, words: _Words, part: Part) -> Column:
    """Make a column that holds words nominal, writing its codes into ``cells``.

    An empty cell stays a value of its own, because among tags it means "none", not "unknown".
    """
    if all(text.lower() in MISSING_NUMBER for text in words.texts):
        return column
    real = [text for text in words.texts if text.lower() not in MISSING]
    rows, codes, is_number = np.asarray(words.rows), np.asarray(words.codes), ~np.isnan(cells)
    numbers, number_codes = np.unique(cells[is_number], return_inverse=True)
    values = real + [""] * ("" in words.texts)
    position = {text: code + len(numbers) for code, text in enumerate(values)}
    cells[is_number] = number_codes
    cells[rows] = look_up([position.get(text, math.nan) for text in words.texts], codes)
    column = replace(
        column, values=(*(f"{number:.15g}" for number in numbers), *values), is_typed=True
    )
    if not len(numbers) and all(_DATE_OR_TIME.fullmatch(text) for text in real):
        return replace(column, unusable="a date or time")
    dressed = next(filter(_DRESSED_NUMBER.fullmatch, real), None)
    if not len(numbers) and not dressed:
        return column
    text = dressed or next(text for text in real if text.lower() not in MISSING_NUMBER)
    line = part.positions[rows[np.argmax(codes == words.texts[text])]]
    return replace(
        column,
        fault=f"{part.path}, line {line}: {listed([text])} is not a plain number, in the column "
        f"{column.name!r} of numbers; mend it, or leave the column out with dataset.drop",
    )
