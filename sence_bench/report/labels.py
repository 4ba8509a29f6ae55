"""Results for each label, and bins of the probabilities, from the folds' records."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.ranking import OK
from sence_bench.metrics import Outputs, auc_by_label, average_precision_by_label, f1_by_label
from sence_bench.report.table import Block, Cell, Table, line
from sence_bench.results.folds_file import records_of
from sence_bench.results.records import Record

_SHOWN = {"auc": "AUC ↑", "average_precision": "Average precision ↑", "f1": "F1 ↑"}
_LABEL_COLUMNS = ["label", "support", *_SHOWN, "precision", "recall", "positives"]
_BIN_COLUMNS = ["probability", "share_true", "n_pairs"]
_MOST_LABELS = 50
N_BINS = 10


class RecordResults(NamedTuple):
    labels: pd.DataFrame  # a row for each data set, method and label
    bins: pd.DataFrame  # a row for each data set, method and bin of probabilities
    problems: list[str]  # why some records could not be read


def record_results(comparison: Comparison) -> RecordResults:
    folds = comparison.folds
    folds = folds[(folds["status"] == OK) & (folds["record"] != "")]
    order = pd.Index(comparison.datasets)
    folds = folds.sort_values("dataset", key=order.get_indexer, kind="stable")
    # Any method's rows may be the ones that name a data set's labels.
    named = comparison.folds[comparison.folds["label_names"].map(bool)]
    names = named.groupby("dataset")["label_names"].first()
    labels = []
    bins = []
    problems = []
    for (dataset, method), own in folds.groupby(["dataset", "method"], sort=False):
        try:
            records = records_of(own[["from", "record"]].to_dict("records"))
        except InputError as error:  # the rest of a report needs no record
            problems.append(f"{method} on {dataset} is left out: {error}.")
            continue
        if not records:
            continue
        measures = _measures(records, names.get(dataset), own["repeat"].nunique())
        labels.append(measures.assign(dataset=dataset, method=method))
        if all(record.probabilities is not None for record in records):
            bins.append(_bins(records).assign(dataset=dataset, method=method))
    return RecordResults(_joined(labels, _LABEL_COLUMNS), _joined(bins, _BIN_COLUMNS), problems)


def _joined(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    joined = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    return joined.reindex(columns=["dataset", "method", *columns])


def _measures(records: list[Record], names: list[str] | None, n_repeats: int) -> pd.DataFrame:
    """AUC and average precision are means over the folds, whose scores come from different models.

    F1, precision and recall pool the predictions, so that a fold without the label does not count
    as 0. Precision is NaN for a label that is never predicted, and recall for one never true.
    """
    outputs = [Outputs(r.truth, r.scores, r.predictions, r.known) for r in records]
    arrays = [(own.truth, own.scores, own.predictions, own.known) for own in outputs]
    truth, scores, predictions, known = map(np.vstack, zip(*arrays, strict=True))
    n_right = pd.Series((truth & predictions).sum(axis=0))
    positives = truth.sum(axis=0) // n_repeats
    return pd.DataFrame(
        {
            "label": names or [f"label {k + 1}" for k in range(truth.shape[1])],
            "support": positives,
            "auc": pd.DataFrame(map(auc_by_label, outputs)).mean(),
            "average_precision": pd.DataFrame(map(average_precision_by_label, outputs)).mean(),
            "f1": f1_by_label(Outputs(truth, scores, predictions, known)),
            "precision": n_right / predictions.sum(axis=0),
            "recall": n_right / truth.sum(axis=0),
            "positives": positives,
        }
    )


def _bins(records: list[Record]) -> pd.DataFrame:
    """The known row-label pairs of all folds, in bins of equal width by their probability."""
    totals = np.zeros((3, N_BINS))
    for record in records:
        assert record.probabilities is not None
        known = np.ones_like(record.truth, bool) if record.known is None else record.known
        probabilities = record.probabilities[known]
        bins = np.clip((probabilities * N_BINS).astype(int), 0, N_BINS - 1)
        for total, weights in zip(totals, (probabilities, record.truth[known], None), strict=True):
            total += np.bincount(bins, weights, N_BINS)
    sums, n_true, n_pairs = totals[:, totals[2] > 0]
    return pd.DataFrame(
        {"probability": sums / n_pairs, "share_true": n_true / n_pairs, "n_pairs": n_pairs}
    )


def label_table(name: str, dataset: str, results: pd.DataFrame, decimals: int, first: str) -> Table:
    """One data set's labels by methods. ``first`` is ``commonest`` or ``rarest``."""
    results = results.assign(number=results.groupby("method").cumcount())
    positives = results.groupby("number")["positives"].first()
    shown = positives.sort_values(ascending=first == "rarest", kind="stable").index[:_MOST_LABELS]
    blocks = [Block(title, []) for title in _SHOWN.values()]
    for number in shown:
        own = results[results["number"] == number]
        counts = " / ".join(map(str, own["positives"].unique()))
        for block, measure in zip(blocks, _SHOWN, strict=True):
            cells = _cells(own[measure].tolist(), decimals)
            block.lines.append(line(own["label"].iloc[0], counts, *cells))
    caption = f"Each label of {dataset}, the {first} first."
    if len(positives) > _MOST_LABELS:
        caption = f"The {_MOST_LABELS} {first} of the {len(positives)} labels of {dataset}."
    notes = [
        "Positives: the test rows that have the label. AUC and average precision are means over "
        "the folds in which they are defined, and F1 pools the folds' predictions."
    ]
    header = ["Label", "Positives", *results["method"].unique()]
    return Table(name, caption, header, blocks, notes, is_latex_only=True)


def _cells(values: list[float], decimals: int) -> list[Cell]:
    defined = [value for value in values if not math.isnan(value)]
    best = max(defined) if len(set(defined)) > 1 else None
    return [Cell("–" if math.isnan(x) else f"{x:.{decimals}f}", x == best) for x in values]
