"""Tables as Markdown and CSV."""

import csv
import io
import re
from collections.abc import Iterable

from sence_bench.report.table import Cell, Table
from sence_bench.results.columns import as_text_cell

_SIGNED_NUMBER = re.compile(r"[-+]\d+\.\d+(e[-+]\d+)?(±[\d.]+)?")


def escape_markdown(text: str) -> str:
    # An underscore inside a word is plain text to Markdown, and config names are full of them.
    special = r"[\\`*|<\[\]$&~]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, r"\\\g<0>", " ".join(text.split()))


def to_markdown(table: Table) -> str:
    header = [escape_markdown(title) for title in table.header]
    n_text = table.n_text_columns
    rule = [":--"] * n_text + ["--:"] * (len(header) - n_text)
    parts = [escape_markdown(table.caption)]
    for block in table.blocks:
        if block.title:
            parts.append(f"**{escape_markdown(block.title)}**")
        lines = [
            header,
            rule,
            *([_markdown_cell(cell) for cell in line.cells] for line in block.lines),
        ]
        parts.append("\n".join(f"| {' | '.join(cells)} |" for cells in lines))
    return "\n\n".join([*parts, *map(escape_markdown, table.notes)]) + "\n"


def to_csv(table: Table) -> str:
    lines = [[table.blocks_are, *table.header]]
    for block in table.blocks:
        for line in block.lines:
            lines.append([block.title, *(cell.text + (cell.mark or "") for cell in line.cells)])
    is_titled = any(block.title for block in table.blocks)
    return csv_text(lines if is_titled else (cells[1:] for cells in lines))


def csv_text(lines: Iterable[list[str]]) -> str:
    """Whatever a spreadsheet would take for a formula is marked as text; numbers stay numbers."""
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(
        [cell if _SIGNED_NUMBER.fullmatch(cell) else as_text_cell(cell) for cell in line]
        for line in lines
    )
    return stream.getvalue()


def _markdown_cell(cell: Cell) -> str:
    text = escape_markdown(cell.text)
    return (f"**{text}**" if cell.bold else text) + (cell.mark or "")
