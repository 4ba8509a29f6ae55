"""A table, apart from how it is written out."""

from collections.abc import Iterable
from dataclasses import dataclass, field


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

    @property
    def is_prose(self) -> bool:
        """Whether its cells are sentences, which wrap on a page but not in a LaTeX tabular."""
        return self.n_text_columns == len(self.header)

    @property
    def text(self) -> str:
        """Every cell, for finding out which names the table mentions."""
        cells = (cell.text for block in self.blocks for line in block.lines for cell in line.cells)
        return "\n".join([*self.header, *cells])


def line(*cells: str | Cell, rule_above: bool = False) -> Line:
    return Line([Cell(cell) if isinstance(cell, str) else cell for cell in cells], rule_above)


def untitled(lines: Iterable[Line]) -> list[Block]:
    return [Block("", list(lines))]
