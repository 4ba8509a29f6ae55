"""One fold, from the data to its record. A record's key covers this module and its imports."""

import time
import warnings
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import logit

from sence_bench._utils.errors import InputError
from sence_bench.algorithms.adapter import FittedMethod
from sence_bench.experiment.job import Job, Task
from sence_bench.experiment.noise import noisy_labels
from sence_bench.model.fitting import fit_model, fold_seed
from sence_bench.model.out_of_fold import OutOfFold
from sence_bench.model.probabilities import own_probabilities
from sence_bench.model.rows import Rows
from sence_bench.model.thresholds import as_scores, best_thresholds
from sence_bench.results.records import Record
from sence_bench.splitting import Fold
from sence_bench.threshold_rules import ThresholdRule

_MAX_WARNINGS = 20
_DEVELOPERS_ONLY = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)


def record_fold(task: Task, rows: Rows, fold: Fold, split_hash: str) -> Record:
    """Fit on the fold's training rows, and predict its test rows with the method's own cuts.

    If the task has thresholds, the record keeps what ``with_thresholds`` needs to set them.
    """
    job = task.job
    training = rows.take(fold.train)
    test = rows.take(fold.test)
    clean_labels = training.Y.astype(bool)
    noisy = noisy_labels(training.Y, job.protocol, task.repeat, task.fold)
    training = replace(training, Y=noisy if training.known is None else noisy * training.known)
    seed = fold_seed(job.protocol.seed, task.repeat, task.fold)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = fit_model(job.model_config, training, seed)
        X_test = model.preprocessor.transform(test.features)
        started = time.perf_counter()
        scores = model.scores(X_test)
        predict_seconds = time.perf_counter() - started
        labels = model.labels(X_test, scores)
        probabilities = own_probabilities(model.method, X_test, scores)
    meta = describe_fold(task, fold, split_hash) | {
        "random_state": seed,
        "fit_seconds": model.seconds,
        "predict_seconds": predict_seconds,
        "diagnostics": _diagnostics(model.method.estimator),
        "tuned": model.tuned,
        "warnings": _distinct(caught),
    }
    out_of_fold = None
    if model.out_of_fold is not None:
        out_of_fold = model.out_of_fold.as_arrays()
        meta["out_of_fold_seconds"] = model.out_of_fold_seconds
    clusters = _clusters(model.method, training.Y) if job.stability else None
    return Record(
        test_rows=fold.test,
        truth=test.Y.astype(bool),
        scores=scores,
        predictions=labels,
        meta=meta,
        clusters=clusters,
        known=test.known,
        out_of_fold=out_of_fold,
        probabilities=probabilities,
        Y_train=clean_labels,
        train_known=training.known,
    )


def with_thresholds(fit: Record, task: Task) -> Record:
    """The task's record, from the record of its fit. Nothing is fitted."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        predictions = _cut(fit, task)
    all_warnings = [*fit.meta["warnings"], *_distinct(caught)]
    meta = {**fit.meta, "job": _describe_job(task.job), "warnings": all_warnings}
    return replace(fit, predictions=predictions, meta=meta, out_of_fold=None)


def _cut(fit: Record, task: Task) -> np.ndarray:
    if task.job.protocol.thresholds is None:
        return fit.predictions
    rule = ThresholdRule.parse(task.job.protocol.thresholds)
    label_names = task.planned.data.label_names
    if rule.is_given and fit.probabilities is not None:
        return fit.probabilities > rule.given_cuts(label_names)
    if fit.out_of_fold is None:
        raise InputError(
            f"{task.job.description}: thresholds={rule} cuts probabilities, but its predict_proba "
            "gave none from 0 to 1; fix or remove that function"
        )
    out_of_fold = OutOfFold(**fit.out_of_fold)
    if rule.is_given:
        return fit.scores > as_scores(logit(rule.given_cuts(label_names)), out_of_fold.sigmoids)
    return fit.scores > best_thresholds(rule, out_of_fold, label_names)


def describe_fold(task: Task, fold: Fold, split_hash: str) -> dict[str, Any]:
    """A record's ``meta``, with nothing in the places that only a fit can fill."""
    planned = task.planned
    return {
        "job": _describe_job(task.job),
        "repeat": task.repeat,
        "fold": task.fold,
        "n_train": len(fold.train),
        "random_state": None,
        "fit_seconds": None,
        "predict_seconds": None,
        "diagnostics": {},
        "tuned": {},
        "warnings": [],
        "split": split_hash,
        "data_hash": planned.data.fingerprint,
        "code_hash": planned.code_hash,
        "versions": planned.versions,
    }


def _describe_job(job: Job) -> dict[str, Any]:
    return {
        "dataset": job.dataset,
        "dataset_config": job.dataset_config,
        "method": vars(job.method),
        **job.protocol.by_key(),
    }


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
