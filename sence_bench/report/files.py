"""Write a report's page and a file for each table and figure, and print its verdict."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2
from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from sence_bench._utils.errors import InputError, check_not_an_input
from sence_bench._utils.wording import counted
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.options import ReportOptions
from sence_bench.report import latex
from sence_bench.report.answer import Answer, answer
from sence_bench.report.contents import Section, sections
from sence_bench.report.drawing import Picture
from sence_bench.report.score_tables import scores_csv
from sence_bench.report.table import Table, to_csv, to_markdown

_LIST = "files.txt"
_UNLIMITED = 10_000


def write_report(
    directory: Path,
    title: str,
    comparison: Comparison,
    inputs: Sequence[Path],
    options: ReportOptions | None = None,
) -> Answer:
    if (directory / "index.html").exists() and not (directory / _LIST).exists():
        raise InputError(f"{directory / 'index.html'} is not a report; choose another --output")
    options = options or ReportOptions()
    lead = answer(comparison)
    parts = sections(comparison, options)
    tables = [table for part in parts for table in part.tables + part.folded]
    files = {"index.html": _page(title, comparison, lead, parts).encode()}
    for table in tables:
        for suffix in table.formats:
            files[f"tables/{table.name}.{suffix}"] = _table_file(table, suffix, options.text_width)
    for picture in (picture for part in parts for picture in part.pictures + part.linked):
        files[f"figures/{picture.name}.pdf"] = picture.pdf
    for part in parts:
        files |= {f"tables/{name}": text.encode("utf-8-sig") for name, text in part.files.items()}
    files["tables/all.tex"] = template("all.tex").render(tables=tables).encode()
    files["tables/means.csv"] = scores_csv(comparison).encode()
    listing = "".join(f"{name}\n" for name in sorted(files)).encode()
    write_files(directory, {_LIST: listing, **files}, _earlier_files(directory), inputs)
    return lead


def _table_file(table: Table, suffix: str, text_width: int) -> bytes:
    if suffix == "tex":
        return latex.to_latex(table, text_width).encode()
    # Without the byte-order mark, Excel garbles ± and the arrows, and so may a browser.
    return (to_markdown(table) if suffix == "md" else to_csv(table)).encode("utf-8-sig")


def picture_files(picture: Picture) -> dict[str, bytes]:
    return {f"{picture.name}.pdf": picture.pdf, f"{picture.name}.png": picture.png}


def write_files(
    directory: Path,
    files: dict[str, bytes],
    stale: Sequence[Path] = (),
    inputs: Sequence[Path] = (),
) -> None:
    """Write the files and remove the stale ones, unless any of them is one of the inputs."""
    for file in [*stale, *(directory / name for name in files)]:
        check_not_an_input(file, inputs)
    for file in stale:
        file.unlink()
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)


def _earlier_files(directory: Path) -> list[Path]:
    """The tables and figures of the previous report, to be removed. The user's files stay."""
    if not (directory / _LIST).exists():
        return []
    ours = (directory / _LIST).read_text(encoding="utf-8").splitlines()
    files = [*directory.glob("tables/*"), *directory.glob("figures/*")]
    return [file for file in files if file.relative_to(directory).as_posix() in ours]


def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sence_bench.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    return environment.get_template(name)


def _page(title: str, comparison: Comparison, lead: Answer, parts: list[Section]) -> str:
    conditions = comparison.parts.values()
    sizes = {
        "method": len({method for own in conditions for method in own.methods}),
        "data set": comparison.has_score.any(axis=1).sum(),
        "metric": len(comparison.metrics),
    }
    names = " ".join([*comparison.methods, *map(comparison.marked, comparison.datasets)])
    return template("page.html").render(
        title=title,
        sizes=[counted(number, noun) for noun, number in sizes.items()],
        answer=lead,
        notes=comparison.page_notes + comparison.mark_notes(names),
        sections=parts,
        own=comparison.own_names,
        is_crowded=bool(comparison.conditions) or comparison.is_crowded,
    )


def show(tables: list[Table], answer: Answer, notes: list[str], page: Path) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    for table in [*tables, *filter(None, [answer.table])]:
        _show_table(console, table)
    for note in notes:
        console.print(note if note.startswith("Warning: ") else f"Note: {note}", soft_wrap=True)
    console.print(answer.headline, style="bold", soft_wrap=True)
    console.print(answer.significance, soft_wrap=True)
    for paragraph in answer.details:
        console.print(paragraph, soft_wrap=True)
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
            texts = (c.text if c.mark is None else c.text + c.mark.ljust(1) for c in line.cells)
            grid.add_row(*map(Text, texts, ("bold" if c.bold else "" for c in line.cells)))
    console.print(table.caption, soft_wrap=True)
    (console if table.is_prose else Console(width=_UNLIMITED)).print(grid)
    if table.notes:
        console.print(" ".join(table.notes), soft_wrap=True)
    console.print()
