"""The cells of a table of scores, as people save and type them."""

import math
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.table_file import read_cells
from sence_bench.results.columns import from_text_cell

_MOST_BYTES = 20 * 2**20
MISSING = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "none", "null", "missing"}
_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,2})?"
_SCORE = re.compile(
    rf"(?P<mean>{_NUMBER}) ?(?P<percent>%?) ?"
    rf"(?:(?:\(? ?(?:±|\+/?-|\\pm)|\() ?(?P<std>{_NUMBER}) ?%? ?\)?)?"
)
_RANK_IN_BRACKETS = re.compile(r".*[.,]\d{2,} ?\([1-9]\d*([.,][05])?\)")  # 0.763 (2.5)
_DECORATION = re.compile(r"\\(?:textbf|mathbf|bullet|circ)|[${}*•∘°◦○●†]")


@dataclass(frozen=True)
class Table:
    path: Path
    captions: list[str]  # titles and footnotes
    header_line: int
    headings: list[str]
    rows: pd.DataFrame  # text, by line number and the column's position

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(f"{self.path}, line {line or self.header_line}: {message}")


def read_table(path: Path, encoding: str, sheet: str | None) -> Table:
    """The table without its empty columns, rules and repeated headers."""
    _check_size(path, path.stat().st_size)
    raw = read_cells(path, encoding, sheet)
    cells = raw.map(_tidy)
    lines = pd.Series([",".join(row) for row in cells.to_numpy()], cells.index, dtype=object)
    _check_size(path, lines.str.len().sum())  # workbooks and compressed files are larger inside
    for line in lines.index[lines.str.contains(r"\\x[89a-f][0-9a-f]")]:
        raise InputError(f"{path}, line {line}: cannot be decoded; add, say, --encoding cp1252")
    cells = _without_empty_columns(cells[~lines.str.fullmatch("[-,: ]*|```.*")])
    n_filled, n_cells = (cells != "").sum(axis=1), raw.notna().sum(axis=1)[cells.index]
    starts_row = (cells.iloc[:, :1] != "").any(axis=1)
    is_title = (starts_row & (n_filled < min(3, n_filled.mode().max()))).cummin()
    is_footnote = (n_cells == 1) & lines[cells.index].str.contains(" ")
    is_caption = is_title | is_footnote[::-1].cummin()
    captions = [line.strip(",") for line in lines[cells.index[is_caption]]]
    cells = _without_empty_columns(cells[~is_caption])
    if min(cells.shape) < 2:
        raise InputError(f"{path} needs a header and a row of scores, in two or more columns")
    header, expected = cells.iloc[0], n_cells[cells.index[0]]
    is_long = (cells.loc[:, expected:] != "").any(axis=1)
    is_short = n_cells[cells.index] < min(expected, cells.columns[-1] + 1)
    for line in cells.index[is_long | is_short]:
        raise InputError(f"{path}, line {line}: expected {expected} cells, found {n_cells[line]}")
    rows = cells[(cells != header).any(axis=1)].set_axis(range(len(header)), axis=1)
    return Table(path, captions, cells.index[0], list(header), rows)


def is_score(cell: str) -> bool:
    return _match(cell) is not None


def parse_scores(table: Table, texts: pd.Series) -> pd.DataFrame:
    """The mean, standard deviation and decimals of each cell. ``texts`` is indexed by line."""
    has_decimal_commas = re.search(r"(?<![\d,])0,\d|\d,(\d{1,2}|\d{4,})(?!\d)", " ".join(texts))
    scores = []
    for line, text in texts.items():
        match = _match(text)
        if match is None and text.casefold() not in MISSING:
            raise table.error(f"{text[:40]!r} is not a score such as 0.271±0.042", line)
        if match and not has_decimal_commas and re.fullmatch(r"[-+]?\d{1,3},\d{3}", match["mean"]):
            message = f"the comma in {text!r} may mark decimals or thousands; write a point"
            raise table.error(message, line)
        scores.append(_numbers(match) if match else (math.nan, math.nan, 0))
    return pd.DataFrame(scores, texts.index, ["score", "std", "decimals"])


def _numbers(match: re.Match[str]) -> tuple[float, float, int]:
    mean, std = (text.replace(",", ".") for text in (match["mean"], match["std"] or "nan"))
    if _RANK_IN_BRACKETS.fullmatch(match[0]):
        std = "nan"
    digits, _, exponent = mean.lower().partition("e")
    decimals = max(0, len(digits.partition(".")[2]) - int(exponent or 0))
    if match["percent"]:
        return float(mean) / 100, float(std) / 100, decimals + 2
    return float(mean), float(std), decimals


def _match(cell: str) -> re.Match[str] | None:
    plain = _DECORATION.sub("", cell).replace("−", "-").strip()
    return _SCORE.fullmatch(plain) if len(plain) < 80 else None


def _tidy(cell: str | None) -> str:
    return from_text_cell(" ".join(unicodedata.normalize("NFC", cell or "").split()))


def _without_empty_columns(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.loc[:, (cells != "").any()]


def _check_size(path: Path, size: int) -> None:
    if size > _MOST_BYTES:
        raise InputError(f"{path} is over {_MOST_BYTES >> 20} MiB, too large for a table of scores")
