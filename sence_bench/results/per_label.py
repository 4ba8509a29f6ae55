"""Results for each label, computed from the records behind the rows of folds.csv."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.metrics import Outputs, auc_by_label, average_precision_by_label, f1_by_label
from sence_bench.results.folds_file import Fold, folds_file
from sence_bench.results.records import DamagedRecord, Record, stores_of


def records_of(folds: Sequence[Fold]) -> list[Record] | None:
    """The record behind each row, or None unless all of them are at hand."""
    stores = [
        store
        for path in dict.fromkeys(fold["from"] for fold in folds)
        for store in stores_of(folds_file(Path(path)).parent)
    ]
    records = []
    for fold in folds:
        found = (store.read(fold["record"]) for store in stores if fold["record"].isalnum())
        try:
            records.append(next(filter(None, found)))
        except StopIteration:
            return None
        except DamagedRecord as path:
            raise InputError(f"the record {path} is damaged; run its study again") from None
    return records


def per_label(folds: Sequence[Fold]) -> list[dict[str, Any]]:
    """For the folds of one method on one data set: a row per label; none without the records.

    AUC and average precision are means over the folds in which they are defined, because the
    scores of different folds come from different models. F1 pools the folds' predictions, so
    that a fold without the label does not count as 0. Support is the number of test rows that
    have the label, in one repeat.
    """
    records = records_of(folds)
    if not records:
        return []
    outputs = [Outputs(record.truth, record.scores, record.predictions) for record in records]
    truth, scores, predictions = (
        np.vstack([getattr(output, name) for output in outputs])
        for name in ("truth", "scores", "predictions")
    )
    columns = {
        "support": truth.sum(axis=0) // len({fold["repeat"] for fold in folds}),
        "auc": _mean_over_folds([auc_by_label(output) for output in outputs]),
        "average_precision": _mean_over_folds([average_precision_by_label(o) for o in outputs]),
        "f1": f1_by_label(Outputs(truth, scores, predictions)),
    }
    names = folds[0]["label_names"] or [f"label {k + 1}" for k in range(truth.shape[1])]
    return [
        {"label": name, **{column: values[k].item() for column, values in columns.items()}}
        for k, name in enumerate(names)
    ]


def _mean_over_folds(values: list[np.ndarray]) -> np.ndarray:
    return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)
