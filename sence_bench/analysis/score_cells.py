"""The cells of a table of scores, as people save and type them."""

import math
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.table_file import open_table
from sence_bench._utils.text_file import DEFAULT_ENCODING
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
_RULE_OR_FENCE = re.compile("[-: ]*|```.*")
_UNDECODED = re.compile(r"\\x[89a-f][0-9a-f]")  # how the reader spells a byte it cannot decode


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
    """The table without its empty columns, its rules and any repetition of its header."""
    _check_size(path, path.stat().st_size)
    file = open_table(path, encoding, sheet)
    if file.is_workbook and encoding != DEFAULT_ENCODING:
        raise InputError(f"{path} is a workbook, so it has no encoding; leave out --encoding")
    captions = [" ".join(filter(None, cells)) for _, cells in file.titles]
    rows = {line: list(map(_tidy, cells)) for line, cells in file.rows()}
    texts = {line: "".join(cells) for line, cells in rows.items()}
    _check_size(path, sum(map(len, texts.values())))  # a compressed file is larger inside
    for line, text in texts.items():
        if _UNDECODED.search(text):
            raise InputError(f"{path}, line {line}: cannot be decoded; add, say, --encoding cp1252")
        if _RULE_OR_FENCE.fullmatch(text):
            del rows[line]
    for line in _caption_lines(rows):
        captions.append(" ".join(rows.pop(line)).strip())

    width = max(map(len, rows.values()), default=0)
    padded = [row + [""] * (width - len(row)) for row in rows.values()]
    cells = pd.DataFrame(padded, list(rows), dtype=object)
    cells = cells.loc[:, (cells != "").any()]
    if min(cells.shape) < 2:
        raise InputError(f"{path} needs a header and a row of scores, in two or more columns")
    header_line = cells.index[0]
    expected = len(rows[header_line])
    least = min(expected, cells.columns[-1] + 1)
    for line, row in rows.items():
        if len(row) < least or any(row[expected:]):
            raise InputError(f"{path}, line {line}: expected {expected} cells, found {len(row)}")
    header = cells.iloc[0]
    body = cells[(cells != header).any(axis=1)].set_axis(range(len(header)), axis=1)
    if body.empty:
        raise InputError(f"{path} holds no score")
    return Table(path, captions, header_line, list(header), body)


def is_score(cell: str) -> bool:
    return _match(cell) is not None


def parse_scores(table: Table, texts: pd.Series) -> pd.DataFrame:
    """The mean, standard deviation and decimals of each cell. ``texts`` is indexed by line."""
    # 0,271 or 1,25 anywhere shows that the comma of 1,234 marks decimals too.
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


def _caption_lines(rows: dict[int, list[str]]) -> list[int]:
    """The footnotes, and a title that passed for a row because it has a comma in it."""
    lines = list(rows)
    captions = []
    while lines and len(rows[lines[-1]]) == 1 and " " in rows[lines[-1]][0]:
        captions.append(lines.pop())
    if len(lines) > 2:
        first, second = rows[lines[0]], rows[lines[1]]
        is_short = sum(map(bool, first)) == 2 < sum(map(bool, second))
        if first[0] and is_short and not any(map(is_score, second)):
            captions.append(lines[0])
    return captions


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


def _tidy(cell: str) -> str:
    return from_text_cell(" ".join(unicodedata.normalize("NFC", cell).split()))


def _check_size(path: Path, size: int) -> None:
    if size > _MOST_BYTES:
        raise InputError(f"{path} is over {_MOST_BYTES >> 20} MiB, too large for a table of scores")
