"""The SENCE paper's tables and figures under its own numbers, one at a time."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure

from scripts.studies import PAPER_METRICS, compare_study
from sence_bench._utils.errors import InputError
from sence_bench.analysis.comparison import Comparison
from sence_bench.report import latex, significance_tables
from sence_bench.report.cd_diagram import cd_figure
from sence_bench.report.contents import explained
from sence_bench.report.drawing import picture, style
from sence_bench.report.files import picture_files, write_files
from sence_bench.report.score_tables import score_tables
from sence_bench.report.study_tables import dataset_table
from sence_bench.report.sweeps import find_sweeps, sweep_figure
from sence_bench.report.table import Table, to_csv, to_markdown
from sence_bench.report.times import time_figure

_MAIN = ("sence_paper", PAPER_METRICS)
_STUDIES = {
    "table_6": ("sence_base_learners", ("hamming_loss", "one_error", "average_precision")),
    "table_7": ("sence_ablations", PAPER_METRICS),
    "figure_2": ("sence_sensitivity", ("hamming_loss", "ranking_loss")),
    "figure_3": ("sence_timing", PAPER_METRICS),
}


def write_items(purpose: str | None, items: Sequence[str]) -> int:
    """Write the named items, or all whose study is there. One that fails stops no other."""
    parser = argparse.ArgumentParser(description=purpose)
    parser.add_argument("items", nargs="*", help=f"any of {', '.join(items)} (default: all)")
    parser.add_argument("--results", type=Path, default=Path("results"), help="holds the studies")
    parser.add_argument("--output", type=Path, help="default: paper/ among the studies")
    options = parser.parse_args()
    if unknown := [item for item in options.items if item not in items]:
        parser.error(f"no item {unknown[0]!r}; choose from {', '.join(items)}")

    output = options.output or options.results / "paper"
    status = 0
    studies = {item: _STUDIES.get(item, _MAIN)[0] for item in items}
    present = [item for item in items if (options.results / studies[item]).is_dir()]
    if present and not options.items:
        for item in sorted(set(items) - set(present)):
            print(f"note: no {item}, since {studies[item]} has not been run", file=sys.stderr)
    for item in options.items or present or items:
        try:
            files = _files(options.results, item)
            write_files(output, files)
            print(*(output / name for name in files))
        except (InputError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            status = 2
    return status


def _files(root: Path, item: str) -> dict[str, bytes]:
    """The files of an item such as ``table_3`` or ``figure_1``, from the studies under ``root``."""
    study, metrics = _STUDIES.get(item, _MAIN)
    comparison = compare_study(root / study, metrics)
    comparison = replace(comparison, table_notes=comparison.notes)  # a reproduction warns of all
    files = {}
    if item.startswith("figure"):
        with style():
            if figure := _figure(item, comparison):
                files = picture_files(picture(figure, item, ""))
    else:
        for table in filter(None, _tables(item, comparison)):
            name = table.name if item == "post_hoc" else item
            table = explained(replace(table, name=name), comparison)
            files[f"{name}.md"] = to_markdown(table).encode()
            files[f"{name}.csv"] = to_csv(table).encode("utf-8-sig")  # Excel needs the BOM
            files[f"{name}.tex"] = _as_one_float(table).encode()
    if not files:
        raise InputError(f"{root / study} does not yet hold the results that {item} needs")
    return files


def _as_one_float(table: Table) -> str:
    """A table as one LaTeX float, scaled to the page, to lay beside the paper's own."""
    rows = ([cell.text for cell in line.cells] for block in table.blocks for line in block.lines)
    n_characters = sum(max(map(len, cells)) + 2 for cells in zip(table.header, *rows, strict=True))
    environment = "table*" if n_characters > 70 else "table"
    notes = latex.escape(" ".join(table.notes))
    lines = [
        r"% Needs \usepackage{booktabs,graphicx}",
        rf"\begin{{{environment}}}[tp]",
        r"\centering",
        rf"\caption{{{latex.escape(table.caption)}}}",
        rf"\label{{tab:{table.name}}}",
        r"\smallskip\small",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        "\n".join(latex.tabular(table)) + "}",
        rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {notes}}}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def _tables(item: str, comparison: Comparison) -> Sequence[Table | None]:
    if item == "table_2":
        return [dataset_table(comparison)]
    if item == "table_4":
        return score_tables(comparison)[1:2]
    if item == "table_5":
        return [significance_tables.friedman_table(comparison)]
    if item == "post_hoc":
        return [
            significance_tables.rank_table(comparison),
            significance_tables.win_tie_loss_table(comparison),
            *significance_tables.pairwise_tables(comparison),
        ]
    return score_tables(comparison)[:1]


def _figure(item: str, comparison: Comparison) -> Figure | None:
    if item == "figure_1":
        control = comparison.control
        rankings = [r for r in comparison.rankings if r.friedman and control in r.methods]
        return cd_figure(rankings, control) if rankings else None
    if item == "figure_2":
        sweeps = find_sweeps(comparison.entries)
        return sweep_figure(comparison, sweeps[0], comparison.metrics) if sweeps else None
    return time_figure(comparison)
