"""The metrics. A new one is one more function under ``@_metric``.

The first six are the SENCE paper's (section IV-A), and the next two the LLRD paper's.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sence_bench.metrics.outputs import Outputs, rankdata

# A and B of the propensity model, as Jain, Prabhu and Varma (KDD 2016) set them by default.
_PROPENSITY_A = 0.55
_PROPENSITY_B = 1.5
_NAMED_AFTER_PEOPLE = ("hamming_loss", "brier", "jaccard")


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
    # Which of ``probabilities`` and ``Y_train`` the function takes from its outputs.
    needs: tuple[str, ...] = field(default=(), compare=False)

    def measure(self, outputs: Outputs) -> float:
        """The metric's value; NaN if the outputs lack something that it needs."""
        assert self.function is not None
        if any(getattr(outputs, name) is None for name in self.needs):
            return float("nan")
        return self.function(outputs)

    @property
    def heading(self) -> str:
        return f"{self.title} {'↑' if self.higher_is_better else '↓'}"

    @property
    def in_sentence(self) -> str:
        """The title within a sentence: built-in ones in lower case, a user's as it was typed."""
        is_ours = self == METRICS.get(self.name) and self.name not in _NAMED_AFTER_PEOPLE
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
    truth = outputs.mixed.truth
    scores = outputs.mixed.scores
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
    return _mean(f1_by_label(outputs.pooled))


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
    return _mean_where_defined(auc_by_label(outputs.pooled))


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
    return _break_even_f1(outputs.pooled)


@_metric("Macro F1 at break-even", "higher", abbreviation="MaBE")
def macro_f1_break_even(outputs: Outputs) -> float:
    return _break_even_f1(outputs)


@_metric("Precision at 1", "higher")
def precision_at_1(outputs: Outputs) -> float:
    return _precision_at(1, outputs)


@_metric("nDCG at 3", "higher")
def ndcg_at_3(outputs: Outputs) -> float:
    return _ndcg_at(3, outputs)


@_metric("nDCG at 5", "higher")
def ndcg_at_5(outputs: Outputs) -> float:
    return _ndcg_at(5, outputs)


@_metric("Propensity-scored precision at 1", "higher", abbreviation="PSP@1", needs=("Y_train",))
def psp_at_1(outputs: Outputs) -> float:
    return _psp_at(1, outputs)


@_metric("Propensity-scored precision at 3", "higher", abbreviation="PSP@3", needs=("Y_train",))
def psp_at_3(outputs: Outputs) -> float:
    return _psp_at(3, outputs)


@_metric("Propensity-scored precision at 5", "higher", abbreviation="PSP@5", needs=("Y_train",))
def psp_at_5(outputs: Outputs) -> float:
    return _psp_at(5, outputs)


@_metric("Log-loss", "lower", needs=("probabilities",))
def log_loss(outputs: Outputs) -> float:
    """Probabilities are clipped as in scikit-learn, so a sure mistake costs about 36."""
    epsilon = np.finfo(float).eps
    return _mean(-np.log(_probabilities_of_truth(outputs).clip(epsilon, 1 - epsilon)))


@_metric("Brier score", "lower", needs=("probabilities",))
def brier(outputs: Outputs) -> float:
    return _mean((1 - _probabilities_of_truth(outputs)) ** 2)


@_metric("Head AP", "higher", needs=("Y_train",))
def head_ap(outputs: Outputs) -> float:
    return _weighted_macro_ap(outputs, _share_in_head(outputs))


@_metric("Tail AP", "higher", needs=("Y_train",))
def tail_ap(outputs: Outputs) -> float:
    return _weighted_macro_ap(outputs, 1 - _share_in_head(outputs))


def auc_by_label(outputs: Outputs) -> np.ndarray:
    """A tie counts half. NaN for a label with one class."""
    n_positive = outputs.truth.sum(axis=0)
    ranks = rankdata(outputs.scores, "average", axis=0)
    n_unknown = (~outputs.known).sum(axis=0)  # they rank lowest
    wins = ((ranks - n_unknown) * outputs.truth).sum(axis=0) - n_positive * (n_positive + 1) / 2
    with np.errstate(invalid="ignore"):
        return wins / (n_positive * (len(ranks) - n_unknown - n_positive))


def average_precision_by_label(outputs: Outputs) -> np.ndarray:
    """As scikit-learn's ``average_precision_score``. NaN for a label with no positive."""
    with np.errstate(invalid="ignore"):
        return _precisions(outputs.truth.T, *outputs.worst_ranks_by_label)


def f1_by_label(outputs: Outputs) -> np.ndarray:
    """0 for a label with no true and no predicted positive; NaN for one that is never known."""
    truth = outputs.truth
    predictions = outputs.predictions
    claims = truth.sum(axis=0) + predictions.sum(axis=0)
    f1 = 2 * (truth & predictions).sum(axis=0) / np.maximum(claims, 1)
    return np.where(outputs.known.any(axis=0), f1, np.nan)


def _precisions(truth: np.ndarray, rank: np.ndarray, relevant_rank: np.ndarray) -> np.ndarray:
    return (relevant_rank / rank * truth).sum(axis=1) / truth.sum(axis=1)


def _gains_at(
    k: int, outputs: Outputs, by_place: Any = 1.0, by_label: np.ndarray | None = None
) -> np.ndarray:
    """For each row, the expected number of relevant labels among its top k.

    Each counts with the weight of its place and with that of its label, if there are weights.
    """
    top = outputs.top_places
    gains = (top.chances[:, :k] * by_place).sum(axis=1)
    if by_label is not None:
        gains *= by_label[top.labels]
    return np.bincount(top.rows, gains, minlength=len(outputs.truth))


def _precision_at(k: int, outputs: Outputs) -> float:
    """Labels that tie at the cut count by their expected share. A row needs k known labels."""
    has_enough = outputs.known.sum(axis=1) >= k
    return _mean(_gains_at(k, outputs)[has_enough] / k)


def _ndcg_at(k: int, outputs: Outputs) -> float:
    """Place i gains 1 / log2(i + 1). Rows without a relevant label are left out."""
    k = min(k, outputs.truth.shape[1])
    discounts = 1 / np.log2(np.arange(2, k + 2))
    n_relevant = outputs.truth.sum(axis=1)
    has_label = n_relevant > 0
    best = discounts.cumsum()[np.minimum(n_relevant[has_label], k) - 1]
    return _mean(_gains_at(k, outputs, by_place=discounts)[has_label] / best)


def _psp_at(k: int, outputs: Outputs) -> float:
    """The weights of the relevant labels in each row's top k, over the best possible sum.

    As in precision at k, a row needs k known labels.
    """
    has_enough = outputs.known.sum(axis=1) >= k
    truth = outputs.truth[has_enough]
    # Under three training rows, ln N − 1 is negative, and rarer labels would weigh less.
    if not truth.any() or outputs.n_train_rows < 3:
        return float("nan")
    weights = _inverse_propensities(outputs.n_train_positives, outputs.n_train_rows)
    found = _gains_at(k, outputs, by_label=weights)[has_enough].sum()

    heaviest_first = np.argsort(-weights)
    relevant = truth[:, heaviest_first]
    in_best_top = relevant & (relevant.cumsum(axis=1) <= k)
    best = (in_best_top.sum(axis=0) * weights[heaviest_first]).sum()
    return float(found / best)


def _inverse_propensities(n_positives: np.ndarray, n_rows: int) -> np.ndarray:
    """1 + C (n + B)^−A for a label with n positives in N rows, where C = (ln N − 1)(B + 1)^A."""
    scale = (np.log(n_rows) - 1) * (_PROPENSITY_B + 1) ** _PROPENSITY_A
    return 1 + scale * (n_positives + _PROPENSITY_B) ** -_PROPENSITY_A


def _probabilities_of_truth(outputs: Outputs) -> np.ndarray:
    """For each known pair, the probability that the method gave to its true class."""
    probabilities = outputs.probabilities
    assert probabilities is not None
    return np.where(outputs.truth, probabilities, 1 - probabilities)[outputs.known]


def _share_in_head(outputs: Outputs) -> np.ndarray:
    """1 for the commoner half of the labels, with the middle one of an odd number; else 0."""
    counts = outputs.n_train_positives
    return _share_among_highest(counts, (len(counts) + 1) // 2)


def _weighted_macro_ap(outputs: Outputs, weights: np.ndarray) -> float:
    precisions = average_precision_by_label(outputs)
    counted = (weights > 0) & ~np.isnan(precisions)
    if not counted.any():
        return float("nan")
    return float(np.average(precisions[counted], weights=weights[counted]))


def _share_among_highest(values: np.ndarray, n: int) -> np.ndarray:
    """1 for the n highest values and 0 for the rest. Those that tie at the cut share its places."""
    cut = np.partition(values, -n, axis=None)[-n]
    above = values > cut
    tied = values == cut
    return above + tied * (n - above.sum()) / tied.sum()


def _break_even_f1(outputs: Outputs) -> float:
    """The labels' mean F1 if as many of the highest scores are predicted as there are positives.

    Scores that tie at the cut count by their expected share. NaN without any positive.
    """
    truth = outputs.truth
    n_positive = truth.sum()
    if not n_positive:
        return float("nan")
    predicted = _share_among_highest(outputs.scores, n_positive)
    claims = truth.sum(axis=0) + predicted.sum(axis=0)
    f1 = 2 * (truth * predicted).sum(axis=0) / np.where(claims, claims, 1)
    return _mean(f1[outputs.known.any(axis=0)])


def _jaccard_by_row(outputs: Outputs) -> np.ndarray:
    either = (outputs.truth | outputs.predictions).sum(axis=1)
    both = (outputs.truth & outputs.predictions).sum(axis=1)
    return np.where(either == 0, 1.0, both / np.maximum(either, 1))[outputs.known.any(axis=1)]


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if values.size else float("nan")


def _mean_where_defined(values: np.ndarray) -> float:
    return _mean(values[~np.isnan(values)])
