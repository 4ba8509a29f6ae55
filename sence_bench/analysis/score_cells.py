"""The lines and cells of a table of scores, as people save and type them."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from sence_bench.analysis.scores import Score
from sence_bench.errors import InputError
from sence_bench.folds_format import from_text_cell

_MOST_BYTES = 20 * 2**20
_MISSING = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "none", "null", "missing"}
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,2})?"
_CELL = re.compile(
    rf"(?P<mean>{_NUMBER})\s*(?P<percent>%?)\s*"
    rf"(?:(?:\(?\s*(?:±|\+/?-|\\pm)|\()\s*(?P<std>{_NUMBER})\s*%?\s*\)?)?"
)
_DECORATION = re.compile(r"\\(?:textbf|mathbf|bullet|circ)|[${}*•∘°◦○●†]")


@dataclass(frozen=True)
class Line:
    path: Path
    number: int
    cells: list[str]
    decimal_comma: bool = False  # whether the file shows that 1,234 is not a thousand and more

    def error(self, message: str) -> InputError:
        return InputError(f"{self.path}, line {self.number}: {message}")


def read_lines(path: Path) -> list[Line]:
    """The header and the rows, without titles, comments, empty rows or empty columns."""
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is over {_MOST_BYTES >> 20} MiB, too large for a table of scores")
    try:
        text = path.read_text(encoding="utf-8-sig")
        lines = max((_split(path, text, separator) for separator in "\t;,|"), key=_regularity)
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path} is not UTF-8 text ({error}); save it as CSV UTF-8") from None
    while lines and _is_title(lines):
        del lines[0]
    while lines and sum(map(bool, lines[-1].cells)) == 1 and _is_footnote(lines[-1], lines[0]):
        del lines[-1]
    if len(lines) < 2:
        raise InputError(f"{path} needs a header and a row of scores, in two or more columns")
    header = lines[0]
    width = max(i for line in lines for i, cell in enumerate(line.cells) if cell) + 1
    for line in lines:
        if len(line.cells) < min(width, len(header.cells)) or any(line.cells[len(header.cells) :]):
            raise line.error(f"expected {len(header.cells)} cells, found {len(line.cells)}")
    if all(is_score(cell) and not cell.isdecimal() for cell in header.cells[1:width]):
        raise header.error("found scores where the header should name the columns")
    used = [i for i in range(width) if any(line.cells[i] for line in lines)]
    comma = bool(re.search(r"(?<![\d,])0,\d|\d,(\d{1,2}|\d{4,})(?!\d)", _all_cells(lines[1:])))
    kept = [header, *(line for line in lines[1:] if line.cells != header.cells)]
    return [Line(path, line.number, [line.cells[i] for i in used], comma) for line in kept]


def is_score(cell: str) -> bool:
    return _match(cell) is not None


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
    digits, _, exponent = match["mean"].lower().replace(",", ".").partition("e")
    decimals = max(0, len(digits.partition(".")[2]) - int(exponent or 0))
    if not match["percent"]:
        return Score(float(mean), None if spread is None else float(spread)), decimals
    return Score(float(mean) / 100, None if spread is None else float(spread) / 100), decimals + 2


def _match(cell: str) -> re.Match[str] | None:
    plain = _DECORATION.sub("", cell).replace("−", "-").strip()
    return _CELL.fullmatch(plain) if len(plain) < 80 else None


def _split(path: Path, text: str, separator: str) -> list[Line]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    lines = [
        Line(path, reader.line_num, [from_text_cell(" ".join(cell.split())) for cell in cells])
        for cells in reader
    ]
    # The rule under a Markdown header is as empty as a blank line.
    return [line for line in lines if "".join(line.cells).strip("-:")]


def _regularity(lines: list[Line]) -> int:
    """How many lines share the commonest width; the true separator gives the most."""
    return max(Counter(len(x.cells) for x in lines if len(x.cells) > 1).values(), default=0)


def _is_title(lines: list[Line]) -> bool:
    """A first line with too few cells to head the table; only the corner may be empty."""
    usual = Counter(sum(map(bool, line.cells)) for line in reversed(lines)).most_common(1)[0][0]
    filled = sum(map(bool, lines[0].cells))
    below_is_text = len(lines) > 1 and not any(map(is_score, lines[1].cells[1:]))
    return filled < 2 or (filled < usual and below_is_text)


def _is_footnote(line: Line, header: Line) -> bool:
    return len(line.cells) < len(header.cells) and " " in line.cells[0]


def _all_cells(lines: list[Line]) -> str:
    return " ".join(cell for line in lines for cell in line.cells)
