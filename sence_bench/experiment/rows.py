"""From a fold's record to its row of folds.csv."""

import math
from functools import cache
from typing import Any

from sence_bench.experiment.code_identity import CodeIndex
from sence_bench.experiment.job import Task
from sence_bench.folds_format import COLUMNS, FORMAT_VERSION, as_text_cell
from sence_bench.hashing import canonical_json
from sence_bench.metric_table import TIE_RULES
from sence_bench.metrics import evaluate
from sence_bench.results.store import Record

Row = dict[str, str]  # the cells as they stand in the file


def metrics_to_store(record: Record) -> dict[str, Any]:
    """The metrics under every tie rule, and the code that they are valid for."""
    return {"code": _metrics_code(), **{ties: _evaluate(record, ties) for ties in TIE_RULES}}


def row_of(task: Task, record: Record) -> Row:
    stored, ties = record.meta["metrics"], task.job.ties
    diagnostics, n_test = dict(record.meta["diagnostics"]), len(record.test_rows)
    values = {
        **_planned_columns(task),
        **(stored[ties] if stored["code"] == _metrics_code() else _evaluate(record, ties)),
        "fit_seconds": round(record.meta["fit_seconds"], 6),
        "predict_seconds": round(record.meta["predict_seconds"], 6),
        "em_rounds": diagnostics.pop("em_rounds", None),
        "em_moved": diagnostics.pop("em_moved", None),
        "diagnostics": canonical_json({name: _finite(v) for name, v in diagnostics.items()}),
        "tuned": canonical_json(record.meta["tuned"]) if record.meta["tuned"] else "",
        "split": record.meta["split"],
        "n_train": task.planned.data.shape[0] - n_test,
        "n_test": n_test,
        "versions": canonical_json(record.meta["versions"]),
    }
    return {column: cell(values[column]) for column in COLUMNS}


def _planned_columns(task: Task) -> dict[str, Any]:
    job, planned = task.job, task.planned
    credits = ("standing", "domain", "source", "credit")
    return {
        "dataset": job.dataset,
        "algorithm": job.method.algorithm,
        "base_learner": job.method.base_learner,
        "params": canonical_json(job.method.params),
        "seed": job.seed,
        "repeat": task.repeat,
        "fold": task.fold,
        "variant": job.method.variant,
        "reconstruction": bool(planned.reconstruction),
        "n_folds": job.split.folds,
        "n_repeats": job.split.repeats,
        "cv_seed": job.split.seed,
        "shuffle": job.split.shuffle,
        "stratified": job.split.stratified,
        "scaling": job.scaling,
        "ties": job.ties,
        **{name: job.dataset_config.get(name) for name in credits},
        **planned.data.statistics,
        "data_hash": planned.data.fingerprint,
        "code_hash": planned.code_hash,
        "format_version": FORMAT_VERSION,
    }


def cell(value: Any) -> str:
    if isinstance(value, str):
        return as_text_cell(value)
    return "" if _finite(value) is None else str(value)


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _evaluate(record: Record, ties: str) -> dict[str, float | None]:
    metrics = evaluate(record.truth, record.scores, record.predictions, ties)
    return {name: _finite(value) for name, value in metrics.items()}


@cache
def _metrics_code() -> str:
    return CodeIndex().of_modules([evaluate.__module__]).hash
