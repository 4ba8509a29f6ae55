"""CSV and TSV files. A column is numeric if all its cells are; otherwise it is nominal."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sence_bench.data.csv_layout import MISSING, MISSING_NUMBER, Layout, find_layout, records
from sence_bench.data.limits import check_shape, max_cells
from sence_bench.data.table import Column, Part, Table, check_names, look_up
from sence_bench.data.text import listed, read_lines
from sence_bench.errors import InputError

_DATE_OR_TIME = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?[- ][a-z]{3,9}[- ,]+\d{2,4}"
    r"|[a-z]{3,9} \d\d?, \d{4}|\d\d?:\d\d)([T :].*)?",
    re.IGNORECASE,
)
_DRESSED_NUMBER = re.compile(r"[-+−(]?[$€£¥]?\s?[-+−]?[.,]?\d[\d.,'’\s]*[$€£¥%)-]?")
_SWAP_MARKS = str.maketrans(",.", ".,")


@dataclass
class _Words:
    """The cells of one column that are not numbers: their rows, and a code for each text."""

    rows: "array[int]" = field(default_factory=lambda: array("q"))
    codes: "array[int]" = field(default_factory=lambda: array("q"))
    texts: dict[str, int] = field(default_factory=dict)

    def add(self, row: int, text: str) -> None:
        self.rows.append(row)
        self.codes.append(self.texts.setdefault(text.strip(), len(self.texts)))


def read_csv(path: Path, encoding: str, header: bool | None, decimal: str | None) -> Table:
    layout = find_layout(path, encoding, header, decimal)
    check_shape(path, 1, len(layout.names), dense=True)
    cells, words, part = _read_cells(path, encoding, layout)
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
    return Table(columns, cells, [part], notes=notes)


def _read_cells(
    path: Path, encoding: str, layout: Layout
) -> tuple[np.ndarray, dict[int, _Words], Part]:
    number: Callable[[str], float] = _with_decimal_comma if layout.decimal_comma else float
    values, lines, limit = array("d"), array("q"), max_cells()
    words: dict[int, _Words] = defaultdict(_Words)
    width, n_skipped = len(layout.names), layout.first_line - 1
    for line, cells in records(read_lines(path, encoding), layout.separator, path):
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
        f"{where}: expected {width} values separated by {layout.separator!r}, found {len(cells)}"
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
