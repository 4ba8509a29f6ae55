"""The cuts that turn scores into labels: chosen on out-of-fold scores, or given by the user."""

import warnings
from dataclasses import dataclass

import numpy as np

from sence_bench._utils.wording import listed
from sence_bench.model.out_of_fold import OutOfFold
from sence_bench.threshold_rules import ThresholdRule

# With fewer positives, or with positives in fewer groups, a label's own best F1 is mostly noise.
_FEWEST_POSITIVES = 10
_FEWEST_GROUPS = 3
_FEWEST_MARKED = 10  # rows over which a precision must hold
_NEVER = np.inf
_ROUNDING = 1e-9  # so that 9 of 10 reaches 0.9


def best_thresholds(
    rule: ThresholdRule, out_of_fold: OutOfFold, label_names: list[str]
) -> np.ndarray:
    """For each label, the score above which it is predicted.

    Warns of the labels for which no cut reaches the rule's target. They are never predicted.
    """
    Y = out_of_fold.Y
    known = np.ones(Y.shape, bool) if out_of_fold.known is None else out_of_fold.known
    slopes, offsets = (1.0, 0.0) if out_of_fold.sigmoids is None else out_of_fold.sigmoids
    comparable = slopes * out_of_fold.scores + offsets  # ranks all labels alike

    def candidates(label: int) -> _Candidates:
        rows = known[:, label]
        return _Candidates.of(comparable[rows, label], Y[rows, label])

    labels = range(Y.shape[1])
    if rule.kind == "precision":
        cuts = np.array([candidates(label).with_precision(rule.number) for label in labels])
    elif rule.kind == "recall":
        cuts = np.array([candidates(label).with_recall(rule.number) for label in labels])
    else:
        common = _Candidates.of(comparable[known], Y[known]).with_best_f1(most=Y.size)
        cuts = np.full(Y.shape[1], common)
    if rule.kind == "f1":
        for label in _labels_that_are_not_rare(out_of_fold):
            own = candidates(label)
            cuts[label] = own.with_best_f1(most=2 * own.n_positives)
    _warn_of_unreached(rule, [label_names[label] for label in np.flatnonzero(cuts == _NEVER)])
    return as_scores(cuts, out_of_fold.sigmoids)


def as_scores(cuts: np.ndarray, sigmoids: np.ndarray | None) -> np.ndarray:
    """The scores that the sigmoids, if there are any, turn into these log-odds."""
    if sigmoids is None:
        return cuts
    slopes, offsets = sigmoids
    # Where the slope is 0, the label is predicted for every row or for none.
    constant = np.where(offsets > cuts, -np.inf, _NEVER)
    return np.divide(cuts - offsets, slopes, out=constant, where=slopes != 0)


@dataclass(frozen=True)
class _Candidates:
    """Every cut that marks other rows than the one before, from the highest to the lowest.

    Each lies midway between two scores, and the last marks all rows.
    """

    cuts: np.ndarray
    n_marked: np.ndarray
    n_hits: np.ndarray  # the positives among the marked rows
    highest_score: float

    @classmethod
    def of(cls, scores: np.ndarray, y: np.ndarray) -> "_Candidates":
        negated, places, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
        falling = -negated
        cuts = (falling + np.append(falling[1:], -np.inf)[: len(falling)]) / 2
        n_hits = np.bincount(places, y).cumsum()
        return cls(cuts, sizes.cumsum(), n_hits, scores.max(initial=-np.inf))

    @property
    def n_positives(self) -> int:
        return int(self.n_hits.max(initial=0))

    def with_best_f1(self, most: int) -> float:
        """Among those that mark at most so many rows; of equals, the highest."""
        f1 = 2 * self.n_hits / (self.n_marked + self.n_positives)
        f1[self.n_marked > most] = 0
        return self.cuts[f1.argmax()] if f1.any() else self.highest_score

    def with_precision(self, target: float) -> float:
        """The lowest that reaches the target, over enough rows to trust it."""
        reaches = self.n_hits >= target * self.n_marked - _ROUNDING
        cuts = self.cuts[reaches & (self.n_marked >= _FEWEST_MARKED)]
        return cuts[-1] if len(cuts) else _NEVER

    def with_recall(self, target: float) -> float:
        """The highest that reaches the target."""
        if not self.n_positives:
            return _NEVER
        reaches = self.n_hits >= target * self.n_positives - _ROUNDING
        return self.cuts[reaches][0]


def _labels_that_are_not_rare(out_of_fold: OutOfFold) -> list[int]:
    labels = []
    for label, y in enumerate(out_of_fold.Y.T):
        positives = np.flatnonzero(y)
        groups = positives if out_of_fold.groups is None else out_of_fold.groups[positives]
        if len(positives) >= _FEWEST_POSITIVES and len(np.unique(groups)) >= _FEWEST_GROUPS:
            labels.append(label)
    return labels


def _warn_of_unreached(rule: ThresholdRule, names: list[str]) -> None:
    if not names:
        return
    if rule.kind == "precision":
        cause = f"no cut reaches that precision over {_FEWEST_MARKED} rows or more"
    else:
        cause = "no held-out training row has them"
    warnings.warn(
        f"under thresholds={rule}, these labels are never predicted, as {cause}: "
        f"{listed(names, 20)}",
        stacklevel=2,
    )
