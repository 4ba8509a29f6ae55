import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from sence_bench._utils.errors import InputError
from sence_bench.solvers.coassociation import Coassociation
from sence_bench.solvers.consensus import consensus
from sence_bench.solvers.distances import Anchors, Centres, Points, with_one_hot
from sence_bench.solvers.kmeans import kmeans, lloyd
from tests.reference import sence as reference


def points_of(X, rows=None):
    rows = np.arange(len(X)) if rows is None else rows
    return Points.select(Anchors(X).squared_distances(), rows)


@pytest.mark.parametrize("form", ["dense", "far from the origin", "sparse"])
def test_distances_to_centres_equal_those_in_feature_space(form):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(700, 300)) * (rng.random((700, 300)) < 0.02)
    X = X + 1e6 if form == "far from the origin" else X
    X[600] = X[3]
    store = sparse.csr_matrix if form == "sparse" else np.array
    anchors, clusters = Anchors(store(X[:650])), np.minimum(np.arange(650), rng.integers(0, 9, 650))
    squared = anchors.squared_distances()
    assert (squared == squared.T).all()
    assert squared[3, 600] == squared.diagonal().max() == 0

    centres, own = Centres.fit_transform(squared, clusters)
    expected = cdist(X, [X[:650][clusters == cluster].mean(axis=0) for cluster in range(9)])
    np.testing.assert_allclose(own, expected[:650], atol=1e-5)
    new = centres.transform(anchors.squared_distances_to(store(X[650:])))
    np.testing.assert_allclose(new, expected[650:], atol=1e-5)


def test_features_that_would_overflow_are_refused():
    with pytest.raises(InputError, match="scaled"):
        Anchors(np.array([[0.0], [1e20]]))


def test_one_hot_distances():
    rng = np.random.default_rng(0)
    X, partitions = rng.normal(size=(30, 4)), rng.integers(0, 3, (2, 28))
    joined = np.hstack([X[2:], *np.eye(3)[partitions]])
    squared = with_one_hot(points_of(X, np.arange(2, 30)), partitions).squared
    np.testing.assert_allclose(squared, cdist(joined, joined, "sqeuclidean"), atol=1e-5)


@pytest.mark.parametrize("n_rows", [300, 280, 100], ids=["all", "in place", "copied"])
@pytest.mark.parametrize("n_clusters", [2, 7, 25])
def test_kmeans_equals_lloyd_from_the_same_start(n_clusters, n_rows):
    rng = np.random.default_rng(n_clusters)
    X = rng.normal(size=(300, 6))
    rows = np.sort(rng.permutation(300)[:n_rows])
    starts = np.array([cdist(X[rows], X[rows[run::3][:n_clusters]]).argmin(1) for run in range(3)])
    ours = lloyd(points_of(X, rows), starts)
    assert (ours != starts).any()
    np.testing.assert_array_equal(ours, [reference.lloyd(X[rows], start) for start in starts])


def test_seeds_are_drawn_in_proportion_to_squared_distance():
    # Only the seeds 0 and 2 leave 2 with 5: (4/29 + 4/13)/3 of the draws. Uniformly, it is 1/3.
    runs = kmeans(points_of(np.array([[0.0], [2], [5]])), 2, np.random.default_rng(0), 4000)
    assert (runs[:, 1] == runs[:, 2]).mean() == pytest.approx((4 / 29 + 4 / 13) / 3, abs=0.02)


def test_an_emptied_cluster_restarts_from_the_farthest_point():
    X = np.array([[0.0], [1], [10], [14]])
    assert lloyd(points_of(X), np.array([[0, 1, 1, 2]])).tolist() == [[0, 0, 1, 2]]


def test_fewer_distinct_points_than_clusters():
    X = np.tile(np.random.default_rng(0).normal(size=(3, 5)), (6, 1))
    for clusters in kmeans(points_of(X), 8, np.random.default_rng(0), 4):
        assert clusters.max() == 2
        assert adjusted_rand_score(clusters, np.arange(18) % 3) == 1


@pytest.mark.parametrize("n_runs", [1, 2, 5])
@pytest.mark.parametrize("n_clusters", [2, 9, 60])
def test_consensus_equals_average_linkage_on_single_points(n_clusters, n_runs):
    rng = np.random.default_rng(n_clusters)
    X, rows = rng.normal(size=(220, 8)), np.arange(20, 220)
    points = points_of(X, rows)
    partitions = kmeans(points, n_clusters, rng, n_runs)
    expected = reference.consensus(X[rows], partitions, n_clusters)
    assert adjusted_rand_score(consensus(points, partitions, n_clusters), expected) == 1


@pytest.mark.parametrize("gamma", [0, 1, 10])
def test_liftace_embedding_equals_the_svd_of_the_votes(gamma):
    rng = np.random.default_rng(0)
    Y = rng.random((150, 7)) < [0.4, 0.3, 0.1, 0.03, 0.03, 0.02, 0]
    partitions = np.array([rng.permutation(150) % count for count in (9, 8, 6, 2, 2, 1, 20)])
    votes, weights = Coassociation(partitions, Y, gamma), reference.liftace_weights(Y, gamma)
    np.testing.assert_allclose(votes.weights, weights)
    for label, rows in [(0, np.flatnonzero(Y[:, 0])), (3, np.flatnonzero(~Y[:, 3]))]:
        matrix = reference.liftace_votes(partitions, weights[label], rows)
        np.testing.assert_allclose(matrix.diagonal(), 1)
        ours, expected = votes.embed(label, rows, 3, rng), reference.liftace_embedding(matrix, 3)
        np.testing.assert_allclose(ours @ ours.T, expected @ expected.T, atol=0.03)
