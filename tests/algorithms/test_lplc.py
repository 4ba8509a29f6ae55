import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sence_bench import LPLC
from sence_bench._utils.errors import InputError
from sence_bench.algorithms.lplc import _posterior
from sence_bench.solvers.local_parents import NO_PARENT, count_evidence
from tests.algorithms.toy import toy_problem
from tests.reference import neighbour_baselines as slow
from tests.reference.neighbours import ranked_rows


@pytest.mark.parametrize("variant", ["main", "block"])
@pytest.mark.parametrize(
    ("k", "alpha", "skip_nearest"), [(10, 0.1, True), (4, 0.7, False), (3, 0, True), (1, 1, True)]
)
def test_agrees_with_the_rules_applied_one_by_one(variant, k, alpha, skip_nearest):
    X, Y = toy_problem(70, 4, 7)
    X = X.round()  # many ties and duplicates
    model = LPLC(k, alpha, variant, skip_nearest, jitter=False).fit(X[:50], Y[:50])
    expected = slow.lplc(X[:50], Y[:50], X[50:], k, alpha, variant == "block", skip_nearest)
    assert_allclose(model.decision_function(X[50:]), expected)
    assert_array_equal(model.predict(X[50:]), model.decision_function(X[50:]) >= 0.5)


def test_a_worked_case():
    # Label 0 has four rows. Three of label 1's five are among them, and one of label 2's six.
    columns = ["1111000000", "1110110000", "1000111110"]
    Y = np.array([[bit == "1" for bit in row] for row in zip(*columns, strict=True)])
    parents = np.full((10, 3, 2), NO_PARENT, dtype=np.int32)
    parents[1:3, 0] = [1, 2]
    everyone = np.arange(10)[np.newaxis]
    scores = _posterior(count_evidence(Y, parents, everyone, everyone), k=10, alpha=0.1)
    assert scores[0, 0] == pytest.approx(3.4 / (3.4 + 1.61))


def test_without_parents_the_score_is_the_share_of_neighbours():
    X, Y = toy_problem(n_labels=1)
    shares = np.array([Y[ranked_rows(X, row)[1:11]].mean(axis=0) for row in X])
    assert_allclose(LPLC().fit(X, Y).decision_function(X)[shares > 0], shares[shares > 0])


def test_jitter_depends_on_the_seed_and_the_row_alone():
    X, Y = toy_problem()
    Y[:, :2] = 0

    def unseen(queries, **parameters):
        return LPLC(**parameters).fit(X, Y).decision_function(queries)[:, :2]

    draws = unseen(X, random_state=0)
    assert len(np.unique(draws)) == draws.size
    assert 0 <= draws.min() < 0.09 < draws.max() < 0.1
    assert_array_equal(unseen(X[::-2], random_state=0), draws[::-2])
    assert_array_equal(unseen(-0.0 * X, random_state=0), unseen(0.0 * X, random_state=0))
    assert (unseen(X, random_state=1) != draws).all()
    assert not unseen(X, jitter=False).any()
    assert not unseen(X, variant="block").any()


@pytest.mark.parametrize(("n_samples", "variant"), [(1799, "main"), (1800, "block")])
def test_by_size_switches_at_nine_folds_of_two_thousand_rows(n_samples, variant):
    X, Y = toy_problem(n_samples)
    by_size, named = (LPLC(variant=name, random_state=0).fit(X, Y) for name in ("by_size", variant))
    assert_array_equal(by_size.decision_function(X[:20]), named.decision_function(X[:20]))


def test_needs_one_more_row_than_neighbours():
    X, Y = toy_problem(11)
    assert LPLC().fit(X, Y).predict(X).shape == Y.shape
    with pytest.raises(InputError, match="lower n_neighbors"):
        LPLC().fit(X[:10], Y[:10])
