import numpy as np
import pytest
from scipy import sparse

from sence_bench._utils.arrays import dense
from sence_bench.model.inner_folds import fold_data
from sence_bench.model.rows import Rows
from sence_bench.protocol import SCALINGS

NAN = np.nan
X = np.array([[0, 5, NAN], [2, 5, NAN], [NAN, 5, NAN], [4, 5, NAN], [NAN, 6, 1], [100, 5, NAN]])
Y = np.eye(6, 2, dtype=int)


def fold_of(X, Y, scaling):
    rows = Rows(X, Y)
    return fold_data(rows, rows.splitter.fold_testing(np.array([4, 5])), scaling)


def test_means_and_ranges_come_from_the_training_rows():
    assert fold_of(X, Y, "none").X_test.tolist() == [[2, 6, 1], [100, 5, 0]]
    scaled = fold_of(X, Y, "minmax")
    assert scaled.X_train.tolist() == [[0, 0, 0], [0.5, 0, 0], [0.5, 0, 0], [1, 0, 0]]
    assert scaled.X_test.tolist() == [[0.5, 1, 1], [25, 0, 0]]
    assert fold_of(X, Y, "standard").X_test[1, 0] == pytest.approx(98 / 2**0.5)


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("lowest", [0, -1])
def test_sparse_input_gives_the_same_and_stays_sparse_where_it_can(scaling, lowest):
    generator = np.random.default_rng(0)
    values = generator.uniform(lowest, 9, (30, 5)) * (generator.random((30, 5)) < 0.4)
    values[[0, 4], 1] = NAN
    matrix, labels = sparse.csr_matrix(values), np.zeros((30, 2))
    ours, expected = (fold_of(x, labels, scaling) for x in (matrix, values))
    np.testing.assert_allclose(dense(ours.X_train), expected.X_train, atol=1e-14)
    np.testing.assert_allclose(dense(ours.X_test), expected.X_test, atol=1e-14)
    np.testing.assert_array_equal(matrix.toarray(), values)
    if lowest == 0:
        assert sparse.issparse(ours.X_train) == (scaling != "standard")


def test_a_few_columns_of_numbers_do_not_make_many_sparse_ones_dense():
    values = np.column_stack([np.arange(30) + 5.0, np.eye(30)])
    ours, expected = (
        fold_of(x, np.zeros((30, 2)), "minmax") for x in (sparse.csr_matrix(values), values)
    )
    assert ours.X_train.nnz <= 2 * 28
    np.testing.assert_allclose(dense(ours.X_test), expected.X_test, atol=1e-14)
