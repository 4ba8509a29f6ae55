"""The two judgements that a table's first rows allow: its separator, and where its titles end."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

NUMBER = re.compile(r"[-+−]?(\d+(\.\d*|,\d+)?|[.,]\d+)([eE][-+]?\d+)?")
SEPARATORS = "\t;,| "

# A number, perhaps with a percent sign or a deviation: 0.27, 27,1% or 0.27 ± 0.04.
_FIGURE = re.compile(rf"{NUMBER.pattern} ?%?( ?(±|\+/?-|\() ?{NUMBER.pattern} ?%?\)?)?")


class TextRow(NamedTuple):
    line: int  # from 1; in a workbook, the sheet's row
    cells: list[str]


def best_separator(splits: Mapping[str, list[TextRow]]) -> str | None:
    """Choose among the ways to split the same rows. None if no separator splits any.

    A separator is plausible if it gives many rows the same width. Of the plausible ones, that
    which leaves the most characters in numbers wins: ``a;1,5;2,5`` is split at its semicolons.
    """
    n_even = {separator: _n_of_usual_width(rows) for separator, rows in splits.items()}
    if not any(n_even.values()):
        return None
    plausible = [mark for mark, count in n_even.items() if 2 * count >= max(n_even.values())]
    if len(plausible) == 1:
        return plausible[0]
    return max(plausible, key=lambda mark: (_length_of_figures(splits[mark]), n_even[mark]))


def is_worth_trying(
    separator: str, rows: list[TextRow], others: Mapping[str, list[TextRow]]
) -> bool:
    """Bars and spaces abound in tags and texts, so they count only if the others split badly."""
    is_settled = any(2 * _n_of_usual_width(split) > len(split) for split in others.values())
    if separator == "|" and is_settled:
        return _n_of_usual_width(rows) > max(map(_n_of_usual_width, others.values()))
    return separator != " " or not is_settled


def has_columns(rows: list[TextRow], separator: str) -> bool:
    """Whether the rows have real columns, or are one column whose cells hold the separator."""
    n_titles = count_titles(rows)
    widths = {len(row.cells) for row in rows[n_titles:]}
    if separator in "| ":
        return not n_titles and len(widths) == 1 and widths != {1}
    # The "title" may be the one column's name, above cells such as 0,4.
    if n_titles and _length_of_figures([rows[n_titles]]):
        return False
    return 1 not in widths


def count_titles(rows: list[TextRow]) -> int:
    """How many of the first rows are titles, which fill fewer cells than the table's rows do."""
    widths = _widths(rows)
    if not widths:
        return 0
    ((width, _),) = widths.most_common(1)
    for index, row in enumerate(rows[:-1]):
        if not _is_title(row, rows[index + 1 : index + 3], width):
            return index
    return 0  # all the rows are so short, as in one column with a separator after each cell


def _is_title(row: TextRow, below: list[TextRow], width: int) -> bool:
    filled = [cell for cell in row.cells if cell]
    if NUMBER.fullmatch(filled[0]):
        return False
    if len(filled) == 1:
        is_header_beside_index = len(row.cells) == width == 2 and not row.cells[0]
        return not is_header_beside_index  # as in ",text", from pandas
    if len(filled) == 2 and width > 3 and len(row.cells) != width - 1:
        return True  # such as "Exported,2024-01-31"
    # A longer title stands above a fuller row of words, which stands above numbers.
    is_fuller_below = sum(map(bool, below[0].cells)) > len(filled) + 1
    is_header_below = not _length_of_figures(below[:1]) and _length_of_figures(below[1:]) > 0
    return is_fuller_below and is_header_below


def _widths(rows: list[TextRow]) -> Counter[int]:
    return Counter(len(row.cells) for row in rows if len(row.cells) > 1)


def _n_of_usual_width(rows: list[TextRow]) -> int:
    return max(_widths(rows).values(), default=0)


def _length_of_figures(rows: list[TextRow]) -> int:
    return sum(len(cell) for row in rows for cell in row.cells if _FIGURE.fullmatch(cell))
