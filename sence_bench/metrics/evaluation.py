"""``evaluate``: a user's tables are matched and checked, and then measured."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sence_bench._utils.alignment import match_columns, match_rows
from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError
from sence_bench.metrics.definitions import METRICS, USUAL_METRICS, Metric
from sence_bench.metrics.outputs import Outputs
from sence_bench.protocol import TIE_RULES

_ROUNDING = 1e-6  # by which a probability may leave 0 to 1
_MEANINGS = {
    "probabilities": "such as predict_proba gives",
    "Y_train": "the labels of the training rows",
}


def evaluate(
    Y: Any,
    scores: Any,
    labels: Any,
    ties: str = "strict",
    metrics: Iterable[str] | None = None,
    known: Any = None,
    *,
    probabilities: Any = None,
    Y_train: Any = None,
) -> dict[str, float]:
    """The metrics' values, by name.

    Rows with no label or every label are left out of ranking loss, one-error, coverage and
    average precision, and labels with one class are left out of macro AUC. A metric with nothing
    left is NaN. A label with no true and no predicted positive has an F1 of 0.

    DataFrames are matched by their index and their column names. Arrays, and DataFrames with
    pandas' default index, go by position. Rows that cannot be matched for certain are refused.

    Parameters
    ----------
    Y, labels : 0/1 arrays, rows by labels
        The true and the predicted labels.
    scores : array, rows by labels
        Higher is more relevant.
    ties : "strict" or "matlab"
        With "strict", a label takes the worst rank of its tie, and one-error is the share of the
        top-tied labels that are irrelevant. With "matlab", the higher label index goes first, and
        any relevant top-tied label makes the row right. Under both, a tie is an error in ranking
        loss and counts half in AUC.
    metrics : list of str, optional
        By default, the eight metrics of the two papers.
    known : boolean array, rows by labels, optional
        The pairs that count. The others are left out of every metric, whatever Y holds there.
    probabilities : array from 0 to 1, rows by labels, optional
        Needed for ``log_loss`` and ``brier``.
    Y_train : 0/1 array, training rows by labels, optional
        Needed for ``psp_at_k``, ``head_ap`` and ``tail_ap``. NaN is an unknown label.
    """
    if ties not in TIE_RULES:
        raise InputError(f"ties must be one of {', '.join(TIE_RULES)}, not {ties!r}")
    chosen = _chosen(metrics)
    _check_needs(chosen, {"probabilities": probabilities, "Y_train": Y_train})

    tables = {
        "Y": Y,
        "scores": scores,
        "labels": labels,
        "known": known,
        "probabilities": probabilities,
    }
    tables = dict(zip(tables, match_rows(tables), strict=True))
    tables["Y_train"] = Y_train  # it has other rows, but the same columns
    Y, scores, labels, known, probabilities, Y_train = match_columns(tables)

    if known is not None:
        known = _binary(known, "known")
        if known.shape != dense(Y).shape:
            raise InputError(f"known must have Y's shape, {dense(Y).shape}, not {known.shape}")
        Y = np.where(known, dense(Y), 0)
    Y = _binary(Y, "Y")
    labels = _binary(labels, "labels")
    scores = dense(scores).astype(float)
    if Y.ndim != 2 or not Y.size or not Y.shape == scores.shape == labels.shape:
        raise InputError(
            "Y, scores and labels must be rows by labels and of one shape, "
            f"not {Y.shape}, {scores.shape} and {labels.shape}"
        )
    if not np.isfinite(scores).all():
        raise InputError("scores must be finite, but some are NaN or infinite")
    if probabilities is not None:
        probabilities = _checked_probabilities(probabilities, Y.shape)
    if Y_train is not None:
        Y_train = _checked_training_labels(Y_train, Y.shape[1])

    outputs = Outputs(Y, scores, labels, known, ties, probabilities, Y_train)
    return {metric.name: metric.measure(outputs) for metric in chosen}


def _chosen(names: Iterable[str] | None) -> list[Metric]:
    if names is None:
        names = USUAL_METRICS
    names = [names] if isinstance(names, str) else list(names)
    for name in names:
        if name not in METRICS:
            raise InputError(f"no metric {name!r}; choose from {', '.join(METRICS)}")
    return [METRICS[name] for name in names]


def _check_needs(metrics: list[Metric], given: dict[str, Any]) -> None:
    for metric in metrics:
        for name in metric.needs:
            if given[name] is None:
                raise InputError(f"{metric.name} needs the argument {name}=, {_MEANINGS[name]}")


def _checked_probabilities(table: Any, shape: tuple[int, ...]) -> np.ndarray:
    values = _numbers(table, "probabilities")
    if values.shape != shape:
        raise InputError(f"probabilities must have Y's shape, {shape}, not {values.shape}")
    is_valid = (values >= -_ROUNDING) & (values <= 1 + _ROUNDING)
    if not is_valid.all():
        raise InputError(f"probabilities must lie from 0 to 1, but one is {values[~is_valid][0]:g}")
    return values.clip(0, 1)


def _checked_training_labels(table: Any, n_labels: int) -> np.ndarray:
    values = _numbers(table, "Y_train")
    if values.ndim != 2 or values.shape[1] != n_labels or not len(values):
        raise InputError(
            f"Y_train must be training rows by Y's {n_labels} labels, not of shape {values.shape}"
        )
    if not ((values == 0) | (values == 1) | np.isnan(values)).all():
        raise InputError("Y_train must hold only 0, 1 and NaN for an unknown label")
    return values


def _numbers(table: Any, name: str) -> np.ndarray:
    try:
        if hasattr(table, "iloc"):  # NumPy cannot convert pandas' own missing value
            table = table.astype("Float64").to_numpy(float, na_value=np.nan)
        return dense(table).astype(float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a table of numbers, rows by labels") from None


def _binary(values: Any, name: str) -> np.ndarray:
    values = dense(values)
    if not np.isin(values, (0, 1)).all():
        raise InputError(f"{name} must hold only 0 and 1")
    return values.astype(bool)
