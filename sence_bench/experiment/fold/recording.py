"""One fold, from the data to its record. A record's key covers this module and its imports."""

import time
import warnings
from numbers import Real
from typing import Any

import numpy as np

from sence_bench.experiment.fold.fitting import FittedMethod
from sence_bench.experiment.fold.model import fit_model, fold_seed
from sence_bench.experiment.fold.noise import noisy_labels
from sence_bench.experiment.fold.splits import training_rows
from sence_bench.experiment.job import Task
from sence_bench.results.records import Record

_MAX_WARNINGS = 20
_DEVELOPERS_ONLY = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)


def record_fold(task: Task, X: Any, Y: np.ndarray, test_rows: np.ndarray, split: str) -> Record:
    """Fit on all rows but ``test_rows``, and predict those. ``split`` is the split's hash."""
    job, rows = task.job, training_rows(len(Y), test_rows)
    method, protocol = job.method, job.protocol
    seed = fold_seed(protocol.seed, task.repeat, task.fold)
    Y_train = noisy_labels(Y[rows], protocol, task.repeat, task.fold)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = fit_model(method.config, method.tuning, X[rows], Y_train, protocol.scaling, seed)
        X_test, started = model.scaler.transform(X[test_rows]), time.perf_counter()
        scores = model.method.scores(X_test)
        predict_seconds = time.perf_counter() - started
        labels = model.method.labels(X_test, scores)
    meta = {
        "job": {
            "dataset": job.dataset,
            "dataset_config": job.dataset_config,
            "method": vars(method),
            **protocol.by_key(),
        },
        "repeat": task.repeat,
        "fold": task.fold,
        "random_state": seed,
        "fit_seconds": model.seconds,
        "predict_seconds": predict_seconds,
        "diagnostics": _diagnostics(model.method.estimator),
        "tuned": model.tuned,
        "warnings": _distinct(caught),
        "split": split,
        "data_hash": task.planned.data.fingerprint,
        "code_hash": task.planned.code_hash,
        "versions": task.planned.versions,
    }
    clusters = _clusters(model.method, Y_train) if job.stability else None
    return Record(test_rows, Y[test_rows].astype(bool), scores, labels, meta, clusters)


def _diagnostics(estimator: Any) -> dict[str, Any]:
    reported = getattr(estimator, "diagnostics_", None)
    return {
        str(name): value.item() if isinstance(value, np.generic) else value
        for name, value in (reported.items() if isinstance(reported, dict) else ())
        if isinstance(value, Real | np.bool_ | str)
    }


def _clusters(method: FittedMethod, Y_train: np.ndarray) -> np.ndarray | None:
    """Labels by rows: cluster c is c + 1 on a label's positive side, and −(c + 1) on the other."""
    own = getattr(method.estimator, "partitions_", None)
    shape = method.fitted.sum(), len(Y_train)
    if not isinstance(own, np.ndarray) or own.dtype.kind not in "iu" or own.shape != shape:
        return None
    partitions = np.zeros(Y_train.T.shape, np.int32)
    partitions[method.fitted] = own
    return np.where(Y_train.T, partitions + 1, -1 - partitions)


def _distinct(caught: list[warnings.WarningMessage]) -> list[str]:
    texts = (
        " ".join(f"{warning.category.__name__}: {warning.message}".split())
        for warning in caught
        if not issubclass(warning.category, _DEVELOPERS_ONLY)
    )
    return list(dict.fromkeys(texts))[:_MAX_WARNINGS]
