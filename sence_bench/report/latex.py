"""Tables as LaTeX floats. They need booktabs, and compile with pdflatex.

Nothing is scaled. The sizes of text are estimated, from above, for Computer Modern.
"""

import re
import textwrap
import unicodedata
from dataclasses import replace
from functools import lru_cache
from itertools import compress, product

import numpy as np

from sence_bench.report.table import Block, Cell, Line, Table

_HEIGHT, _COLUMN = 540, 225  # in points, of an article's text and of one of its two columns
_SIZES, _LEADING, _PADDING = (9, 8, 7), 1.15, 3.5
# The widths of characters, in ems of bold type. At 7 pt they are widest.
_EMS = {" ": 0.45, **dict.fromkeys(".,:;'!|il[]", 0.38), **dict.fromkeys("()/jftr", 0.53)}
_EMS |= dict.fromkeys("mMW%@—∞&#", 1.2) | dict.fromkeys("w±+-−=<>×≤≥~", 0.9)
_NAME_LENGTHS, _HEADING_LENGTH = (40, 24, 16), 12  # in characters, roughly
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
_LETTERS = set("ßæÆøØœŒłŁı‘’“”")


def escape(text: str) -> str:
    escaped = "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))
    escaped = re.sub(r"(?<![\w-])-(?=\d)", "$-$", escaped)
    return re.sub("-(?=-)", "-{}", escaped).replace("F\\_F", "$F_F$")


def to_latex(table: Table, text_width: int) -> str:
    """In the largest type that needs the fewest floats. A wide table is cut into stacked parts."""
    forms = [_wrapped(table, length) for length in _NAME_LENGTHS]
    layouts = [(size, _pages(form, size, text_width)) for size, form in product(_SIZES, forms)]
    size, pages = min(layouts, key=lambda layout: (len(layout[1]), sum(map(len, layout[1]))))
    is_wide = sum(_widths(table, size)) > _COLUMN
    floats = [_float(page, size, page is pages[0], page is pages[-1], is_wide) for page in pages]
    return "% Needs \\usepackage{booktabs}\n" + "\n".join(floats)


def tabular(table: Table) -> list[str]:
    n_columns, n_text = len(table.header), table.n_text_columns
    lines = [
        rf"\begin{{tabular}}{{{'l' * n_text}{'r' * (n_columns - n_text)}}}",
        r"\toprule",
        _row([Cell(title) for title in table.header], n_text, "b"),
    ]
    for block in table.blocks:
        lines.append(r"\midrule")
        if block.title:
            lines += [rf"\multicolumn{{{n_columns}}}{{c}}{{{escape(block.title)}}} \\", r"\midrule"]
        for i, line in enumerate(block.lines):
            if line.rule_above and i > 0:
                lines.append(r"\addlinespace")
            lines.append(_row(line.cells, n_text, "t"))
    return [*lines, r"\bottomrule", r"\end{tabular}"]


def document(names: list[str]) -> str:
    """A document that shows the named tables."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[a4paper,margin=14mm]{geometry}",
        r"\usepackage{booktabs}",
        r"\maxdeadcycles=1000 \extrafloats{500}",
        r"\begin{document}",
        *(rf"\input{{{name}}}\clearpage" for name in names),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _character(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    base, *accents = list(unicodedata.normalize("NFD", character))
    accented = ord(character) < 0x180 and set(accents) <= _ACCENTS
    if character in _LETTERS or (" " <= base <= "~" and accented):
        return character
    return f"{{[}}U+{ord(character):04X}{{]}}"


def _wrapped(table: Table, name_length: int) -> Table:
    """With line breaks in long names and headings, and in a word only if it is very long."""

    def broken(text: str, length: int = name_length) -> str:
        if len(text) <= length:
            return text
        length = max(length, *(min(len(word), 20) for word in text.split(" ")))
        return textwrap.fill(re.sub(" (?=[↑↓])", "\xa0", text), length + 2, break_on_hyphens=False)

    def wrapped(line: Line) -> Line:
        return replace(line, cells=[replace(cell, text=broken(cell.text)) for cell in line.cells])

    blocks = [Block(block.title, list(map(wrapped, block.lines))) for block in table.blocks]
    return replace(table, header=[broken(t, _HEADING_LENGTH) for t in table.header], blocks=blocks)


def _widths(table: Table, size: int) -> list[float]:
    rows = (line.cells for block in table.blocks for line in block.lines)
    columns = zip(map(Cell, table.header), *rows, strict=True)
    return [size * max(map(_ems, column)) + 2 * _PADDING for column in columns]


@lru_cache(maxsize=50_000)
def _ems(cell: Cell) -> float:
    lines = re.sub(r"[^\0-\u2e7f]", "[U+0000]", cell.text).split("\n")
    ems = max(sum(_EMS.get(c, 0.95 if c.isupper() else 0.66) for c in line) for line in lines)
    return ems if cell.bold else 0.9 * ems


def _parts(table: Table, size: int, text_width: int) -> list[Table]:
    """The table cut between columns into the fewest even parts that fit. Each has the names."""
    widths, n_names = np.array(_widths(table, size)), table.n_text_columns
    numbers = widths[n_names:]
    for n_parts in range(1, 2 * len(numbers) + 1):
        part_of = (numbers.cumsum() - numbers / 2) * n_parts // numbers.sum()
        masks = [[True] * n_names + list(part_of == part) for part in np.unique(part_of)]
        if all(widths[mask].sum() <= text_width for mask in masks):
            break

    def cut(block: Block, mask: list[bool]) -> Block:
        lines = [replace(line, cells=list(compress(line.cells, mask))) for line in block.lines]
        return Block(block.title, lines)

    return [
        replace(
            table,
            header=list(compress(table.header, mask)),
            blocks=[cut(b, mask) for b in table.blocks],
        )
        for mask in masks
    ]


def _pages(table: Table, size: int, text_width: int) -> list[list[Table]]:
    """For each float, its tabulars. A block stays whole unless it is longer than a page."""

    def height(line: Line) -> float:  # in lines, like all heights here
        return 1 + max(cell.text.count("\n") for cell in line.cells) + line.rule_above * 0.7

    room = (_HEIGHT - 28 - 14 * (len(table.caption) // 60)) / (_LEADING * size)
    head = height(Line(list(map(Cell, table.header)))) + 1.5
    line_width = _COLUMN if sum(_widths(table, size)) <= _COLUMN else text_width
    notes = 2 + len(" ".join(table.notes)) * size * 0.56 / line_width
    parts, pages, used = _parts(table, size, text_width), [list[Table]()], 0.0
    for part in parts:
        is_open = False  # whether the page ends in this part
        for block in part.blocks:
            heights = [height(line) for line in block.lines]
            heights[0] += 2.5 if block.title else 0.8
            if block is parts[-1].blocks[-1]:
                heights[-1] += notes
            for i, line in enumerate(block.lines):
                is_kept_whole = i == 0 and head + sum(heights) <= room
                needed = (sum(heights) if is_kept_whole else heights[i]) + (0 if is_open else head)
                if pages[-1] and used + needed > room:
                    pages.append([])
                    is_open, used = False, 0 if i == 0 else 2.5
                if not is_open:
                    pages[-1].append(replace(part, blocks=[]))
                    used += head
                if i == 0 or not is_open:
                    pages[-1][-1].blocks.append(Block(block.title, []))
                pages[-1][-1].blocks[-1].lines.append(line)
                is_open, used = True, used + heights[i]
    return pages


def _float(parts: list[Table], size: int, is_first: bool, is_last: bool, is_wide: bool) -> str:
    table, environment = parts[0], "table*" if is_wide else "table"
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
    """A cell of several lines is anchored by its top or bottom one."""
    texts = []
    for i, cell in enumerate(cells):
        parts = [escape(part) for part in cell.text.split("\n")]
        text = r"\\".join(rf"\textbf{{{part}}}" if cell.bold else part for part in parts)
        if len(parts) > 1:
            side = "l" if i < n_text else "r"
            text = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
        texts.append(text + (rf"\rlap{{{escape(cell.mark)}}}" if cell.mark else ""))
    return " & ".join(texts) + r" \\"
