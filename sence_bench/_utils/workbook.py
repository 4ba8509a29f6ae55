"""The cells of a workbook's sheet, as text."""

import re
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd

from sence_bench._utils.errors import InputError, library_errors
from sence_bench._utils.text_file import check_expanded_size

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")

_FORMULA_TAG = re.compile(rb"<(\w+:)?f[\s>/]")
_COMPUTE_ON_OPENING = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")


def read_sheet(
    path: Path, sheet: str | None, usual_sheet: str | None, decimal_comma: bool
) -> list[list[str]]:
    """Every row from the sheet's first, empty ones included.

    Without ``sheet``, this is ``usual_sheet`` if that holds anything, or else the only one that
    does. With ``decimal_comma``, numbers are written with a comma, like those typed as text.
    """
    with library_errors(path, "a workbook"), zipfile.ZipFile(path) as archive:
        check_expanded_size(path, sum(entry.file_size for entry in archive.infolist()))
        with pd.ExcelFile(path, engine="openpyxl") as book:
            if sheet is not None and sheet not in book.sheet_names:
                raise InputError(f"{path} has no sheet {sheet!r}; it has {book.sheet_names}")
            wanted = None if sheet is None else [sheet]
            frames = pd.read_excel(book, wanted, header=None, dtype=object, na_filter=False)
            filled = [name for name, frame in frames.items() if not frame.empty]
            if usual_sheet in filled:
                filled = [usual_sheet]
            if len(filled) > 1:
                raise InputError(
                    f"{path} has the sheets {filled}; choose one with the option sheet"
                )
            for name in filled or frames:
                _check_formulas(path, archive, book.book[name])
    rows = frames[filled[0]].to_numpy() if filled else []
    return [[_text(cell, decimal_comma) for cell in row] for row in rows]


def _text(cell: Any, decimal_comma: bool) -> str:
    if decimal_comma and isinstance(cell, float):
        return str(cell).replace(".", ",")
    return str(cell)


def _check_formulas(path: Path, archive: zipfile.ZipFile, values: Any) -> None:
    """Refuse a formula whose result was not saved. ``values`` is the sheet, opened for results.

    A program that writes formulas without computing them saves no result, as openpyxl does. Or
    it saves 0 and asks for all to be computed when the file is opened, as XlsxWriter does.
    """
    import openpyxl

    members = [name for name in archive.namelist() if name.endswith(".xml")]
    sheets = (archive.read(name) for name in members if "worksheets/" in name)
    if not any(map(_FORMULA_TAG.search, sheets)):  # which spares most workbooks a second reading
        return
    settings = (archive.read(name) for name in members if name.endswith("workbook.xml"))
    is_zero_a_placeholder = any(map(_COMPUTE_ON_OPENING.search, settings))
    with closing(openpyxl.load_workbook(path, read_only=True, keep_links=False)) as book:
        formulas = book[values.title]
        formulas.reset_dimensions()  # some programs declare a wrong size
        values.reset_dimensions()
        for formula_row, value_row in zip(formulas.rows, values.rows, strict=True):
            for cell, result in zip(formula_row, value_row, strict=True):
                # The type "str" marks a result that is the empty text.
                is_absent = result.value is None and result.data_type != "str"
                is_placeholder = is_zero_a_placeholder and result.value == 0
                if cell.data_type == "f" and (is_absent or is_placeholder):
                    raise InputError(
                        f"{path}, sheet {values.title!r}, cell {cell.coordinate}: the formula was "
                        "never computed; recalculate the file in a spreadsheet program and save it"
                    )
