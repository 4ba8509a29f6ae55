import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.stats import rankdata

from sence_bench._utils.arrays import dense
from sence_bench.algorithms.views import Quantiles, Ranks

X = np.random.default_rng(0).random((150, 3))


def test_ranks_follow_their_definition_and_ignore_skew_and_constant_columns():
    table = np.column_stack([X[:, :2], X[:, 2] > 0.8, np.ones(150)])
    ranks = np.column_stack([(rankdata(X[:, :2], axis=0) - 1) / 149, table[:, 2]])
    weighted = (ranks - ranks.mean(axis=0)) / np.sqrt(ranks.std(axis=0))
    expected = weighted / np.linalg.norm(weighted, axis=1, keepdims=True)
    for features in (table, np.exp(5 * table)):
        found = Ranks(features).transform(features)
        assert_allclose(found, np.pad(expected, [(0, 0), (0, 1)]), atol=1e-6)


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix, sparse.csr_array])
def test_quantiles_replace_only_the_chosen_columns_and_spoil_no_input(container):
    table = np.column_stack([X[:, 0], X[:, 1] > 0.5, X[:, 2] - 0.5])
    features = container(table)
    found = Quantiles(features, np.array([False, True, True])).transform(features)
    expected = np.column_stack([table[:, :2], (rankdata(table[:, 2]) - 1) / 149])
    assert_allclose(dense(found), expected, atol=1e-6)
    assert_allclose(dense(features), table)
