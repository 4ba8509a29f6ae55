"""Tables and the answer, for the terminal."""

from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from sence_bench.report.answer import Answer
from sence_bench.report.table import Cell, Table

_UNLIMITED = 10_000


def show(tables: list[Table], answer: Answer, notes: list[str], page: Path) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    for table in [*tables, *filter(None, [answer.table])]:
        _show_table(console, table)
    for note in notes:
        console.print(note if note.startswith("Warning: ") else f"Note: {note}", soft_wrap=True)
    console.print(answer.headline, style="bold", soft_wrap=True)
    console.print(answer.significance, soft_wrap=True)
    console.print(f"Report: {page}", soft_wrap=True)


def _show_table(console: Console, table: Table) -> None:
    """Sentences wrap to the terminal's width; numbers are never cut to fit it."""
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for i, title in enumerate(table.header):
        grid.add_column(
            Text(title), justify="left" if i < table.n_text_columns else "right", overflow="fold"
        )
    for block in table.blocks:
        for line in block.lines:
            grid.add_row(*map(_text, line.cells))
    console.print(table.caption, soft_wrap=True)
    (console if table.is_prose else Console(width=_UNLIMITED)).print(grid)
    if table.notes:
        console.print(" ".join(table.notes), soft_wrap=True)
    console.print()


def _text(cell: Cell) -> Text:
    mark = "" if cell.mark is None else cell.mark.ljust(1)
    return Text(cell.text + mark, "bold" if cell.bold else "")
