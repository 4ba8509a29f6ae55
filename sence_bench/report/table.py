"""A table, and its plain forms: Markdown and CSV."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import pandas as pd

from sence_bench.analysis.comparison import merged_notes
from sence_bench.results.columns import as_text_cell

_SIGNED_NUMBER = re.compile(r"[-+]\d+\.\d+(e[-+]\d+)?(±[\d.]+)?")


@dataclass(frozen=True)
class Cell:
    text: str
    bold: bool = False
    mark: str | None = None  # • or ∘; an empty mark keeps its room, so that digits line up


@dataclass(frozen=True)
class Line:
    cells: list[Cell]
    rule_above: bool = False


@dataclass(frozen=True)
class Block:
    """The lines under one heading, which is a metric where a table has several."""

    title: str
    lines: list[Line]


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    caption: str
    header: list[str]
    blocks: list[Block]
    notes: list[str] = field(default_factory=list)
    n_text_columns: int = 1  # these come first, and align left
    blocks_are: str = "Metric"  # heads the column of the blocks' titles in a CSV file
    is_latex_only: bool = False  # if a CSV file of the report has all its numbers already

    @property
    def is_prose(self) -> bool:
        """Whether its cells are sentences, which wrap on a page but not in a LaTeX tabular."""
        return self.n_text_columns == len(self.header)

    @property
    def formats(self) -> list[str]:
        """The suffixes of its files."""
        if self.is_prose:
            return ["md"]
        return ["tex"] if self.is_latex_only else ["tex", "md", "csv"]

    @property
    def text(self) -> str:
        """Every cell, for finding out which names the table mentions."""
        cells = (cell.text for block in self.blocks for line in block.lines for cell in line.cells)
        return "\n".join([*self.header, *cells])

    def with_cells(self, change: Callable[[list[Cell]], Iterable[Cell]]) -> "Table":
        """The table with each line's cells changed."""
        blocks = [
            Block(block.title, [replace(own, cells=list(change(own.cells))) for own in block.lines])
            for block in self.blocks
        ]
        return replace(self, blocks=blocks)


def line(*cells: str | Cell, rule_above: bool = False) -> Line:
    return Line([Cell(cell) if isinstance(cell, str) else cell for cell in cells], rule_above)


def untitled(lines: Iterable[Line]) -> list[Block]:
    return [Block("", list(lines))]


def stacked(by_condition: dict[str, list[Table]]) -> list[Table]:
    """Each training condition's tables, as blocks of one table wherever their headings agree."""
    if list(by_condition) == [""]:
        return by_condition[""]
    alike: dict[tuple[str, ...], dict[str, Table]] = defaultdict(dict)
    for condition, tables in by_condition.items():
        for table in tables:
            headings = (table.name, table.caption, *table.header)
            alike[headings][condition] = table
    n_named: Counter[str] = Counter()
    merged = []
    for (name, *_), parts in alike.items():
        first = next(iter(parts.values()))
        n_named[name] += 1
        blocks = [
            Block(": ".join(filter(None, [condition, block.title])), block.lines)
            for condition, table in parts.items()
            for block in table.blocks
        ]
        table = replace(
            first,
            name=name if n_named[name] == 1 else f"{name}-{n_named[name]}",
            blocks=blocks,
            notes=merged_notes({condition: table.notes for condition, table in parts.items()}),
            blocks_are="Setting",
        )
        merged.append(table)
    return merged


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def p_clause(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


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
    rows = [
        [block.title, *(cell.text + (cell.mark or "") for cell in line.cells)]
        for block in table.blocks
        for line in block.lines
    ]
    frame = pd.DataFrame(rows, columns=[table.blocks_are, *table.header])
    return frame_to_csv(frame if any(block.title for block in table.blocks) else frame.iloc[:, 1:])


def frame_to_csv(frame: pd.DataFrame, float_format: str | None = None) -> str:
    """Whatever a spreadsheet would take for a formula is marked as text; numbers stay numbers."""

    def guarded(cell: object) -> object:
        is_text = isinstance(cell, str) and not _SIGNED_NUMBER.fullmatch(cell)
        return as_text_cell(str(cell)) if is_text else cell

    frame = frame.map(guarded).rename(columns=guarded)
    return frame.to_csv(index=False, lineterminator="\n", float_format=float_format)


def _markdown_cell(cell: Cell) -> str:
    text = escape_markdown(cell.text)
    return (f"**{text}**" if cell.bold else text) + (cell.mark or "")
