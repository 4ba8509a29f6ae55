"""The metrics. A new one is one more function under ``@_metric``.

The first six are the SENCE paper's (section IV-A), and the next two the LLRD paper's.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from sence_bench._utils.alignment import match_columns, match_rows
from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError
from sence_bench.protocol import TIE_RULES


class Outputs:
    """A method's scores and predictions, with the true labels. All arrays are rows by labels.

    A pair that is not ``known`` is neither true nor predicted, and scores below all others.
    """

    def __init__(
        self,
        truth: np.ndarray,
        scores: np.ndarray,
        predictions: np.ndarray,
        known: np.ndarray | None = None,
        ties: str = "strict",
    ) -> None:
        self.known = np.ones(truth.shape, bool) if known is None else known
        self.truth = truth & self.known
        self.predictions = predictions & self.known
        self.scores = np.where(self.known, scores, -np.inf)
        self.ties = ties

    @cached_property
    def mixed(self) -> "Outputs":
        """The rows with both relevant and irrelevant labels. Only those can be ranked wrongly."""
        return self.of_rows(self.truth.any(axis=1) & (self.known & ~self.truth).any(axis=1))

    def of_rows(self, rows: np.ndarray) -> "Outputs":
        arrays = self.truth, self.scores, self.predictions, self.known
        truth, scores, predictions, known = (array[rows] for array in arrays)
        return Outputs(truth, scores, predictions, known, self.ties)

    @cached_property
    def worst_ranks(self) -> tuple[np.ndarray, np.ndarray]:
        return _worst_ranks(self.truth, self.scores)

    @cached_property
    def ranks(self) -> tuple[np.ndarray, np.ndarray]:
        """Each label's rank among all labels and among the relevant ones, by the tie rule."""
        if self.ties == "strict":
            return self.worst_ranks
        return _worst_ranks(self.truth, _rankdata(self.scores, "ordinal", axis=1))


@dataclass(frozen=True)
class Metric:
    """A built-in metric, a user's own, or one that is named in a table given to ``compare``."""

    name: str
    title: str
    higher_is_better: bool
    # None if its values are read from a file, and not computed here.
    function: Callable[[Outputs], float] | None = field(default=None, compare=False)
    depends_on_ties: bool = field(default=False, compare=False)
    abbreviation: str = field(default="", compare=False)  # for a narrow table
    code: str = field(default="", compare=False)  # of a user's own: a hash of its function's source

    @property
    def heading(self) -> str:
        return f"{self.title} {'↑' if self.higher_is_better else '↓'}"

    @property
    def in_sentence(self) -> str:
        """The title within a sentence: built-in ones in lower case, a user's as it was typed."""
        is_ours = self == METRICS.get(self.name) and self.name != "hamming_loss"
        return self.title[0].lower() + self.title[1:] if is_ours else self.title

    @property
    def column(self) -> str:
        """Its column in a DataFrame of folds. The prefix keeps a user's name from clashing."""
        return self.name if self.name in METRICS else f"metric {self.name}"

    @property
    def std_column(self) -> str:
        """The column of its standard deviations, in a table that has them in place of folds."""
        return f"std of {self.name}"


METRICS: dict[str, Metric] = {}


def _metric(title: str, better: str, **facts: Any) -> Callable[[Any], Any]:
    def register(function: Callable[[Outputs], float]) -> Callable[[Outputs], float]:
        name = function.__name__
        METRICS[name] = Metric(name, title, better == "higher", function, **facts)
        return function

    return register


@_metric("Hamming loss", "lower", abbreviation="HL")
def hamming_loss(outputs: Outputs) -> float:
    return _mean((outputs.predictions != outputs.truth)[outputs.known])


@_metric("Ranking loss", "lower", abbreviation="RL")
def ranking_loss(outputs: Outputs) -> float:
    """A tie is an error under both rules."""
    truth = outputs.mixed.truth
    rank, relevant_rank = outputs.mixed.worst_ranks
    # The labels at or above a relevant one, less the relevant among them, are its misordered pairs.
    misordered = ((rank - relevant_rank) * truth).sum(axis=1)
    n_irrelevant = (outputs.mixed.known & ~truth).sum(axis=1)
    return _mean(misordered / (truth.sum(axis=1) * n_irrelevant))


@_metric("One-error", "lower", abbreviation="OE", depends_on_ties=True)
def one_error(outputs: Outputs) -> float:
    truth, scores = outputs.mixed.truth, outputs.mixed.scores
    top = scores == scores.max(axis=1, keepdims=True)
    wrong_share = (top & ~truth).sum(axis=1) / top.sum(axis=1)
    return _mean(wrong_share if outputs.ties == "strict" else wrong_share == 1)


@_metric("Coverage", "lower", abbreviation="Cov", depends_on_ties=True)
def coverage(outputs: Outputs) -> float:
    truth = outputs.mixed.truth
    rank, _ = outputs.mixed.ranks
    return _mean(((rank * truth).max(axis=1) - 1) / outputs.mixed.known.sum(axis=1))


@_metric("Average precision", "higher", abbreviation="AP", depends_on_ties=True)
def average_precision(outputs: Outputs) -> float:
    return _mean(_precisions(outputs.mixed.truth, *outputs.mixed.ranks))


@_metric("Macro AUC", "higher", abbreviation="AUC")
def macro_auc(outputs: Outputs) -> float:
    return _mean_where_defined(auc_by_label(outputs))


@_metric("Macro F1", "higher", abbreviation="MaF1")
def macro_f1(outputs: Outputs) -> float:
    return _mean_where_defined(f1_by_label(outputs))


@_metric("Micro F1", "higher", abbreviation="MiF1")
def micro_f1(outputs: Outputs) -> float:
    return _mean(f1_by_label(_as_one_label(outputs)))


USUAL_METRICS = tuple(METRICS)  # those above are shown by default, and those below on request


@_metric("Subset accuracy", "higher")
def subset_accuracy(outputs: Outputs) -> float:
    return _mean(_jaccard_by_row(outputs) == 1)


@_metric("Example F1", "higher")
def example_f1(outputs: Outputs) -> float:
    """An empty prediction for a row without labels scores 1, here and in ``jaccard``."""
    overlap = _jaccard_by_row(outputs)
    return _mean(2 * overlap / (1 + overlap))


@_metric("Jaccard index", "higher")
def jaccard(outputs: Outputs) -> float:
    return _mean(_jaccard_by_row(outputs))


@_metric("Micro AUC", "higher")
def micro_auc(outputs: Outputs) -> float:
    return _mean_where_defined(auc_by_label(_as_one_label(outputs)))


@_metric("Macro AP", "higher")
def macro_ap(outputs: Outputs) -> float:
    return _mean_where_defined(average_precision_by_label(outputs))


@_metric("Precision at 3", "higher")
def precision_at_3(outputs: Outputs) -> float:
    return _precision_at(3, outputs)


@_metric("Precision at 5", "higher")
def precision_at_5(outputs: Outputs) -> float:
    return _precision_at(5, outputs)


@_metric("Micro F1 at break-even", "higher", abbreviation="MiBE")
def micro_f1_break_even(outputs: Outputs) -> float:
    return _break_even_f1(_as_one_label(outputs))


@_metric("Macro F1 at break-even", "higher", abbreviation="MaBE")
def macro_f1_break_even(outputs: Outputs) -> float:
    return _break_even_f1(outputs)


def evaluate(
    Y: Any,
    scores: Any,
    labels: Any,
    ties: str = "strict",
    metrics: Iterable[str] | None = None,
    known: Any = None,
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
    """
    if ties not in TIE_RULES:
        raise InputError(f"ties must be one of {', '.join(TIE_RULES)}, not {ties!r}")
    names = [metrics] if isinstance(metrics, str) else metrics
    functions = {name: _function(name) for name in (USUAL_METRICS if names is None else names)}
    tables = {"Y": Y, "scores": scores, "labels": labels, "known": known}
    tables = dict(zip(tables, match_rows(tables), strict=True))
    Y, scores, labels, known = match_columns(tables)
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
    outputs = Outputs(Y, scores, labels, known, ties)
    return {name: function(outputs) for name, function in functions.items()}


def auc_by_label(outputs: Outputs) -> np.ndarray:
    """A tie counts half. NaN for a label with one class."""
    n_positive = outputs.truth.sum(axis=0)
    ranks = _rankdata(outputs.scores, "average", axis=0)
    n_unknown = (~outputs.known).sum(axis=0)  # they rank lowest
    wins = ((ranks - n_unknown) * outputs.truth).sum(axis=0) - n_positive * (n_positive + 1) / 2
    with np.errstate(invalid="ignore"):
        return wins / (n_positive * (len(ranks) - n_unknown - n_positive))


def average_precision_by_label(outputs: Outputs) -> np.ndarray:
    """As scikit-learn's ``average_precision_score``. NaN for a label with no positive."""
    with np.errstate(invalid="ignore"):
        return _precisions(outputs.truth.T, *_worst_ranks(outputs.truth.T, outputs.scores.T))


def f1_by_label(outputs: Outputs) -> np.ndarray:
    """0 for a label with no true and no predicted positive; NaN for one that is never known."""
    truth, predictions = outputs.truth, outputs.predictions
    claims = truth.sum(axis=0) + predictions.sum(axis=0)
    f1 = 2 * (truth & predictions).sum(axis=0) / np.maximum(claims, 1)
    return np.where(outputs.known.any(axis=0), f1, np.nan)


def _worst_ranks(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, how many of its row, and how many relevant ones, score at least as high."""
    return (
        _rankdata(-scores, "max", axis=1),
        _rankdata(np.where(truth, -scores, np.inf), "max", axis=1),
    )


def _precisions(truth: np.ndarray, rank: np.ndarray, relevant_rank: np.ndarray) -> np.ndarray:
    return (relevant_rank / rank * truth).sum(axis=1) / truth.sum(axis=1)


def _precision_at(k: int, outputs: Outputs) -> float:
    """Labels that tie at the cut count by their expected share. A row needs k known labels."""
    outputs = outputs.of_rows(outputs.known.sum(axis=1) >= k)
    truth, scores = outputs.truth, outputs.scores
    if not len(truth):
        return float("nan")
    cut = np.sort(scores, axis=1)[:, [-k]]
    above, tied = scores > cut, scores == cut
    from_tie = (k - above.sum(axis=1)) * (tied & truth).sum(axis=1) / tied.sum(axis=1)
    return _mean(((above & truth).sum(axis=1) + from_tie) / k)


def _break_even_f1(outputs: Outputs) -> float:
    """The labels' mean F1 if as many of the highest scores are predicted as there are positives.

    Scores that tie at the cut count by their expected share. NaN without any positive.
    """
    truth, scores = outputs.truth, outputs.scores
    n_positive = truth.sum()
    if not n_positive:
        return float("nan")
    cut = np.partition(scores, -n_positive, axis=None)[-n_positive]
    above, tied = scores > cut, scores == cut
    predicted = above + tied * (n_positive - above.sum()) / tied.sum()
    claims = truth.sum(axis=0) + predicted.sum(axis=0)
    f1 = 2 * (truth * predicted).sum(axis=0) / np.where(claims, claims, 1)
    return _mean(f1[outputs.known.any(axis=0)])


def _jaccard_by_row(outputs: Outputs) -> np.ndarray:
    either = (outputs.truth | outputs.predictions).sum(axis=1)
    both = (outputs.truth & outputs.predictions).sum(axis=1)
    return np.where(either == 0, 1.0, both / np.maximum(either, 1))[outputs.known.any(axis=1)]


def _as_one_label(outputs: Outputs) -> Outputs:
    arrays = outputs.truth, outputs.scores, outputs.predictions, outputs.known
    truth, scores, predictions, known = (array.reshape(-1, 1) for array in arrays)
    return Outputs(truth, scores, predictions, known)


def _rankdata(values: np.ndarray, method: str, axis: int) -> np.ndarray:
    from scipy.stats import rankdata  # slow to import, and reading results needs only the names

    return rankdata(values, method, axis=axis)


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if values.size else float("nan")


def _mean_where_defined(values: np.ndarray) -> float:
    return _mean(values[~np.isnan(values)])


def _function(name: str) -> Callable[[Outputs], float]:
    function = METRICS[name].function if name in METRICS else None
    if function is None:
        raise InputError(f"no metric {name!r}; choose from {', '.join(METRICS)}")
    return function


def _binary(values: Any, name: str) -> np.ndarray:
    values = dense(values)
    if not np.isin(values, (0, 1)).all():
        raise InputError(f"{name} must hold only 0 and 1")
    return values.astype(bool)
