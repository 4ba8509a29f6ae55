import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

from sence_bench.errors import InputError

X = np.arange(15.0).reshape(5, 3)
Y = np.array([[1, 0], [0, 1], [1, 1], [0, 0], [1, 0]])
# Two test rows of two labels could lie either way; the training part settles it.
SPLIT = {"train_data": X[:3], "train_target": Y[:3].T, "test_data": X[3:], "test_target": Y[3:].T}


def mat(variables):
    savemat(file := io.BytesIO(), variables)
    return file.getvalue()


@pytest.mark.parametrize(
    "variables",
    [
        {"data": X, "target": Y},
        {"data": X.astype("uint8"), "target": 2 * Y.T - 1, "comment": "unused"},
        {"X": X, "Y": Y.astype(bool)},
        {"data": X.T, "target": Y.T},
        {"data": X, "target": sparse.csc_matrix(Y.T)},
        SPLIT,
    ],
)
def test_every_layout_gives_the_same_data(read, variables):
    data = read("x.mat", mat(variables))
    assert_array_equal(data.X, X, strict=True)
    assert_array_equal(data.Y, Y)
    assert data.n_train is None


def test_the_file_s_own_split_is_used_on_request(read):
    assert read("x.mat", mat(SPLIT), given_split=True).n_train == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (mat({"data": X, "target": np.eye(5)}), "ambiguous.*target is 5 by 5"),
        (mat({"data": X.T[:2], "target": Y.T}), "ambiguous"),
        (mat({"data": X, "target": Y[:4]}), "disagree: data is 5 by 3, target is 4 by 2"),
        (mat({"data": X, "classes": Y}), "expected the variables.*found 'data', 'classes'"),
        (mat({"data": X, "target": {"a": 1}}), "target must be a matrix of numbers"),
        (mat({"data": X * 1j, "target": Y}), "complex"),
        (mat({"data": X, "target": Y * 2}), "data row 1: the label 'label_1' has values that"),
        (mat({"data": X, "target": Y})[:-9], "damaged"),
        (b"MATLAB 7.3".ljust(124) + b"\x00\x02IM", "-v7"),
        (b"", "not a MATLAB file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read("x.mat", content)
