import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import loadmat, savemat

from sence_bench._utils.errors import InputError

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
        (mat({"data": X, "target": Y * 2}), "data row 1: the label 'label_1' has the values"),
        (mat({"data": X, "target": Y})[:-9], "damaged"),
        (b"MATLAB 7.3".ljust(124) + b"\x00\x02IM", "damaged"),
        (b"", "not a MATLAB file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read("x.mat", content)


def test_a_test_part_named_xt_and_yt_is_read_too(sample):
    data = sample("train_and_test.mat", given_split=True)
    assert (data.X.shape, data.n_train, data.notes) == ((50, 5), 30, ())


def test_unused_variables_are_named_and_can_be_chosen(sample):
    usual = sample("partial_labels.mat")
    assert usual.notes[0].startswith("did not use 'partial_labels' of partial_labels.mat")
    chosen = sample("partial_labels.mat", variables="data,partial_labels")
    assert_array_equal(chosen.Y, loadmat("partial_labels.mat")["partial_labels"].T == 1)
    with pytest.raises(
        InputError, match=r"found 'Xapp', 'Yapp', 'Xgen', 'Ygen'.*dataset\.variables"
    ):
        sample("other_names.mat")
    assert sample("other_names.mat", variables="Xapp,Yapp,Xgen,Ygen").Y.shape == (5, 3)
    with pytest.raises(InputError, match="no variable 'Z'"):
        sample("other_names.mat", variables="Xapp,Z")


def test_a_matlab_object_beside_the_data_does_no_harm(sample):
    assert sample("matlab_string.mat").X.shape == (30, 5)


def test_octave_s_text_is_told_how_to_be_saved(sample):
    with pytest.raises(InputError, match=r"Octave's own formats; save it again with save -v7"):
        sample("octave_text.mat")
