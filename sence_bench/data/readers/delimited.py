"""Delimited text and workbooks: where the header is, and which mark the decimals have."""

import io
import math
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

from sence_bench._utils.errors import InputError
from sence_bench._utils.table_file import TableFile, open_table
from sence_bench._utils.table_layout import NUMBER, TextRow
from sence_bench._utils.wording import listed
from sence_bench.data.cells import as_texts, is_numeric, is_whole
from sence_bench.data.limits import check_shape
from sence_bench.data.readers.source import (
    ROW_IDENTIFIER,
    Dialect,
    Part,
    ReadOptions,
    Source,
    TextChoice,
    check_names,
)
from sence_bench.data.words import MISSING_NUMBER, is_number_or_gap, quoted

_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)
# pandas needs each spelling. A column with any other comes as text, and is converted later.
_NUMBER_GAPS = [*MISSING_NUMBER, "NA", "N/A", "#N/A", "NaN", "NULL", "None"]
# Before 3.1, pandas may round a number's last digit wrongly unless it is told not to.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_NUMBERS: dict[str, Any] = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


def read_table(
    path: Path,
    options: ReadOptions,
    choose_text: TextChoice = lambda _: (),
    may_be_one_column: bool = False,
    is_new: bool = False,
) -> Source:
    """A table in delimited text or a workbook.

    A column with no name and no values is dropped, unless these are new rows (``is_new``)
    without a header. There it may be a feature that all of them lack.
    """
    usual_sheet = options.like.sheet if options.like else None
    file = open_table(
        path,
        options.encoding,
        options.sheet,
        usual_sheet=usual_sheet,
        decimal_comma=options.decimal == "comma",
        may_be_one_column=may_be_one_column,
    )
    file = replace(file, multiline=options.multiline)
    has_header = _has_header(file, options, is_new)
    if not has_header:
        file = _with_all_possible_rows(file, options)
    body = file.body(has_header)
    if not len(body.lines):
        raise InputError(f"{path}: there are no rows of data")
    rows = file.sample[1:] if has_header else file.sample
    width = file.width
    header = file.sample[0].cells if has_header else [""] * width
    names = [name or f"column_{index + 1}" for index, name in enumerate(header)]
    # A separator at the end of each line is not a column, and must not count as a last label.
    filled = [index for index in range(width) if any(_cells_at(file.sample, index))]
    if is_new and not has_header:
        filled = list(range(width))
    as_text = {filled[position] for position in choose_text([names[index] for index in filled])}
    decimal_comma = _has_decimal_commas(file, rows, as_text, options)

    words = _first_words(rows, width, decimal_comma)
    as_text.update(words)
    plainly_text = {index for index, word in words.items() if word.lower() not in ("true", "false")}
    shape = (len(body.lines), width)
    decimal = "," if decimal_comma else "."
    marks: dict[str, Any] = {"sep": file.separator, "decimal": decimal}
    table = parse_rows(path, body.text, shape, as_text, plainly_text=plainly_text, **marks)
    if len(filled) < width:
        empty = [i for i in range(width) if i not in filled and not as_texts(table[i]).any()]
        table = table.drop(columns=empty)
    names = [names[index] for index in table.columns]
    check_names(names, path)
    table.columns = pd.Index(names)

    notes = [f"skipped line {line} of {path.name} as a title" for line, _ in file.titles]
    if body.comments:
        notes.append(f"skipped comments in {path.name}: line {listed(map(str, body.comments))}")
    if is_new and body.row_numbers[-1] > len(body.lines) + len(body.comments):
        notes.append(f"skipped the empty rows of {path.name}; the others keep their numbers")
    if not has_header and options.header is None and not options.like:
        notes.append(f"{path.name} has no header, so its columns are named by number")
    if has_header and options.header is None and _counts_columns(header):
        notes.append(f"took the numbers 0, 1, 2 at the top of {path.name} for its header")
    # pandas and R write their index as a first column without a name.
    has_index = any(header) and not header[0] and 0 in filled and is_whole(table.iloc[:, 0])
    dialect = Dialect(has_header, decimal_comma, options.sheet)
    source = Source(
        names,
        [Part(path, body.lines, row_numbers=body.row_numbers)],
        table,
        left_out={"column_1": ROW_IDENTIFIER} if has_index else {},
        notes=notes,
        form=_form(file, dialect),
        dialect=dialect,
    )
    if has_header and not is_new:
        _refuse_units(path, rows)
    _refuse_totals(source)
    return source


def parse_rows(
    path: Path,
    text: io.BytesIO,
    shape: tuple[int, int],
    as_text: Collection[int],
    gap: str | None = None,
    plainly_text: Collection[int] = (),
    **options: Any,
) -> pd.DataFrame:
    """Rows of a known shape. A column is numbers, or else every cell as it was typed.

    ``as_text`` are the columns known to be text. Only if pandas meets a word in another is that
    column parsed again. ``gap`` is the format's word for a missing value, if it has one.
    pandas is left to find out that those in ``plainly_text`` are text, which is much faster.
    """
    n_rows, width = shape
    check_shape(path, n_rows, width, dense=True)
    text_gaps = [gap] if gap else []
    number_gaps = [gap] if gap else _NUMBER_GAPS
    start = text.tell()

    def parse(forced: set[int], wanted: list[int] | None = None) -> pd.DataFrame:
        text.seek(start)
        text_columns = forced.union(plainly_text)
        gaps = {i: text_gaps if i in text_columns else number_gaps for i in range(width)}
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                warnings.simplefilter("error", pd.errors.ParserWarning)
                return pd.read_csv(
                    text,
                    names=range(width),
                    usecols=wanted,
                    index_col=False,
                    dtype=dict.fromkeys(forced, str),
                    keep_default_na=False,
                    na_values=gaps,
                    skip_blank_lines=False,
                    **_EXACT_NUMBERS,
                    **options,
                )
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise InputError(f"{path}: a quote is out of place") from error

    table = parse(set(as_text).difference(plainly_text))
    if len(table) != n_rows:
        raise InputError(f"{path}: a quote is out of place, and joins several lines")
    not_numbers = {index for index, dtype in enumerate(table.dtypes) if not is_numeric(dtype)}
    # pandas works in blocks of rows, and turns a block that has no word into numbers.
    converted = {index for index in plainly_text if infer_dtype(table[index]) != "string"}
    late_text = sorted(not_numbers.difference(as_text) | converted)
    if late_text:
        table[late_text] = parse(set(late_text), late_text)
    return table


def _first_words(rows: list[TextRow], width: int, decimal_comma: bool) -> dict[int, str]:
    """The first word of each column that has one near the top, by the column's position."""
    words = {}
    for index in range(width):
        for cell in _cells_at(rows[:30], index):
            if not is_number_or_gap(cell, decimal_comma):
                words[index] = cell
                break
    return words


def _cells_at(rows: list[TextRow], index: int) -> Iterator[str]:
    return (cells[index] for _, cells in rows if index < len(cells))


def _has_header(file: TableFile, options: ReadOptions, is_new: bool) -> bool:
    """Whether the first row is a header: it is if it has words above columns of numbers.

    In a table without such columns, the training file decides. If there is none, the first row
    is a header unless one of its cells recurs in the column below.
    """
    usual = options.like.has_header if options.like else None
    if options.header is not None:
        return options.header
    if is_new and usual:
        return True
    (line, first), *rest = file.sample
    above_numbers = [
        cell for index, cell in enumerate(first) if _is_mostly_numbers(_cells_at(rest[:50], index))
    ]
    known = [cell for cell in above_numbers if cell.lower() not in MISSING_NUMBER]
    numbers = [cell for cell in known if NUMBER.fullmatch(cell)]
    words = [cell for cell in known if not NUMBER.fullmatch(cell)]
    if _counts_columns(numbers) or _counts_columns(first):
        return True
    if len(words) == 1 and len(numbers) > 1:
        raise InputError(
            f"{file.path}, line {line}: {quoted(words)} stands among numbers, so this may or may "
            "not be a header; fix it, or give dataset.header=true"
        )
    if known:
        return bool(words)
    if usual is not None:
        return usual
    return not any(cell in _cells_at(rest, index) for index, cell in enumerate(first) if cell)


def _with_all_possible_rows(file: TableFile, options: ReadOptions) -> TableFile:
    """With no header below it, a title of the table's width may as well be a row with gaps."""
    for index, title in enumerate(file.titles):
        if len(title.cells) != file.width:
            continue
        if options.header is None and not options.like:
            raise InputError(
                f"{file.path}, line {title.line}: this may be a title or a row with empty cells; "
                "delete a title, or give dataset.header=false to read it as a row"
            )
        return replace(file, titles=file.titles[:index], sample=file.titles[index:] + file.sample)
    return file


def _counts_columns(cells: list[str]) -> bool:
    """Whether these are 0, 1, 2 and so on, as pandas heads the columns that have no name."""
    return len(cells) > 2 and cells == [str(index) for index in range(len(cells))]


def _is_mostly_numbers(cells: Iterable[str]) -> bool:
    known = [cell for cell in cells if cell.lower() not in MISSING_NUMBER]
    return 2 * sum(NUMBER.fullmatch(cell) is not None for cell in known) > len(known)


def _has_decimal_commas(
    file: TableFile, rows: list[TextRow], as_text: Collection[int], options: ReadOptions
) -> bool:
    """Whether most numbers have a decimal comma. One such as 1,200 could be thousands instead."""
    if options.decimal:
        return options.decimal == "comma"
    found = (
        (line, cell)
        for line, cells in rows
        for index, cell in enumerate(cells)
        if ("," in cell or "." in cell) and index not in as_text and NUMBER.fullmatch(cell)
    )
    marked = list(islice(found, 1000))
    clear = [cell for _, cell in marked if not _THOUSANDS.fullmatch(cell)]
    if clear:
        return 2 * sum("," in cell for cell in clear) > len(clear)
    if options.like and options.like.decimal_comma and not file.is_workbook:
        return True
    for line, cell in marked:
        # Semicolons are the separator of the countries that write 1.200 for twelve hundred.
        if "," in cell or (file.separator == ";" and not options.like):
            mark = "comma" if "," in cell else "point"
            raise InputError(
                f"{file.path}, line {line}: the {mark} in {cell!r} may mark decimals or thousands; "
                f"give dataset.decimal={mark}, or remove the thousands separators"
            )
    return False


def _refuse_units(path: Path, rows: list[TextRow]) -> None:
    """A row of units is refused for its words, but one of dashes would pass for missing values."""
    if rows and set(rows[0].cells) - {""} == {"-"}:
        raise InputError(f"{path}, line {rows[0].line}: this row has only dashes; delete it")


def _refuse_totals(source: Source) -> None:
    """A last row that says "Total", and has a column's sum, would pass for an example."""
    table = source.table
    if len(table) < 3 or not any(_TOTAL.fullmatch(str(cell).strip()) for cell in table.iloc[-1]):
        return
    numbers = table.select_dtypes("number")
    for last, total in zip(numbers.iloc[-1], numbers.iloc[:-1].sum(), strict=True):
        if last and math.isclose(last, total, rel_tol=1e-3):
            raise InputError(f"{source.where(len(table) - 1)}: this is a row of totals; delete it")


def _form(file: TableFile, dialect: Dialect) -> str:
    if file.width == 1:
        kind = "one column"
    elif file.is_workbook:
        kind = "a workbook"
    else:
        kind = f"text separated by {file.separator!r}"
    form = f"{kind}, with a header" if dialect.has_header else f"{kind}, without a header"
    return f"{form}, with decimal commas" if dialect.decimal_comma else form
