"""Delimited text and workbooks: where the header is, and which cells are numbers."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.table_file import NUMBER, TableFile, TextRow, open_table
from sence_bench.data.limits import check_shape, max_cells
from sence_bench.data.raw import ROW_IDENTIFIER, Column, Part, RawData, check_names
from sence_bench.data.readers.options import Dialect, ReadOptions, TextChoice
from sence_bench.data.readers.typed_cells import infer_column
from sence_bench.data.words import MISSING_NUMBER, listed, number_or_nan

_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
_SWAP_MARKS = str.maketrans(",.", ".,")


@dataclass(frozen=True)
class _Layout:
    file: TableFile
    has_header: bool
    names: list[str]  # "" for a column that the header leaves unnamed
    as_text: Collection[int]
    decimal_comma: bool


@dataclass
class _Words:
    """The cells of one column that are not numbers: their rows, and a code for each text."""

    rows: "array[int]" = field(default_factory=lambda: array("q"))
    codes: "array[int]" = field(default_factory=lambda: array("q"))
    texts: dict[str, int] = field(default_factory=dict)

    def add(self, row: int, text: str) -> None:
        self.rows.append(row)
        self.codes.append(self.texts.setdefault(text.strip(), len(self.texts)))


def read_table(
    path: Path, options: ReadOptions, choose_text: TextChoice, may_be_one_column: bool, is_new: bool
) -> RawData:
    """If these are new rows (``is_new``), an empty column without a name is a gap, and stays."""
    file = open_table(
        path,
        options.encoding,
        options.sheet,
        usual_sheet=options.like.sheet if options.like else None,
        may_be_one_column=may_be_one_column,
    )
    check_shape(path, 1, len(file.sample[0].cells), dense=True)
    layout = _find_layout(file, options, choose_text, is_new)
    cells, words, part = _read_cells(layout)
    # A separator at the end of each line is not a column, and must not count as a last label.
    kept = [
        index
        for index, name in enumerate(layout.names)
        if name or (is_new and not layout.has_header) or not _is_blank(words.get(index), cells)
    ]
    columns = [_column(layout, index, cells[:, index], words.get(index), part) for index in kept]
    check_names(columns, path)
    cells = cells if len(kept) == cells.shape[1] else cells[:, kept]
    _refuse_totals(columns, cells, part)
    notes = [f"skipped line {line} of {path.name} as a title" for line, _ in file.titles]
    if not layout.has_header and options.header is None and not options.like:
        notes.append(f"{path.name} has no header, so its columns are named by number")
    if layout.has_header and options.header is None and _counts_columns(layout.names):
        notes.append(f"took the numbers 0, 1, 2 at the top of {path.name} for its header")
    return RawData(
        columns,
        cells,
        [part],
        notes=notes,
        form=_form(layout),
        dialect=Dialect(layout.has_header, layout.decimal_comma, options.sheet),
        is_named=layout.has_header,
    )


def _refuse_totals(columns: list[Column], cells: np.ndarray, part: Part) -> None:
    """A last row that says "Total", and has a column's sum, would pass for an example."""
    if len(cells) < 3:
        return
    last = list(zip(columns, cells[-1].tolist(), strict=True))
    words = [column.values[int(cell)] for column, cell in last if column.values and cell >= 0]
    if any(map(_TOTAL.fullmatch, words)) and any(
        column.values is None and cell and math.isclose(cell, np.nansum(above), rel_tol=1e-3)
        for (column, cell), above in zip(last, cells[:-1].T, strict=True)
    ):
        raise InputError(f"{part.where(len(cells) - 1)}: this is a row of totals; delete it")


def _form(layout: _Layout) -> str:
    separator = layout.file.separator
    kind = f"text separated by {separator!r}" if separator else "a workbook"
    header = "with a header" if layout.has_header else "without a header"
    return f"{kind if len(layout.names) > 1 else 'one column'}, {header}" + (
        ", with decimal commas" * layout.decimal_comma
    )


def _column(
    layout: _Layout, index: int, cells: np.ndarray, words: _Words | None, part: Part
) -> Column:
    """Describe a column. If it is nominal, write its codes into ``cells``."""
    name = layout.names[index] or f"column_{index + 1}"
    may_be_index = index == 0 and not layout.names[0] and any(layout.names)
    if words is None:
        return Column(name, unusable=ROW_IDENTIFIER * (may_be_index and _counts_rows(cells)))
    rows, codes, texts = np.asarray(words.rows), np.asarray(words.codes), list(words.texts)
    if index in layout.as_text:
        cells[:] = codes
        return Column(name, tuple(texts), is_typed=True)
    return infer_column(name, cells, rows, codes, texts, part)


def _find_layout(
    file: TableFile, options: ReadOptions, choose_text: TextChoice, is_new: bool
) -> _Layout:
    (line, first), *rest = file.sample
    like, header = options.like, options.header
    if header is None and is_new and like and like.has_header:
        header = True
    if header is None:
        where, usual = f"{file.path}, line {line}", like.has_header if like else None
        header = _is_header(first, [cells for _, cells in rest], where, usual)
    data = rest if header else file.sample
    names = first if header else [""] * len(first)
    filled = {index for _, cells in file.sample for index, cell in enumerate(cells) if cell}
    shown = [i for i in range(len(names)) if i in filled or (is_new and not header)]
    chosen = choose_text([names[index] or f"column_{index + 1}" for index in shown])
    as_text = {shown[position] for position in chosen}
    if options.decimal:
        comma = options.decimal == "comma"
    else:
        comma = _has_decimal_commas(data, as_text, file.path, bool(like and like.decimal_comma))
    return _Layout(file, header, names, as_text, comma)


def _is_header(first: list[str], rest: list[list[str]], where: str, usual: bool | None) -> bool:
    """A header has words above columns of numbers.

    Without such columns, a file is as ``usual``, or else a header's cells are never repeated.
    """
    columns = [[row[index] for row in rest if index < len(row)] for index in range(len(first))]
    above_numbers = [
        cell for cell, column in zip(first, columns, strict=True) if _is_numeric(column)
    ]
    numbers = [cell for cell in above_numbers if NUMBER.fullmatch(cell)]
    words = [
        c for c in above_numbers if not NUMBER.fullmatch(c) and c.lower() not in MISSING_NUMBER
    ]
    if _counts_columns(numbers) or _counts_columns(first):
        return True
    if len(words) == 1 and len(numbers) > 1:
        raise InputError(
            f"{where}: {listed(words)} stands among numbers, so this may or may not be a header; "
            "mend it, or give dataset.header=true"
        )
    if words or numbers:
        return bool(words)
    if usual is not None:
        return usual
    return not any(cell in column for cell, column in zip(first, columns, strict=True) if cell)


def _counts_columns(cells: list[str]) -> bool:
    """Whether these are 0, 1, 2 and so on, as pandas heads the columns that have no name."""
    return len(cells) > 2 and cells == [str(index) for index in range(len(cells))]


def _is_numeric(cells: list[str]) -> bool:
    known = [cell for cell in cells if cell.lower() not in MISSING_NUMBER]
    return 2 * sum(NUMBER.fullmatch(cell) is not None for cell in known) > len(known)


def _has_decimal_commas(
    rows: list[TextRow], as_text: Collection[int], path: Path, usual: bool
) -> bool:
    marked = [
        (line, cell)
        for line, cells in rows
        for index, cell in enumerate(cells)
        if ("," in cell or "." in cell) and index not in as_text and NUMBER.fullmatch(cell)
    ]
    clear = [cell for _, cell in marked if not _THOUSANDS.fullmatch(cell)]
    if clear:
        return 2 * sum("," in cell for cell in clear) > len(clear)
    if usual:
        return True
    for line, cell in marked:
        if "," in cell:
            raise InputError(
                f"{path}, line {line}: the comma in {cell!r} may mark decimals or thousands; "
                "give dataset.decimal=comma, or remove the thousands separators"
            )
    return False


def _read_cells(layout: _Layout) -> tuple[np.ndarray, dict[int, _Words], Part]:
    path, width = layout.file.path, len(layout.names)
    number: Callable[[str], float] = _with_decimal_comma if layout.decimal_comma else float
    values, lines, limit = array("d"), array("q"), max_cells()
    words: dict[int, _Words] = defaultdict(_Words)
    for line, cells in islice(layout.file.rows(), layout.has_header, None):
        if len(cells) != width:
            cells = _fit(cells, layout, f"{path}, line {line}")
        cells = list(cells)
        for index in layout.as_text:
            words[index].add(len(lines), cells[index])
            cells[index] = "0"
        try:
            if "_" in "".join(cells):  # float() would read the code 1_2 as twelve
                raise ValueError
            row = list(map(number, cells))
        except ValueError:
            row = []
            for index, text in enumerate(cells):
                row.append(value := number_or_nan(text, number))
                if math.isnan(value):
                    words[index].add(len(lines), text)
        values.fromlist(row)
        lines.append(line)
        if len(values) > limit:
            raise InputError(f"{path}, line {line}: past the limit of {limit:,} values")
    return np.asarray(values).reshape(len(lines), width), words, Part(path, lines)


def _with_decimal_comma(text: str) -> float:
    return float(text.translate(_SWAP_MARKS))


def _fit(cells: list[str], layout: _Layout, where: str) -> list[str]:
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
