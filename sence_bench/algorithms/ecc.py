"""An ensemble of classifier chains."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from sence_bench._utils.rules import COUNT
from sence_bench.algorithms.base import MultiLabelEstimator, check_model_count
from sence_bench.algorithms.base_learner import (
    BaseLearnerRule,
    BinaryModel,
    fit_binary,
    learner_bytes,
)
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.splitting import Splitter


@dataclass(frozen=True)
class Chain:
    """``models[i]`` predicts label ``order[i]`` from the features and the labels before it."""

    rows: np.ndarray  # the training rows that it learnt from, with repeats
    order: np.ndarray
    models: list[BinaryModel]

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        probabilities = np.empty((len(X), len(self.order)))
        for position, model in enumerate(self.models):
            earlier = probabilities[:, self.order[:position]] > 0.5
            probabilities[:, self.order[position]] = expit(model.log_odds(np.hstack([X, earlier])))
        return probabilities


@dataclass(eq=False, repr=False)
class ECC(MultiLabelEstimator):
    """Ensemble of classifier chains (Read, Pfahringer, Holmes and Frank, Machine Learning 2011).

    Each chain takes the labels in a random order and learns from its own bootstrap sample of the
    rows. A label's model sees the features and the labels before it: the true ones in training,
    and the chain's own 0/1 predictions afterwards. The score is the mean of the chains'
    probabilities, and a label is predicted above 0.5.

    Parameters
    ----------
    n_chains : int
    base_learner : str or classifier
        The name of a base learner, such as "svm" or "logistic", or a scikit-learn classifier.
    random_state : int, RandomState or None

    Attributes
    ----------
    chains_ : list of Chain

    Notes
    -----
    The default base learner is the linear SVM, as in the paper. A row's repeats in a sample stay in
    one of the folds that fit its sigmoid.
    """

    _threshold = 0.5
    _sensitive_to = Scale.ALL
    _rules: ClassVar = {"n_chains": COUNT, "base_learner": BaseLearnerRule()}

    n_chains: int = 10
    base_learner: Any = "svm"
    random_state: Any = None

    def _fit(self, X: np.ndarray, Y: np.ndarray, splitter: Splitter) -> None:
        generator = check_random_state(self.random_state)
        self.chains_ = [self._fit_chain(X, Y, splitter, generator) for _ in range(self.n_chains)]

    def _fit_chain(
        self, X: np.ndarray, Y: np.ndarray, splitter: Splitter, generator: np.random.RandomState
    ) -> Chain:
        rows = generator.randint(len(X), size=len(X))
        order = generator.permutation(Y.shape[1])
        X = X[rows]
        Y = Y[rows][:, order]
        # A row's repeats are a group. In two of Platt's folds, they would give each other away.
        groups = rows if splitter.groups is None else splitter.groups[rows]
        splitter = Splitter(len(rows), groups)
        seeds = generator.randint(2**31 - 1, size=len(order)).tolist()
        models = [
            fit_binary(self.base_learner, np.hstack([X, Y[:, :link]]), Y[:, link], splitter, seed)
            for link, seed in enumerate(seeds)
        ]
        return Chain(rows, order, models)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        total = np.zeros((len(X), self.n_labels_))
        for chain in self.chains_:
            total += chain.probabilities(X)
        return total / len(self.chains_)

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return self._scores(X)

    def _check_shape(self, n_samples: int, n_features: int, n_labels: int) -> None:
        check_model_count(self, self.n_chains * n_labels, "lower n_chains")

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        width = n_features + n_labels
        n_models = self.n_chains * n_labels
        return 16 * n_samples * width + learner_bytes(self.base_learner, n_samples, width, n_models)
