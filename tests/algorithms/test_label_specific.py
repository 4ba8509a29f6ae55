import threading
from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import ortho_group
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import minmax_scale

from sence_bench import LIFT, LIFTACE, SENCE, SENCEG, SENCEK, load_dataset
from sence_bench.algorithms.base_learner import LOG_ODDS_BOUND
from tests.algorithms.toy import toy_problem

METHODS = [LIFT, LIFTACE, SENCE, SENCEG, SENCEK]


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 6))
    noisy = X[:, :3] + 0.5 * rng.normal(size=(200, 3))
    return X, (noisy.argsort(axis=0).argsort(axis=0) < [30, 70, 120]).astype(int)


@pytest.mark.parametrize("method", METHODS)
def test_scores_are_the_base_learners_on_distances_to_cluster_means(method, data):
    X, Y = data
    learner = LogisticRegression(tol=1e-10, solver="newton-cholesky")
    model = method(ratio=0.2, base_learner=learner, random_state=0).fit(X[:150], Y[:150])
    for label, clusters in enumerate(model.partitions_):
        y = Y[:150, label]
        assert clusters[y == 1].max() < clusters[y == 0].min()
        centres = [X[:150][clusters == cluster].mean(axis=0) for cluster in np.unique(clusters)]
        features = cdist(X, centres)
        expected = learner.fit(features[:150], y).decision_function(features[150:])
        np.testing.assert_allclose(model.decision_function(X[150:])[:, label], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("ratio", "per_side"), [(0.1, [3, 7, 8]), (0.11, [4, 8, 9]), (1e-12, [1] * 3)]
)
def test_the_number_of_clusters_is_equation_17(ratio, per_side, data):
    partitions = LIFT(ratio, random_state=0).fit(*data).partitions_
    assert (partitions.max(axis=1) + 1).tolist() == [2 * count for count in per_side]


@pytest.mark.parametrize("method", [LIFT, SENCE])
def test_moving_or_turning_the_data_changes_nothing(method, data):
    X, Y = data
    moved = X @ ortho_group.rvs(6, random_state=0) + 40
    first, second = (method(random_state=0).fit(features, Y) for features in (X, moved))
    np.testing.assert_array_equal(first.partitions_, second.partitions_)
    np.testing.assert_allclose(
        first.decision_function(X), second.decision_function(moved), atol=0.05
    )


def test_liftace_is_lift_for_large_gamma_only(data):
    def agreement(gamma):
        ours = LIFTACE(gamma=gamma, random_state=0).fit(*data).partitions_
        return list(map(adjusted_rand_score, ours, LIFT(random_state=0).fit(*data).partitions_))

    assert agreement(100) == [1, 1, 1]
    assert np.mean(agreement(0)) < 0.9


def test_one_clustering_without_em_is_lift(data):
    sence = SENCE(0.2, n_clusterings=1, max_iter=0, random_state=0).fit(*data)
    np.testing.assert_array_equal(
        sence.partitions_, LIFT(0.2, random_state=0).fit(*data).partitions_
    )


def test_em_is_accounted_for(data):
    start = SENCE(0.05, init="kmeans", max_iter=0, random_state=0).fit(*data)
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        model = SENCE(0.05, init="kmeans", max_iter=2, random_state=0).fit(*data)
    sides = [data[1][:, label] == value for label in range(3) for value in (0, 1)]
    moved = [
        (start.partitions_ != model.partitions_)[i // 2, rows].mean()
        for i, rows in enumerate(sides)
    ]
    assert model.diagnostics_["em_moved"] == pytest.approx(np.mean(moved))
    assert (model.diagnostics_["em_rounds"], model.converged_) == (2, False)
    assert np.mean(moved) > 0


@pytest.mark.parametrize("base_learner", ["svm", "libsvm", "knn", "cart", "logistic"])
def test_a_label_never_seen_ranks_last_and_one_always_seen_first(base_learner, data):
    X, Y = data
    Y = np.column_stack([Y, np.zeros(200), np.ones(200)])
    scores = LIFT(base_learner=base_learner, random_state=0).fit(X, Y).decision_function(X)
    assert (scores[:, 3:] == [-LOG_ODDS_BOUND, LOG_ODDS_BOUND]).all()
    assert np.abs(scores[:, :3]).max() < LOG_ODDS_BOUND


def test_our_svm_gives_libsvms_log_odds(data):
    ours, theirs = (
        LIFT(base_learner=name, random_state=0).fit(*data) for name in ("svm", "libsvm")
    )
    np.testing.assert_allclose(
        ours.decision_function(data[0]), theirs.decision_function(data[0]), atol=0.05
    )


def agreement_between_seeds(method, X, Y):
    """The mean adjusted Rand index over three seeds, two labels and both sides."""
    fits = [method(0.4, base_learner="knn", random_state=seed).fit(X, Y) for seed in range(3)]
    return np.mean(
        [
            adjusted_rand_score(a.partitions_[label, y == side], b.partitions_[label, y == side])
            for a, b in combinations(fits, 2)
            for label, y in enumerate(Y.T)
            for side in (0, 1)
        ]
    )


@pytest.mark.parametrize("name", ["flags", "emotions", "scene", "yeast"])
@pytest.mark.slow
def test_sences_clusters_agree_between_seeds_more_than_lifts(name, real_data):
    data = load_dataset(name)
    X, Y = minmax_scale(data.X) if name in ("flags", "emotions") else data.X, data.Y[:, :2]
    sence, lift = (agreement_between_seeds(method, X, Y) for method in (SENCE, LIFT))
    print(f"{name}: SENCE {sence:.3f}, LIFT {lift:.3f}")
    assert sence >= lift + 0.05


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("method", [SENCE, SENCEK, SENCEG, LIFT, LIFTACE])
def test_threads_give_the_same_bits(method):
    X, Y = toy_problem(400, 40, 7)
    Y[20:, :3] = 0  # rare labels, whose components are large
    one, three = (method(random_state=0, n_jobs=n_jobs).fit(X, Y) for n_jobs in (None, 3))
    np.testing.assert_array_equal(three.partitions_, one.partitions_)
    np.testing.assert_array_equal(three.decision_function(X), one.decision_function(X))
    assert three.diagnostics_ == one.diagnostics_
    assert three._check_size(400, 40, 7) > one._check_size(400, 40, 7)


def test_two_jobs_fit_two_labels_at_once():
    meeting = threading.Barrier(2, timeout=30)

    class Waiting(LIFT):
        def _fit_label(self, *arguments):
            meeting.wait()
            return super()._fit_label(*arguments)

    assert Waiting(n_jobs=2).fit(*toy_problem(30, 4, 2)).partitions_.any(axis=1).all()
