"""Results for each label, wherever the records behind the folds are at hand."""

import math

import numpy as np
import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.ranking import OK
from sence_bench.metrics import Outputs, auc_by_label, average_precision_by_label, f1_by_label
from sence_bench.report.table import Block, Cell, Table, line
from sence_bench.results.folds_file import records_of
from sence_bench.results.records import Record

_MEASURES = {"auc": "AUC ↑", "average_precision": "Average precision ↑", "f1": "F1 ↑"}
_MOST_LABELS = 50


def label_results(comparison: Comparison) -> tuple[pd.DataFrame, list[str]]:
    """A row for each data set, method and label; and why some records could not be read."""
    folds = comparison.folds
    folds = folds[(folds["status"] == OK) & (folds["record"] != "")]
    folds = folds.sort_values(
        "dataset", key=lambda names: names.map(comparison.datasets.index), kind="stable"
    )
    tables, problems = [], []
    for (dataset, method), own in folds.groupby(["dataset", "method"], sort=False):
        try:
            if records := records_of(own[["from", "record"]].to_dict("records")):
                tables.append(_measures(own, records).assign(dataset=dataset, method=method))
        except InputError as error:  # the rest of a report needs no record
            problems.append(f"{method} on {dataset} is left out: {error}.")
    results = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    return results.reindex(columns=["dataset", "method", "label", "support", *_MEASURES]), problems


def _measures(folds: pd.DataFrame, records: list[Record]) -> pd.DataFrame:
    """AUC and average precision are means over the folds, whose scores come from different models.

    F1 pools the predictions, so that a fold without the label does not count as 0.
    """
    outputs = [Outputs(r.truth, r.scores, r.predictions, r.known) for r in records]
    arrays = [(own.truth, own.scores, own.predictions, own.known) for own in outputs]
    truth, scores, predictions, known = map(np.vstack, zip(*arrays, strict=True))
    numbered = [f"label {k + 1}" for k in range(truth.shape[1])]
    return pd.DataFrame(
        {
            "label": folds["label_names"].iloc[0] or numbered,
            "support": truth.sum(axis=0) // folds["repeat"].nunique(),
            "auc": pd.DataFrame(map(auc_by_label, outputs)).mean(),
            "average_precision": pd.DataFrame(map(average_precision_by_label, outputs)).mean(),
            "f1": f1_by_label(Outputs(truth, scores, predictions, known)),
        }
    )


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


def _cells(values: list[float], decimals: int) -> list[Cell]:
    defined = [value for value in values if not math.isnan(value)]
    best = max(defined) if len(set(defined)) > 1 else None
    return [Cell("–" if math.isnan(x) else f"{x:.{decimals}f}", x == best) for x in values]
