"""Tables as LaTeX floats. They need booktabs, and compile with pdflatex.

Nothing is scaled. The sizes of text are upper estimates for the font Computer Modern.
"""

import math
import re
import textwrap
import unicodedata
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import compress, product

import numpy as np

from sence_bench.report.table import Block, Cell, Line, Table

_HEIGHT, _COLUMN = 540, 225  # in points, of an article's text and of one of its two columns
_SIZES = (9, 8, 7)  # of the font, in points
_LEADING = 1.15  # the distance between lines, in font sizes
_PADDING = 3.5  # on each side of a cell, in points
# The widths of characters, in ems of bold type. At 7 pt they are widest.
_EMS = {" ": 0.45, **dict.fromkeys(".,:;'!|il[]", 0.38), **dict.fromkeys("()/jftr", 0.53)}
_EMS |= dict.fromkeys("mMW%@—∞&#", 1.2) | dict.fromkeys("w±+-−=<>×≤≥~", 0.9)
# The lengths at which names and headings wrap, in characters, roughly. The first is preferred.
_WRAPS = ((40, 12), (24, 12), (24, 5), (16, 5))
_TITLE_LENGTH = 56  # at which a block's title wraps
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_GREEK |= {letter: _GREEK[letter.lower()].title() for letter in "ΓΔΘΛΞΠΣΦΨΩ"} | {"ϖ": "varpi"}
_SYMBOLS = {"±": "pm", "↑": "uparrow", "↓": "downarrow", "•": "bullet", "∘": "circ", "∞": "infty"}
_SYMBOLS |= {"×": "times", "≤": "leq", "≥": "geq", "\\": "backslash", "~": "sim"}
_REPLACEMENTS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"${character}$" for character in "<>|"},
    **{character: f"$\\{name}$" for character, name in (_GREEK | _SYMBOLS).items()},
    # After \\ or a rule, a bare [ or * would be read as an argument.
    **{character: f"{{{character}}}" for character in "[]*`"},
    "^": r"\^{}",
    '"': r"\texttt{\char34}",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
    "§": r"$^\S$",
    "¶": r"$^\P$",
    "‖": r"$^\|$",
    "²": "$^2$",
    "−": "$-$",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
}
# The accents and letters that pdflatex sets in its default font encoding.
_ACCENTS = set("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327\u0307\u0306\u030b")
# pdflatex does not read every letter with one of these, but can put the accent on by a command.
_ACCENT_COMMANDS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0307\u0308\u030c\u0323", "`'^~=.\"vd", strict=True)
)
_ACCENT_COMMANDS["\u0326"] = "textcommabelow"
_LETTERS = set("ßæÆøØœŒłŁı‘’“”")


def escape(text: str) -> str:
    escaped = "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))
    escaped = re.sub(r"(?<![\w-])-(?=\d)", "$-$", escaped)
    return re.sub("-(?=-)", "-{}", escaped).replace("F\\_F", "$F_F$")


def to_latex(table: Table, text_width: int) -> str:
    """The table in as few floats as possible, and then the largest font. A wide one is split."""
    size, pages = _layout(table, text_width)
    is_wide = _is_wide([part for page in pages for part in page], size)
    floats = [_float(page, size, page is pages[0], page is pages[-1], is_wide) for page in pages]
    return "% Needs \\usepackage{booktabs}\n" + "\n".join(floats)


def tabular(table: Table) -> list[str]:
    n_columns = len(table.header)
    n_text = table.n_text_columns
    lines = [
        rf"\begin{{tabular}}{{{'l' * n_text}{'r' * (n_columns - n_text)}}}",
        r"\toprule",
        _row([Cell(title) for title in table.header], n_text, "b"),
    ]
    for block in table.blocks:
        lines.append(r"\midrule")
        if block.title:
            for title in block.title.split("\n"):
                lines.append(rf"\multicolumn{{{n_columns}}}{{c}}{{{escape(title)}}} \\")
            lines.append(r"\midrule")
        for i, line in enumerate(block.lines):
            if line.rule_above and i > 0:
                lines.append(r"\addlinespace")
            lines.append(_row(line.cells, n_text, "t"))
    return [*lines, r"\bottomrule", r"\end{tabular}"]


def _layout(table: Table, text_width: int) -> tuple[int, list[list[Table]]]:
    """The font size, and each float's tabulars. Of equally good layouts, the first is taken."""
    wrapped = cache(partial(_wrapped, table))
    layouts: dict[tuple[float, int, int], tuple[int, list[list[Table]]]] = {}
    for size, lengths in product(_SIZES, _WRAPS):
        pages = _pages(wrapped(*lengths), size, text_width)
        parts = [part for page in pages for part in page]
        overflow = max(0, *(_width(part, size) - text_width for part in parts))
        cost = (overflow, len(pages), len(parts))
        layouts.setdefault(cost, (size, pages))
        if cost == (0, 1, 1):
            break
    return layouts[min(layouts)]


@cache
def _character(character: str) -> str:
    """One character in LaTeX. If pdflatex's default fonts lack it, its code point is shown."""
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    base, *accents = list(unicodedata.normalize("NFD", character))
    accented = ord(character) < 0x180 and set(accents) <= _ACCENTS
    if character in _LETTERS or (" " <= base <= "~" and accented):
        return character
    if base.isascii() and base.isalpha() and set(accents) <= _ACCENT_COMMANDS.keys():
        letter = "\\i" if base == "i" and "\u0323" not in accents else base
        for accent in accents:
            letter = f"\\{_ACCENT_COMMANDS[accent]}{{{letter}}}"
        return letter
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _wrapped(table: Table, name_length: int, heading_length: int) -> Table:
    """With line breaks in long names and headings, and in a word only if it is very long."""

    def broken(text: str, length: int = name_length) -> str:
        text = "".join(map(_as_printed, unicodedata.normalize("NFC", text)))
        if len(text) <= length:
            return text
        length = max(length, *(min(len(word), 20) for word in text.split(" ")))
        return textwrap.fill(re.sub(" (?=[↑↓])", "\xa0", text), length + 2, break_on_hyphens=False)

    table = table.with_cells(lambda cells: (replace(c, text=broken(c.text)) for c in cells))
    header = [broken(title, heading_length) for title in table.header]
    blocks = [replace(block, title=broken(block.title, _TITLE_LENGTH)) for block in table.blocks]
    return replace(table, header=header, blocks=blocks)


@cache
def _as_printed(character: str) -> str:
    is_lacking = not character.isspace() and "U+" in _character(character)
    return f"[U+{ord(character):04X}]" if is_lacking else character


def _is_wide(parts: list[Table], size: int) -> bool:
    """Whether the table needs both columns of a page that has two."""
    return any(_width(part, size) > _COLUMN for part in parts)


def _width(table: Table, size: int) -> float:
    titles = [size * _ems(Cell(block.title)) + 2 * _PADDING for block in table.blocks]
    return max([sum(_widths(table, size)), *titles])


def _widths(table: Table, size: int) -> list[float]:
    rows = (line.cells for block in table.blocks for line in block.lines)
    columns = zip(map(Cell, table.header), *rows, strict=True)
    return [size * max(map(_ems, column)) + 2 * _PADDING for column in columns]


@lru_cache(maxsize=50_000)
def _ems(cell: Cell) -> float:
    lines = cell.text.split("\n")
    ems = max(sum(_EMS.get(c, 0.95 if c.isupper() else 0.66) for c in line) for line in lines)
    return ems if cell.bold else 0.9 * ems


def _parts(table: Table, size: int, text_width: int) -> list[Table]:
    """The table cut between columns into the fewest even parts that fit. Each has the names."""
    widths = np.array(_widths(table, size))
    n_names = table.n_text_columns
    numbers = widths[n_names:]
    for n_parts in range(1, 2 * len(numbers) + 1):
        part_of = (numbers.cumsum() - numbers / 2) * n_parts // numbers.sum()
        masks = [[True] * n_names + list(part_of == part) for part in np.unique(part_of)]
        if all(widths[mask].sum() <= text_width for mask in masks):
            break
    parts = []
    for mask in masks:
        part = table.with_cells(partial(compress, selectors=mask))
        parts.append(replace(part, header=list(compress(table.header, mask))))
    return parts


def _pages(table: Table, size: int, text_width: int) -> list[list[Table]]:
    """For each float, its tabulars. Heights are in lines."""
    room = (_HEIGHT - 28 - 14 * (len(table.caption) // 45)) / (_LEADING * size)  # below the caption
    head = _height(Line(list(map(Cell, table.header)))) + 1.5
    parts = _parts(table, size, text_width)
    notes_width = text_width if _is_wide(parts, size) else _COLUMN
    notes = 2 + len(" ".join(table.notes)) * size * 0.56 / notes_width
    longest = max(10, room - head - notes - 5)
    pieces = [(part, piece) for part in parts for b in part.blocks for piece in _cut(b, longest)]
    pages: list[list[Table]] = []
    used = math.inf
    for i, (part, block) in enumerate(pieces):
        title = 2.5 + block.title.count("\n") if block.title else 0.8
        needed = sum(map(_height, block.lines)) + title
        if i == len(pieces) - 1:
            needed += notes
        is_new_part = i == 0 or part is not pieces[i - 1][0]
        if used + needed + (head if is_new_part else 0) > room:
            pages.append([])
            used = 0
        if is_new_part or not pages[-1]:
            pages[-1].append(replace(part, blocks=[]))
            used += head
        _append(pages[-1][-1].blocks, block)
        used += needed
    return pages


def _append(blocks: list[Block], piece: Block) -> None:
    """Two pieces of a block that come to share a tabular are joined again."""
    if blocks and blocks[-1].title == piece.title:
        blocks[-1] = Block(piece.title, blocks[-1].lines + piece.lines)
    else:
        blocks.append(piece)


def _cut(block: Block, longest: float) -> list[Block]:
    pieces = np.cumsum(list(map(_height, block.lines))) // longest
    return [Block(block.title, list(compress(block.lines, pieces == i))) for i in np.unique(pieces)]


def _height(line: Line) -> float:
    return 1 + max(cell.text.count("\n") for cell in line.cells) + (0.7 if line.rule_above else 0)


def _float(parts: list[Table], size: int, is_first: bool, is_last: bool, is_wide: bool) -> str:
    table = parts[0]
    environment = "table*" if is_wide else "table"
    lines = [rf"\begin{{{environment}}}[tp]", r"\centering"]
    if is_first:
        lines += [rf"\caption{{{escape(table.caption)}}}", rf"\label{{tab:{table.name}}}"]
    else:
        lines += [r"\addtocounter{table}{-1}", r"\caption{(continued)}"]
    lines.append(rf"\fontsize{{{size}}}{{{_LEADING * size:g}}}\selectfont")
    lines.append(rf"\setlength{{\tabcolsep}}{{{_PADDING}pt}}")
    for part in parts:
        lines += [r"\par\smallskip", *tabular(part)]
    if table.notes and is_last:
        lines.append(rf"\par\smallskip\raggedright {escape(' '.join(table.notes))}\par")
    return "\n".join([*lines, rf"\end{{{environment}}}", ""])


def _row(cells: list[Cell], n_text: int, anchor: str) -> str:
    """A row of a tabular. ``anchor`` aligns a cell of several lines: t for top, b for bottom."""
    texts = []
    for i, cell in enumerate(cells):
        parts = [escape(part) for part in cell.text.split("\n")]
        text = r"\\".join(rf"\textbf{{{part}}}" if cell.bold else part for part in parts)
        if len(parts) > 1:
            side = "l" if i < n_text else "r"
            text = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
        texts.append(text + (rf"\rlap{{{escape(cell.mark)}}}" if cell.mark else ""))
    return " & ".join(texts) + r" \\"
