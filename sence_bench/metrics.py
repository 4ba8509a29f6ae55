"""The six metrics of the SENCE paper (section IV-A) and the two F1 scores of the LLRD paper."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from sence_bench.errors import InputError
from sence_bench.metric_table import TIE_RULES


def evaluate(Y: Any, scores: Any, labels: Any, ties: str = "strict") -> dict[str, float]:
    """All eight metrics, by name.

    Rows with no label or every label are left out of ranking loss, one-error, coverage and
    average precision, and labels with one class are left out of macro AUC. A metric with nothing
    left is NaN. A label with no true and no predicted positive has an F1 of 0.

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
    """
    if ties not in TIE_RULES:
        raise InputError(f"ties must be one of {', '.join(TIE_RULES)}, not {ties!r}")
    Y, labels, scores = _binary(Y, "Y"), _binary(labels, "labels"), _dense(scores).astype(float)
    if Y.ndim != 2 or not Y.size or not Y.shape == scores.shape == labels.shape:
        raise InputError(
            "Y, scores and labels must be rows by labels and of one shape, "
            f"not {Y.shape}, {scores.shape} and {labels.shape}"
        )
    if not np.isfinite(scores).all():
        raise InputError("scores must be finite, but some are NaN or infinite")
    mixed = Y.any(axis=1) & ~Y.all(axis=1)
    hits, claims = (Y & labels).sum(axis=0), Y.sum(axis=0) + labels.sum(axis=0)
    return {
        "hamming_loss": _mean(labels != Y),
        **_ranking_metrics(Y[mixed], scores[mixed], ties),
        "macro_auc": _macro_auc(Y, scores),
        "macro_f1": _mean(2 * hits / np.maximum(claims, 1)),
        "micro_f1": float(2 * hits.sum() / max(claims.sum(), 1)),
    }


def _ranking_metrics(Y: np.ndarray, scores: np.ndarray, ties: str) -> dict[str, float]:
    n_labels, n_relevant = Y.shape[1], Y.sum(axis=1)
    rank, relevant_rank = _ranks(Y, scores)
    # The labels at or above a relevant one, less the relevant among them, are its misordered pairs.
    misordered = ((rank - relevant_rank) * Y).sum(axis=1)
    top = scores == scores.max(axis=1, keepdims=True)
    one_error = (top & ~Y).sum(axis=1) / top.sum(axis=1)
    if ties == "matlab":
        one_error = one_error == 1
        rank, relevant_rank = _ranks(Y, rankdata(scores, method="ordinal", axis=1))
    return {
        "ranking_loss": _mean(misordered / (n_relevant * (n_labels - n_relevant))),
        "one_error": _mean(one_error),
        "coverage": _mean(((rank * Y).max(axis=1) - 1) / n_labels),
        "average_precision": _mean((relevant_rank / rank * Y).sum(axis=1) / n_relevant),
    }


def _ranks(Y: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each label, how many labels and how many relevant labels score at least as high."""
    return (
        rankdata(-scores, method="max", axis=1),
        rankdata(np.where(Y, -scores, np.inf), method="max", axis=1),
    )


def _macro_auc(Y: np.ndarray, scores: np.ndarray) -> float:
    mixed = Y.any(axis=0) & ~Y.all(axis=0)
    Y, scores = Y[:, mixed], scores[:, mixed]
    n_positive = Y.sum(axis=0)
    wins = (rankdata(scores, axis=0) * Y).sum(axis=0) - n_positive * (n_positive + 1) / 2
    return _mean(wins / (n_positive * (len(Y) - n_positive)))


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if values.size else float("nan")


def _dense(values: Any) -> np.ndarray:
    return values.toarray() if sparse.issparse(values) else np.asarray(values)


def _binary(values: Any, name: str) -> np.ndarray:
    values = _dense(values)
    if not np.isin(values, (0, 1)).all():
        raise InputError(f"{name} must hold only 0 and 1")
    return values.astype(bool)
