"""Labels in a second file."""

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from sence_bench._utils.errors import InputError
from sence_bench.data.loading import config_for, fingerprint, load_from_config

FEATURES = "id,a\n01,1.5\n02,2.5\n03,3.5\n"
Y = [[1, 0], [1, 1], [0, 0]]


def test_two_files_without_headers(sample):
    data = sample("two_files_x.csv", labels="two_files_y.csv")
    assert (data.X.shape, data.label_names) == ((5, 2), ["label_1", "label_2", "label_3"])
    assert data.Y.tolist() == [[1, 0, 0], [1, 1, 0], [0, 1, 1], [0, 0, 1], [1, 1, 1]]
    assert "the columns of two_files_y.csv, matched row by row" in data.reading


@pytest.mark.parametrize(
    "labels",
    [
        "p,q\n1,0\n1,1\n0,0\n",
        "1 0\n1 1\n0 0\n",
        "ID,p,q\n03,0,0\n01,1,0\n02,1,1\n",
        "tags,id\np|q,2\n,3\np,1\n",
        'tags\np\np|q\n""\n',
    ],
)
def test_every_way_gives_the_same_labels(read, write, labels):
    data = read("x.csv", FEATURES, labels=write("y.csv", labels))
    assert (data.Y.tolist(), data.feature_names) == (Y, ["a"])


def test_matrices_may_lie_in_two_files(tmp_path):
    sparse.save_npz(tmp_path / "x.npz", sparse.eye(3, 4, format="csr"))
    np.save(tmp_path / "y.npy", Y)
    savemat(tmp_path / "y.mat", {"target": np.transpose(Y)})
    for name in ("y.npy", "y.mat"):
        data = load_from_config(config_for(tmp_path / "x.npz", labels=tmp_path / name))
        assert (data.X.toarray().tolist(), data.Y.tolist()) == (np.eye(3, 4).tolist(), Y)


def test_a_test_file_has_its_own_labels(read, write):
    files = {
        "labels": write("y.csv", "p,q\n1,0\n1,1\n0,0"),
        "test_path": write("t.csv", "a,id\n9,4"),
    }
    with pytest.raises(InputError, match=r"give the test file's as dataset\.test_labels"):
        read("x.csv", FEATURES, **files)
    data = read("x.csv", FEATURES, **files, test_labels=write("u.csv", "q,p\n1,0"))
    assert (data.Y.tolist(), data.n_train) == ([*Y, [0, 1]], 3)


def test_the_fingerprint_follows_the_labels(write):
    config = config_for(write("x.csv", FEATURES), labels=write("y.csv", "p\n1\n0\n1"))
    before = fingerprint(config)
    write("y.csv", "p\n1\n0\n0")
    assert fingerprint(config) != before


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("p,q\n1,0\n1,1\n", "has 2 rows of labels, but .* has 3 of features"),
        ("id,p\n1,1\n2,0\n4,1\n", r"x\.csv, line 4: .* has no labels for 3"),
        ("a,p\n1,1\n1,0\n0,1\n", "both have 'a'; they may share only one column, an identifier"),
        ("id,p,q\n3,1,0\n2,0,0\n1,7,0\n", r"y\.csv, line 4: the label 'p' has the values"),
    ],
)
def test_labels_that_do_not_fit_are_refused(read, write, labels, message):
    with pytest.raises(InputError, match=message):
        read("x.csv", FEATURES, labels=write("y.csv", labels))


def test_labels_of_a_second_file_may_be_dropped(read, write):
    labels = write("y.csv", "p,q,tree\n1,0,oak\n1,1,elm\n0,0,oak\n")
    assert read("x.csv", FEATURES, labels=labels, drop_labels="q,tree").label_names == ["p"]
    with pytest.raises(InputError, match="has no label 'r'"):
        read("x.csv", FEATURES, labels=labels, drop_labels="r")


def test_empty_rows_in_different_places_do_not_shift_the_labels(read, write):
    features = "a,b\n1.5,2\n,\n2.5,3\n3.5,1\n"
    assert read("x.csv", features, labels=write("y.csv", "p,q\n1,0\n,\n1,1\n0,0\n")).Y.tolist() == Y
    with pytest.raises(InputError, match=r"y\.csv, line 3 may not belong to .*x\.csv, line 4"):
        read("x.csv", features, labels=write("y.csv", "p,q\n1,0\n1,1\n,\n0,0\n"))
