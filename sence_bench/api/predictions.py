"""Each row's out-of-fold outputs, gathered from the records of one method on one data set."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import listed
from sence_bench.results.folds_file import FoldRow, folds_file, records_of
from sence_bench.results.records import stores_of
from sence_bench.results.row_index import recall_index

_ARRAYS = {"probabilities": "probabilities", "scores": "scores", "labels": "predictions"}


def the_one(kind: str, wanted: str | None, names: Iterable[str]) -> str:
    """The wanted name, which may be left out if there is only one."""
    names = list(dict.fromkeys(names))
    if wanted is None and len(names) > 1:
        raise InputError(f"say which, with {kind}=; there are {listed(names, 25)}")
    if wanted is not None and wanted not in names:
        raise InputError(f"no {kind} {wanted!r} in these results; there are {listed(names, 25)}")
    return names[0] if wanted is None else wanted


def out_of_fold_frame(folds: list[FoldRow], kind: str, index: pd.Index | None) -> pd.DataFrame:
    """Rows by labels, from these folds of one configuration. A row that none tested is NaN.

    Without an ``index``, the one that the run stored is used.
    """
    if kind not in _ARRAYS:
        raise InputError(f"kind must be one of {', '.join(_ARRAYS)}, not {kind!r}")
    first = folds[0]
    records = records_of(folds)
    if records is None:
        raise InputError(_without_records(first))
    totals = np.zeros((int(first["rows"]), int(first["labels"])))
    n_tests = np.zeros((len(totals), 1))
    for record in records:
        values = getattr(record, _ARRAYS[kind])
        if values is None:
            raise InputError(_without_probabilities(first))
        totals[record.test_rows] += values
        n_tests[record.test_rows] += 1
    means = np.divide(totals, n_tests, out=np.full(totals.shape, np.nan), where=n_tests > 0)

    if index is None:
        home = folds_file(Path(first["from"])).parent
        index = recall_index(stores_of(home), first["data_hash"])
    frame = pd.DataFrame(means, index, first["label_names"] or None)
    if kind != "labels":
        return frame
    labels = (frame > 0.5).astype(np.int64)  # predicted in most repeats
    return labels if n_tests.all() else labels.where(frame.notna())


def _without_records(fold: FoldRow) -> str:
    call = f"benchmark({fold['dataset']!r}, {fold['algorithm']!r})"
    return (
        f"predictions come from the folds' records, and {fold['from']} has none for "
        f"{fold['algorithm']} on {fold['dataset']}; shipped and committed results never have. Fit "
        f"it yourself, as with {call}, and ask those results"
    )


def _without_probabilities(fold: FoldRow) -> str:
    return (
        f"the records of {fold['algorithm']} hold no probabilities: the method has none, or an "
        'earlier release made them. Ask for kind="scores" or kind="labels"'
    )
