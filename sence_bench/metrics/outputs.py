"""What the metrics are computed from, with the sorting that several of them share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

N_TOP_PLACES = 5  # the largest k of any metric "at k"


@dataclass(frozen=True)
class TopPlaces:
    """Where each relevant pair stands in its row's ranking. Each array has one entry a pair."""

    rows: np.ndarray
    labels: np.ndarray
    # Pairs by top places: the chance that the pair has that place, if ties are broken at random.
    chances: np.ndarray


class Outputs:
    """A method's scores and predictions, with the true labels. All arrays are rows by labels.

    A pair that is not ``known`` is neither true nor predicted, and scores below all others.
    ``Y_train`` holds the training rows' labels as 0 and 1, with NaN for an unknown one.
    """

    def __init__(
        self,
        truth: np.ndarray,
        scores: np.ndarray,
        predictions: np.ndarray,
        known: np.ndarray | None = None,
        ties: str = "strict",
        probabilities: np.ndarray | None = None,
        Y_train: np.ndarray | None = None,
    ) -> None:
        self.known = np.ones(truth.shape, bool) if known is None else known
        self.truth = truth & self.known
        self.predictions = predictions & self.known
        self.scores = np.where(self.known, scores, -np.inf)
        self.ties = ties
        self.probabilities = probabilities
        self.Y_train = Y_train

    @cached_property
    def mixed(self) -> "Outputs":
        """The rows with both relevant and irrelevant labels. Only those can be ranked wrongly."""
        rows = self.truth.any(axis=1) & (self.known & ~self.truth).any(axis=1)
        return Outputs(
            self.truth[rows], self.scores[rows], self.predictions[rows], self.known[rows], self.ties
        )

    @cached_property
    def pooled(self) -> "Outputs":
        """All row-label pairs as the rows of one label, for the micro averages."""
        arrays = self.truth, self.scores, self.predictions, self.known
        truth, scores, predictions, known = (array.reshape(-1, 1) for array in arrays)
        return Outputs(truth, scores, predictions, known)

    @cached_property
    def worst_ranks(self) -> tuple[np.ndarray, np.ndarray]:
        """Each label's rank among all labels and among the relevant ones, last in its tie."""
        return _worst_ranks(self.truth, self.scores)

    @cached_property
    def ranks(self) -> tuple[np.ndarray, np.ndarray]:
        """The same by the tie rule."""
        if self.ties == "strict":
            return self.worst_ranks
        return _worst_ranks(self.truth, rankdata(self.scores, "ordinal", axis=1))

    @cached_property
    def worst_ranks_by_label(self) -> tuple[np.ndarray, np.ndarray]:
        """Labels by rows: a row's rank among all rows and among the label's positive ones."""
        return _worst_ranks(self.truth.T, self.scores.T)

    @cached_property
    def top_places(self) -> TopPlaces:
        """One partial sort of the scores, which serves every metric "at k"."""
        n_places = min(N_TOP_PLACES, self.scores.shape[1])
        highest = np.partition(self.scores, -n_places, axis=1)[:, -n_places:]
        top_scores = np.sort(highest, axis=1)[:, ::-1]
        tie_sizes = [(self.scores == place[:, None]).sum(axis=1) for place in top_scores.T]
        rows, labels = np.nonzero(self.truth)
        is_in_tie = self.scores[rows, labels][:, None] == top_scores[rows]
        return TopPlaces(rows, labels, is_in_tie / np.column_stack(tie_sizes)[rows])

    @cached_property
    def n_train_positives(self) -> np.ndarray:
        assert self.Y_train is not None
        return (self.Y_train == 1).sum(axis=0)

    @cached_property
    def n_train_rows(self) -> int:
        """The training rows that have a known label."""
        assert self.Y_train is not None
        return int((~np.isnan(self.Y_train)).any(axis=1).sum())


def with_nan_for_unknown(Y: np.ndarray, known: np.ndarray | None) -> np.ndarray:
    """Labels and their mask as one array, which is the form of ``Y_train``."""
    return Y.astype(int) if known is None else np.where(known, Y, np.nan)


def rankdata(values: np.ndarray, method: str, axis: int) -> np.ndarray:
    from scipy import stats  # slow to import, and reading results needs only the metrics' names

    return stats.rankdata(values, method, axis=axis)


def _worst_ranks(truth: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, how many of its row, and how many relevant ones, score at least as high."""
    among_all = rankdata(-scores, "max", axis=1)
    among_relevant = rankdata(np.where(truth, -scores, np.inf), "max", axis=1)
    return among_all, among_relevant
