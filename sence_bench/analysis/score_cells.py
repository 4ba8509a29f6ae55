"""The lines and cells of a table of scores, as people save and type them."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from sence_bench._utils.errors import InputError
from sence_bench._utils.table_file import open_table
from sence_bench.analysis.scores import Score
from sence_bench.results.columns import from_text_cell

_MOST_BYTES = 20 * 2**20
_MISSING = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "none", "null", "missing"}
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,2})?"
_CELL = re.compile(
    rf"(?P<mean>{_NUMBER})\s*(?P<percent>%?)\s*"
    rf"(?:(?:\(?\s*(?:±|\+/?-|\\pm)|\()\s*(?P<std>{_NUMBER})\s*%?\s*\)?)?"
)
_RANK_IN_BRACKETS = re.compile(r".*[.,]\d{2,}\s*\([1-9]\d*([.,][05])?\)")  # 0.763 (2.5)
_UNDECODED = re.compile(r"\\x[89a-f][0-9a-f]")  # as the table reader spells out a bad byte
_DECORATION = re.compile(r"\\(?:textbf|mathbf|bullet|circ)|[${}*•∘°◦○●†]")


@dataclass(frozen=True)
class Line:
    path: Path
    number: int
    cells: list[str]
    decimal_comma: bool = False  # whether the file shows that 1,234 is not a thousand and more

    def error(self, message: str) -> InputError:
        return InputError(f"{self.path}, line {self.number}: {message}")


def read_lines(path: Path, encoding: str, sheet: str | None) -> tuple[list[str], list[Line]]:
    """The titles and footnotes of a table; then its header and rows, without empty columns."""
    _check_size(path, path.stat().st_size)
    table = open_table(path, encoding, sheet)
    captions = [cell for title in table.titles for cell in title.cells if cell]
    lines, size = [], 0
    for number, cells in table.rows():
        line = Line(path, number, [_tidy(cell) for cell in cells])
        text = ",".join(cells)
        size += len(text)
        _check_size(path, size)  # workbooks and compressed files are larger inside
        if _UNDECODED.search(text):
            raise line.error("cannot be decoded; name the encoding, as in --encoding cp1252")
        if text.strip(",-: ") and not text.startswith("```"):  # not a rule, or a Markdown fence
            lines.append(line)
    while lines and sum(map(bool, lines[-1].cells)) == 1 and _is_footnote(lines[-1], lines[0]):
        captions += lines.pop().cells[:1]
    if len(lines) < 2:
        raise InputError(f"{path} needs a header and a row of scores, in two or more columns")
    header = lines[0]
    width = max(i for line in lines for i, cell in enumerate(line.cells) if cell) + 1
    for line in lines:
        if len(line.cells) < min(width, len(header.cells)) or any(line.cells[len(header.cells) :]):
            raise line.error(f"expected {len(header.cells)} cells, found {len(line.cells)}")
    used = [i for i in range(width) if any(line.cells[i] for line in lines)]
    comma = bool(re.search(r"(?<![\d,])0,\d|\d,(\d{1,2}|\d{4,})(?!\d)", _all_cells(lines[1:])))
    kept = [header, *(line for line in lines[1:] if line.cells != header.cells)]
    return captions, [
        Line(path, line.number, [line.cells[i] for i in used], comma) for line in kept
    ]


def is_score(cell: str) -> bool:
    return _match(cell) is not None


def numbers(column: list[str]) -> list[float] | None:
    """The scores in a column, if it holds nothing else but missing cells."""
    found = [_match(cell) for cell in column if cell.casefold() not in _MISSING]
    return [float(m["mean"].replace(",", ".")) for m in found if m] if all(found) else None


def holds_remarks(column: list[str]) -> bool:
    """Whether a column has words and no digit at all, so that it cannot be mistyped scores."""
    words = [cell for cell in column if cell.casefold() not in _MISSING]
    return bool(words) and not re.search(r"\d", "".join(words))


def parse_score(line: Line, cell: str, std: str = "") -> tuple[Score | None, int]:
    """A score such as ``0.271``, ``0.271±0.042`` or ``27,1 (4,2)``, and its decimals."""
    if cell.casefold() in _MISSING:
        return None, 0
    match = _match(cell if std.casefold() in _MISSING else f"{cell}±{std}")
    if match is None:
        raise line.error(f"{f'{cell} {std}'.strip()[:40]!r} is not a score such as 0.271±0.042")
    if not line.decimal_comma and re.fullmatch(r"[-+]?\d{1,3},\d{3}", match["mean"]):
        raise line.error(f"the comma in {cell!r} may mark decimals or thousands; write a point")
    mean, spread = (text and float(text.replace(",", ".")) for text in match.group("mean", "std"))
    if _RANK_IN_BRACKETS.fullmatch(match[0]):
        spread = None
    digits, _, exponent = match["mean"].lower().replace(",", ".").partition("e")
    decimals = max(0, len(digits.partition(".")[2]) - int(exponent or 0))
    if not match["percent"]:
        return Score(float(mean), None if spread is None else float(spread)), decimals
    return Score(float(mean) / 100, None if spread is None else float(spread) / 100), decimals + 2


def _match(cell: str) -> re.Match[str] | None:
    plain = _DECORATION.sub("", cell).replace("−", "-").strip()
    return _CELL.fullmatch(plain) if len(plain) < 80 else None


def _tidy(cell: str) -> str:
    return from_text_cell(" ".join(unicodedata.normalize("NFC", cell).split()))


def _check_size(path: Path, size: int) -> None:
    if size > _MOST_BYTES:
        raise InputError(f"{path} is over {_MOST_BYTES >> 20} MiB, too large for a table of scores")


def _is_footnote(line: Line, header: Line) -> bool:
    return len(line.cells) < len(header.cells) and " " in line.cells[0]


def _all_cells(lines: list[Line]) -> str:
    return " ".join(cell for line in lines for cell in line.cells)
