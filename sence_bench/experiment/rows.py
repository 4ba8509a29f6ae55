"""From a fold's record to its row of folds.csv."""

import math
from dataclasses import replace
from functools import cache
from typing import Any

from sence_bench._utils.hashing import digest_arrays
from sence_bench.experiment.code_identity import CodeIndex
from sence_bench.experiment.datasets import Datasets, origin_of
from sence_bench.experiment.job import PlannedJob, Task
from sence_bench.experiment.provenance import provenance
from sence_bench.experiment.workers.messages import Failure
from sence_bench.metrics import METRICS, Metric
from sence_bench.protocol import TIE_RULES
from sence_bench.results.columns import FORMAT_VERSION
from sence_bench.results.folds_file import FoldRow
from sence_bench.results.record_outputs import outputs_of
from sence_bench.results.records import Record

_OWN_COLUMNS = ("em_rounds", "em_moved")  # diagnostics that are not left in the JSON
_TIMES = ("fit_seconds", "predict_seconds")


@cache
def metrics_code() -> str:
    """A hash of the code that computes the metrics. Call it first while that is fresh from disk."""
    return CodeIndex().of_modules([Metric.__module__]).hash


def measure(record: Record) -> dict[str, dict[str, float | None]]:
    """Every metric under each tie rule. One that needs what the record lacks is None."""
    strict, *others = TIE_RULES
    outputs = outputs_of(record, strict)
    common = {name: metric.measure(outputs) for name, metric in METRICS.items()}
    affected = [metric for metric in METRICS.values() if metric.depends_on_ties]
    by_rule = {strict: common}
    for rule in others:
        outputs = outputs_of(record, rule)
        by_rule[rule] = common | {metric.name: metric.measure(outputs) for metric in affected}
    return {rule: _without_nan(values) for rule, values in by_rule.items()}


def with_metrics(record: Record) -> Record:
    metrics = {"code": metrics_code(), **measure(record)}
    return replace(record, meta={**record.meta, "metrics": metrics})


def columns_of_job(planned: PlannedJob) -> FoldRow:
    """What all rows of a job have in common."""
    job = planned.job
    method = job.method
    data = planned.data
    credits = ("standing", "domain", "source", "credit")
    return {
        "dataset": job.dataset,
        "algorithm": method.algorithm,
        "base_learner": method.base_learner,
        "params": method.params,
        "title": method.title,
        "variant": method.variant,
        **method.marks,
        **job.protocol.by_column(),
        **{name: str(job.dataset_config.get(name) or "") for name in credits},
        **data.statistics,
        "label_names": data.label_names,
        "origin": origin_of(job.dataset_config),
        "data_hash": data.fingerprint,
        "content_hash": data.content,
        "code_hash": planned.code_hash,
        "format_version": FORMAT_VERSION,
    }


def row_of(job_columns: FoldRow, record: Record) -> FoldRow:
    meta = record.meta
    by_rule = meta["metrics"] if meta["metrics"]["code"] == metrics_code() else measure(record)
    first, second = (by_rule[rule] for rule in TIE_RULES)
    diagnostics = _without_nan(meta["diagnostics"])
    own = {
        name: diagnostics.pop(name) for name in _OWN_COLUMNS if _is_number(diagnostics.get(name))
    }
    times = {name: meta[name] and round(meta[name], 6) for name in _TIMES}  # None if imported
    numbers = by_rule[job_columns["ties"]] | dict.fromkeys(_OWN_COLUMNS) | own | times
    return {
        **job_columns,
        **{name: meta[name] for name in ("repeat", "fold", "tuned", "split", "versions")},
        **{name: meta[name] for name in ("commit", "machine")},
        **{name: math.nan if value is None else float(value) for name, value in numbers.items()},
        "diagnostics": diagnostics,
        "tie_effect": round(max(abs((first[n] or 0) - (second[n] or 0)) for n in first), 4),
        "fold_hash": digest_arrays(record.test_rows),
        "n_train": meta["n_train"],
        "n_test": len(record.test_rows),
        "record": meta["key"],
    }


def limit_row(task: Task, failure: Failure, datasets: Datasets) -> FoldRow:
    """The row of limits.csv for a fold that ran out of time or memory."""
    split = datasets.split(task.job, task.planned.data.fingerprint)
    fold = split.folds[task.repeat][task.fold]
    return {
        **columns_of_job(task.planned),
        **dict.fromkeys(["fit_seconds", "predict_seconds", *_OWN_COLUMNS, "diagnostics", "tuned"]),
        **provenance(),
        "over_limit": failure.over_limit,
        "allowed": failure.allowed,
        "cause": failure.message,
        "repeat": task.repeat,
        "fold": task.fold,
        "split": split.hash,
        "fold_hash": digest_arrays(fold.test),
        "n_train": len(fold.train),
        "n_test": len(fold.test),
        "versions": task.planned.versions,
    }


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float)


def _without_nan(values: dict[str, Any]) -> dict[str, Any]:
    """JSON has no NaN and no infinity."""
    return {k: None if _is_number(v) and not math.isfinite(v) else v for k, v in values.items()}
