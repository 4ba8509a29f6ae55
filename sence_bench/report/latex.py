"""Tables as LaTeX floats. They need booktabs and graphicx, and compile with pdflatex."""

import re
import unicodedata
from collections.abc import Iterator

from sence_bench.report.table import Block, Cell, Table

_LINES_PER_FLOAT = 45
_WIDE_CHARACTERS = 70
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
    return re.sub("-(?=-)", "-{}", escaped).replace("F\\_F", "$F_F$")


def to_latex(table: Table) -> str:
    """One float, or several where the table is longer than a page."""
    floats = [_float(table, blocks, i == 0) for i, blocks in enumerate(_pages(table))]
    return "% Needs \\usepackage{booktabs,graphicx}\n" + "\n".join(floats)


def document(names: list[str]) -> str:
    """A document that shows the named tables."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[a4paper,margin=18mm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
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


def _pages(table: Table) -> Iterator[list[Block]]:
    # A very wide table is scaled down, which leaves room for more lines.
    most = _LINES_PER_FLOAT + 10 if _width(table) > 125 else _LINES_PER_FLOAT
    page: list[Block] = []
    for block in table.blocks:
        for start in range(0, len(block.lines), most):
            part = Block(block.title, block.lines[start : start + most])
            if page and sum(len(b.lines) + 2 for b in [*page, part]) > most:
                yield page
                page = []
            page.append(part)
    yield page


def _float(table: Table, blocks: list[Block], is_first: bool) -> str:
    n_columns, n_text = len(table.header), table.n_text_columns
    environment = "table*" if _width(table) > _WIDE_CHARACTERS else "table"
    caption = table.caption if is_first else "(continued)"
    lines = [
        rf"\begin{{{environment}}}[tp]",
        *([] if is_first else [r"\addtocounter{table}{-1}"]),
        r"\centering",
        rf"\caption{{{escape(caption)}}}",
        *([rf"\label{{tab:{table.name}}}"] if is_first else []),
        r"\smallskip\small",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{'l' * n_text}{'r' * (n_columns - n_text)}}}",
        r"\toprule",
        _joined([escape(title) for title in table.header]),
    ]
    for block in blocks:
        lines.append(r"\midrule")
        if block.title:
            lines += [rf"\multicolumn{{{n_columns}}}{{c}}{{{escape(block.title)}}} \\", r"\midrule"]
        for i, line in enumerate(block.lines):
            if line.rule_above and i > 0:
                lines.append(r"\addlinespace")
            lines.append(_joined([_cell(cell) for cell in line.cells]))
    lines += [r"\bottomrule", r"\end{tabular}}"]
    if table.notes:
        notes = escape(" ".join(table.notes))
        lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {notes}}}")
    return "\n".join([*lines, rf"\end{{{environment}}}", ""])


def _width(table: Table) -> int:
    lines = ([cell.text for cell in line.cells] for block in table.blocks for line in block.lines)
    return sum(max(map(len, column)) + 2 for column in zip(table.header, *lines, strict=True))


def _joined(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cell(cell: Cell) -> str:
    text = rf"\textbf{{{escape(cell.text)}}}" if cell.bold else escape(cell.text)
    return text + (rf"\rlap{{{escape(cell.mark)}}}" if cell.mark else "")
