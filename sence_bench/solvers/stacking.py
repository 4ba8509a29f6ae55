"""LOOStack's second level: logistic models that turn regression scores into log-odds.

Both are fitted to scores that were made without the row's own labels. Scores, labels and log-odds
are all arrays of rows by labels. Pairs outside the mask ``known`` are left out of both fits.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import logit
from sklearn.utils import gen_batches
from sklearn.utils.extmath import randomized_svd

from sence_bench.solvers.offset_logistic import fit_offset_logistic
from sence_bench.splitting import rows_where

MOST_PAIRS = 2**21  # with more pairs of a row and a label, the shared model learns from a sample
_SAMPLED_PAIRS = 2**19
_PAIRS_IN_BLOCK = 2**16
_MOST_LABELS_FOR_EXACT_AXES = 400


def rebalanced(
    left_out: np.ndarray, Y: np.ndarray, groups: Sequence[np.ndarray] = ()
) -> np.ndarray:
    """Undo the change that leaving out a row, or one of ``groups``, makes to the labels' means.

    Without row i, a label's mean falls by (yᵢ − mean) / (n − 1), and its scores follow. Where the
    features say nothing, that is all the variation there is, and it would give yᵢ away.
    """
    excess = Y - Y.mean(axis=0)
    falls = excess / max(len(Y) - 1, 1)
    for rows in groups:
        falls[rows] = excess[rows].sum(axis=0) / (len(Y) - len(rows))
    falls += left_out
    return falls


class SharedModel:
    """One model for all (row, label) pairs, so that rare labels learn from the common ones.

    The log-odds are those of the label's share of the rows, plus a weighted sum of ``features``.
    There is one array of scores for each learner of the first level.
    """

    penalty = 0.2

    def fit(self, scores: Sequence[np.ndarray], Y: np.ndarray, known: np.ndarray) -> "SharedModel":
        self.shares = _shares(Y, known)
        noise = _sampling_variances(Y, known)
        self.spreads = [np.sqrt(each.var(axis=0) + noise) for each in scores]
        chosen, counts = _pairs_to_learn_from(scores[0], Y, known)
        parts = []
        for block in _row_blocks(Y):
            features = self.features([each[block] for each in scores])
            columns = np.broadcast_arrays(logit(self.shares), *features.values())
            flat = np.reshape(columns, (len(columns), -1))
            parts.append(flat[:, rows_where(chosen[block].ravel())])
        design = np.hstack(parts)
        self.weights = fit_offset_logistic(design[1:], Y[chosen], design[0], self.penalty, counts)
        return self

    def log_odds(self, scores: Sequence[np.ndarray]) -> np.ndarray:
        log_odds = np.empty(scores[0].shape)
        for block in _row_blocks(log_odds):
            features = self.features([each[block] for each in scores])
            terms = map(np.multiply, self.weights, features.values())
            log_odds[block] = sum(terms, start=logit(self.shares))
        return log_odds

    def features(self, scores: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
        """The shared model's inputs, as arrays that broadcast to rows by labels."""
        features = {"constant": np.ones(1)}
        for learner, (score, spread) in enumerate(zip(scores, self.spreads, strict=True)):
            excess = score - self.shares
            features |= {
                f"excess {learner}": excess,
                f"standardised {learner}": np.arcsinh(excess / spread),
                f"square {learner}": np.maximum(score, 0) ** 2,
                f"best in row {learner}": score.max(axis=1, keepdims=True),
            }
        return features


class Corrections:
    """For each label, a heavily penalised model of what the shared log-odds miss.

    Its inputs are a constant, the label's standardised log-odds, and the leading principal
    components of all labels' scores, through which the labels inform each other.
    """

    penalty = 25.0
    n_components = 20

    def fit(
        self, scores: np.ndarray, log_odds: np.ndarray, Y: np.ndarray, known: np.ndarray
    ) -> "Corrections":
        self.centre = scores.mean(axis=0)
        lengths, axes = _principal_axes(scores - self.centre, self.n_components)
        # One scale for all components, so that the weak ones, which are mostly noise, stay weak.
        variance = np.mean(lengths**2) / len(Y)
        noise = _sampling_variances(Y, known).mean()
        self.axes = axes / np.sqrt(variance + noise)
        self.mean_log_odds = log_odds.mean(axis=0)
        self.spreads = np.sqrt(log_odds.var(axis=0) + 1)
        common, own = self._inputs(scores, log_odds)
        self.weights = np.empty((Y.shape[1], 1 + len(common)))
        inputs = np.vstack([np.empty(len(Y)), common])
        for label, rows in enumerate(map(rows_where, known.T)):
            inputs[0] = own[:, label]
            y = Y[rows, label].astype(float)
            offset = np.ascontiguousarray(log_odds[rows, label])
            self.weights[label] = fit_offset_logistic(inputs[:, rows], y, offset, self.penalty)
        return self

    def corrected(self, scores: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
        common, own = self._inputs(scores, log_odds)
        return log_odds + own * self.weights[:, 0] + (self.weights[:, 1:] @ common).T

    def _inputs(self, scores: np.ndarray, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The inputs that all labels have in common (inputs by rows), and each label's own."""
        common = np.vstack([np.ones(len(scores)), self.axes @ (scores - self.centre).T])
        return common, (log_odds - self.mean_log_odds) / self.spreads


def _pairs_to_learn_from(
    scores: np.ndarray, Y: np.ndarray, known: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """A mask of the known pairs or of a sample of them, and for how many each then stands.

    Most pairs are plain negatives, which teach little. So a pair's chance to be drawn rises with
    the error of its score, and the pair counts for the inverse of that chance.
    """
    if known.sum() <= MOST_PAIRS:
        return known, None
    chances = np.abs(Y - scores)
    chances += chances.mean() or 1.0  # so that no pair stands for too many
    chances *= known
    chances *= _SAMPLED_PAIRS / chances.sum()
    chosen = np.random.default_rng(0).random(Y.shape) < chances
    return chosen, 1 / np.minimum(chances[chosen], 1)


def _row_blocks(pairs: np.ndarray) -> Iterator[slice]:
    """Slices of the rows, so few in each that all their inputs take little memory."""
    n_rows, n_labels = pairs.shape
    return gen_batches(n_rows, max(_PAIRS_IN_BLOCK // n_labels, 1))


def _principal_axes(centred: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest singular values, and their right singular vectors as rows."""
    if centred.shape[1] > _MOST_LABELS_FOR_EXACT_AXES:
        _, lengths, axes = randomized_svd(centred, count, random_state=0)
    else:
        _, lengths, axes = np.linalg.svd(np.linalg.qr(centred, "r"), full_matrices=False)
    return lengths[:count], axes[:count]


def _shares(Y: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each label's share of the rows, kept away from 0 and 1."""
    return (Y.sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)


def _sampling_variances(Y: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The variance of a share of all rows. Scores that vary less than this are not magnified."""
    shares = _shares(Y, known)
    return shares * (1 - shares) / len(Y)
