"""Results for each label, wherever the records behind the folds are at hand."""

import math

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.ranking import OK
from sence_bench.report.plain_text import csv_text
from sence_bench.report.table import Block, Cell, Table, line
from sence_bench.results.per_label import per_label

_MEASURES = {"auc": "AUC ↑", "average_precision": "Average precision ↑", "f1": "F1 ↑"}
_COLUMNS = ["dataset", "method", "label", "support", *_MEASURES]
_MOST_LABELS = 50


def label_results(comparison: Comparison) -> tuple[pd.DataFrame, list[str]]:
    """A row for each data set, method and label; and why some records could not be read."""
    folds = comparison.folds
    folds = folds[(folds["status"] == OK) & (folds["record"] != "")]
    folds = folds.sort_values(
        "dataset", key=lambda names: names.map(comparison.datasets.index), kind="stable"
    )
    rows, problems = [], []
    trials = folds.groupby(["dataset", "method"], sort=False)
    for (dataset, method), own in trials[["from", "record", "repeat", "label_names"]]:
        try:
            labels = per_label(own.to_dict("records"))
        except InputError as error:  # the rest of a report needs no record
            problems.append(f"{method} on {dataset} is left out: {error}.")
        else:
            rows += [{"dataset": dataset, "method": method, **label} for label in labels]
    return pd.DataFrame(rows, columns=_COLUMNS), problems


def label_table(name: str, dataset: str, results: pd.DataFrame, decimals: int) -> Table:
    """One data set's labels by methods, the most frequent label first."""
    labels = [own for _, own in results.groupby(results.groupby("method").cumcount())]
    labels.sort(key=lambda own: -own["support"].iloc[0])
    blocks = [Block(title, []) for title in _MEASURES.values()]
    for own in labels[:_MOST_LABELS]:
        support = " / ".join(map(str, own["support"].unique()))
        for block, measure in zip(blocks, _MEASURES, strict=True):
            cells = _cells(own[measure].tolist(), decimals)
            block.lines.append(line(own["label"].iloc[0], support, *cells))
    caption = f"Each label of {dataset}."
    if len(labels) > _MOST_LABELS:
        caption = f"The {_MOST_LABELS} most frequent of the {len(labels)} labels of {dataset}."
    notes = [
        "Support: the test rows that have the label. AUC and average precision are means over the "
        "folds in which they are defined, and F1 pools the folds' predictions."
    ]
    return Table(name, caption, ["Label", "Support", *results["method"].unique()], blocks, notes)


def labels_csv(results: pd.DataFrame) -> str:
    lines = [_COLUMNS]
    for dataset, method, label, support, *values in results.itertuples(index=False):
        numbers = ["" if math.isnan(value) else f"{value:.10g}" for value in values]
        lines.append([dataset, method, label, str(support), *numbers])
    return csv_text(lines)


def _cells(values: list[float], decimals: int) -> list[Cell]:
    defined = [value for value in values if not math.isnan(value)]
    best = max(defined) if len(set(defined)) > 1 else None
    return [Cell("–" if math.isnan(x) else f"{x:.{decimals}f}", x == best) for x in values]
