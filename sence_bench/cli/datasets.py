"""``sence-bench datasets``: the catalogue, or the statistics of one set or file."""

import argparse
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.table import Table

from sence_bench.data.catalogue import catalogue_names, data_directory, read_config
from sence_bench.data.dataset import Dataset, table_2
from sence_bench.data.files import availability
from sence_bench.data.loading import config_for, load_from_config
from sence_bench.data.recipe import parse_recipe

_STANDINGS = {
    "paper": "the paper's data",
    "rebuilt": "rebuilt",
    "stand_in": "stand-in",
    "not_available": "not available",
    "other": "not in the paper",
}
_N_RAREST = 5


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    options = vars(parser.parse_args(argv))
    target = options.pop("dataset")
    for flag in ("header", "multiline"):
        if options[flag] is not None:
            options[flag] = options[flag] == "true"
    # Names come from users' files, so nothing in them is taken as markup.
    console = Console(markup=False, emoji=False, highlight=False)
    if target is not None:
        _describe(console, target, options)
    elif any(value is not None for value in options.values()):
        parser.error("these options describe a file; name it")
    else:
        _list_catalogue(console)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sence-bench datasets",
        description="List the catalogue, or show how one data set or file is read.",
        epilog="In a run, each option is a key: --test-path is dataset.test_path, and so on.",
    )
    add = parser.add_argument
    add("dataset", nargs="?", metavar="NAME|FILE", help="a data set, or a file; see docs/data.md")
    add("--labels", help="6: the first six columns; -6: the last six; a,b: names; or a file")
    add("--tag-separator", metavar="TEXT", help="between the tags of one cell, such as space")
    add("--tag-names", metavar="NAMES", help="of tags that are written as numbers")
    add("--negative", metavar="VALUES", help="the labels' values that mean no")
    add("--unknown", metavar="VALUES", help="the labels' values that mean unknown")
    add("--blanks", choices=("negative", "unknown"), help="what a blank label means")
    add("--features", metavar="NAMES", help="the only columns that are features")
    add("--text", metavar="NAMES", help="columns of text")
    add("--embed", metavar="MODEL", help="a model that adds sentence embeddings of the text")
    add("--test-path", metavar="FILE", help="the test file of a given split")
    add("--test-labels", metavar="FILE", help="its labels, if they lie in a file of their own")
    add("--drop", metavar="NAMES", help="columns to leave out, separated by commas")
    add("--keep", metavar="NAMES", help="features that only look like identifiers")
    add("--groups", metavar="NAME", help="a column; rows with one value stay together in splits")
    add("--time", metavar="NAME", help="a column of dates or numbers that order the rows")
    add("--nominal", choices=("one_hot", "codes"), help="how nominal features become numbers")
    add("--encoding", help="the text's encoding, if not UTF-8")
    add("--header", choices=("true", "false"), help="whether a CSV file's first row holds names")
    add("--decimal", choices=("point", "comma"), help="a CSV file's decimal mark")
    add("--multiline", choices=("true", "false"), help="whether a CSV file's cells may span lines")
    add("--sheet", metavar="NAME", help="a workbook's sheet, if it has several")
    add("--variables", metavar="X,Y", help="a MATLAB or NumPy file's features and labels")
    return parser


def _list_catalogue(console: Console) -> None:
    table = Table("Name", "Standing", "Domain", "Files", box=None, pad_edge=False)
    configs = {name: read_config(name) for name in catalogue_names()}
    for standing, title in _STANDINGS.items():
        for name, config in configs.items():
            if config["standing"] == standing:
                table.add_row(name, title, config["domain"], availability(parse_recipe(config)))
    console.print(table)
    console.print(f"\nData directory: {data_directory()}", soft_wrap=True)
    console.print("For statistics, source and credit: sence-bench datasets NAME")


def _describe(console: Console, target: str, options: dict[str, Any]) -> None:
    config = config_for(target, **options)
    dataset = load_from_config(config)
    standing = _STANDINGS.get(config["standing"])
    console.print(f"{dataset.name} ({standing})" if standing else dataset.name, style="bold")
    console.print(_statistics(dataset, config["standing"]))
    counts = dataset.Y.sum(axis=0)
    rarest = counts.argsort(kind="stable")[:_N_RAREST]
    is_whole = True if dataset.known is None else dataset.known.all(axis=1)
    lines = {
        "Input": dataset.reading,
        "Rarest labels": ", ".join(f"{dataset.label_names[j]!r} ({counts[j]})" for j in rarest),
        "Rows with no label": str((is_whole & ~dataset.Y.any(axis=1)).sum()),
        "Groups": dataset.groups is not None and len(set(dataset.groups)),
        "Given split": dataset.n_train
        and f"{dataset.n_train} rows train, {len(dataset.Y) - dataset.n_train} test",
        "Source": config["source"],
        "Credit": config["credit"],
    }
    console.print()
    for title, text in [*lines.items(), *(("Note", note) for note in dataset.notes)]:
        if text:
            console.print(f"{title}: {text}", soft_wrap=True)


def _statistics(dataset: Dataset, standing: str) -> Table:
    from sence_bench.analysis.published import published_table

    rows = {row["dataset"]: row for row in published_table("table_2")}
    published = rows.get(dataset.name) if standing != "user" else None
    table = Table("", box=None, pad_edge=False, show_header=published is not None)
    for title in ("These data", "The paper") if published else ("",):
        table.add_column(title, justify="right")
    for key, value in table_2(dataset).items():
        ours = f"{value:.3f}" if isinstance(value, float) else str(value)
        table.add_row(
            key.replace("_", " ").capitalize(), ours, *([published[key]] if published else [])
        )
    return table
