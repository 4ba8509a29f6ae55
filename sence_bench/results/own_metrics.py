"""A user's own metrics, computed from the records and kept in folds.csv.

Each has a column of its name. A row's cell ``own_metrics`` says what its values of them mean.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.metrics import Metric, Outputs
from sence_bench.results.folds_file import FoldRow, records_of, rewrite
from sence_bench.results.record_outputs import outputs_of
from sence_bench.results.records import Record

_ON_REQUEST = ("probabilities", "Y_train")  # given to a function that has a parameter of that name


def check_signature(function: Callable[..., Any]) -> None:
    """Raise TypeError or ValueError unless the function can be called as a metric."""
    signature = inspect.signature(function)
    call = signature.bind_partial("Y", "scores", "labels")
    call.arguments.update(dict.fromkeys(_needs_of(signature)))
    signature.bind(*call.args, **call.kwargs)


def own_metric(
    name: str, title: str, direction: str, code: str, function: Callable[..., Any]
) -> Metric:
    """A user's function of Y, scores and labels. It gets copies, and so may change them."""
    signature = inspect.signature(function)
    needs = _needs_of(signature)

    def measure(outputs: Outputs) -> Any:
        truth = outputs.truth.astype(int)
        predictions = outputs.predictions.astype(int)
        call = signature.bind_partial(truth, outputs.scores.copy(), predictions)
        # A name counts in any place: f(Y, probabilities, labels) does not get the scores.
        for need in needs:
            call.arguments[need] = getattr(outputs, need).copy()
        if not outputs.known.all():
            if "known" not in signature.parameters:
                raise TypeError(
                    "some labels are unknown, so it needs an argument known=None for their mask"
                )
            call.arguments["known"] = outputs.known.copy()
        return function(*call.args, **call.kwargs)

    return Metric(name, title, direction == "higher", measure, code=code, needs=needs)


def add_own_metrics(file: Path, metrics: Sequence[Metric]) -> dict[str, FoldRow]:
    """Measure every row whose record is at hand, and return the new cells by record.

    Any other row keeps its value only if the function's code is still the same.
    """
    cells: dict[str, FoldRow] = {}

    def measured(row: FoldRow) -> FoldRow:
        records = records_of([{**row, "from": str(file)}])
        described = dict(row.get("own_metrics") or {})
        values: dict[str, float | None] = {}
        for metric in metrics:
            name = metric.name
            before = described.pop(metric.name, None)
            if not before and row.get(name):
                raise InputError(f"{file} has a column {name} of yours; rename metric/{name}.yaml")
            values[name] = None
            if records or (before and before["code"] == metric.code):
                values[name] = _value(metric, records[0], row) if records else row.get(name)
                direction = "higher" if metric.higher_is_better else "lower"
                described[name] = {
                    "title": metric.title,
                    "direction": direction,
                    "code": metric.code,
                }
        cells[row["record"]] = {"own_metrics": described, **values}
        return row | cells[row["record"]]

    rewrite(file, lambda rows: list(map(measured, rows)))
    return cells


def stored_metrics(folds: Sequence[FoldRow]) -> dict[str, Metric]:
    """The own metrics that these rows have, by name. The first row's title counts."""
    metrics: dict[str, Metric] = {}
    for fold in folds:
        for name, own in (fold.get("own_metrics") or {}).items():
            metric = Metric(name, own["title"], own["direction"] == "higher")
            if metrics.setdefault(name, metric).higher_is_better != metric.higher_is_better:
                raise InputError(
                    f"the results disagree on whether a higher {name} is better; run each output "
                    f"again with the same metric/{name}.yaml, which refits nothing"
                )
    return metrics


def _needs_of(signature: inspect.Signature) -> tuple[str, ...]:
    return tuple(name for name in _ON_REQUEST if name in signature.parameters)


def _value(metric: Metric, record: Record, row: FoldRow) -> float | None:
    """None where the metric is undefined, or needs what the record lacks."""
    try:
        value: Any = metric.measure(outputs_of(record))
    except Exception as error:  # the user's code may raise anything
        fault = f"raised {type(error).__name__}: {error}"
    else:
        if isinstance(value, Real | np.bool_) and not math.isinf(value):
            return None if math.isnan(value) else float(value)
        fault = f"must return a finite number or NaN, not {' '.join(repr(value).split())[:40]}"
    raise InputError(
        f"metric/{metric.name}.yaml: on {row['dataset']}, fold {row['fold']} of {row['algorithm']}"
        f", its function {fault}. The folds are kept: fix it, and run the same command again"
    )
