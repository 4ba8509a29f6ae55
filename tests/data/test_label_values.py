"""Labels that are unknown, blank, or of several values."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from sence_bench import load_dataset
from sence_bench._utils.errors import InputError
from sence_bench.data.checking import checked
from sence_bench.data.dataset import table_2

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = "1.5,1,?\n2.5,0,1\n3.5,?,0\n4.5,1,1\n"
Y = [[1, 0], [0, 1], [0, 0], [1, 1]]
KNOWN = np.array([[1, 0], [1, 1], [0, 1], [1, 1]], dtype=bool)
ARFF = "@relation '-C -2'\n@attribute x real\n@attribute a {0,1}\n@attribute b {0,1}\n@data\n"


def load(options=None, **labels):
    n_rows = len(next(iter(labels.values())))
    frame = pd.DataFrame({"x": np.linspace(0, 1, n_rows), **labels})
    return load_dataset(frame, list(labels), **(options or {}))


@pytest.fixture
def data(read):
    return read("x.csv", "x,a,b\n" + ROWS, labels=-2)


def test_a_gap_is_an_unknown_label_in_every_format(data, read, tmp_path):
    savemat(tmp_path / "x.mat", {"X": data.X, "Y": np.where(KNOWN, Y, np.nan)})
    for found in (
        data,
        read("x.csv", "x,a,b\n" + ROWS.replace("?", ""), labels=-2),
        read("x.arff", ARFF + ROWS),
        read("x.arff", ARFF + "{0 1,1 1,2 ?}\n{2 1}\n{1 ?}\n{1 1,2 1}\n"),
        load_dataset(tmp_path / "x.mat"),
        load(a=pd.array([True, False, None, True]), b=["NA", "yes", "no", "yes"]),
    ):
        assert found.Y.tolist() == Y
        assert_array_equal(found.known, KNOWN, strict=True)
        assert "unknown labels: 2 of 8; no metric counts them" in found.notes
    assert load(a=[1, 0]).known is None


def test_statistics_count_only_what_is_known(data):
    statistics = table_2(data)
    assert statistics["cardinality"] == pytest.approx(2 / 3 + 2 / 3)
    assert (statistics["label_sets"], statistics["label_set_share"]) == (2, 1)


@pytest.mark.parametrize("cells", [[1, None, 1], ["x", "", "X"], ["a|b", None, "a|b"]])
def test_blanks_beside_no_negative_need_the_option(cells):
    with pytest.raises(
        InputError, match=r"row 1: .* no row says no; give dataset\.blanks=negative"
    ):
        load(a=cells)
    zeros, gaps = load({"blanks": "negative"}, a=cells), load({"blanks": "unknown"}, a=cells)
    assert (zeros.Y[:, 0].tolist(), zeros.known) == ([1, 0, 1], None)
    assert gaps.known[:, 0].tolist() == [True, False, True]


@pytest.mark.parametrize("cells", [["a|b", "NA", "", "b"], ["[1, 1]", "?", "[0, 0]", "[0, 1]"]])
def test_a_gap_among_tags_leaves_all_its_row_s_labels_unknown(cells):
    data = load(tags=cells)
    assert data.Y.tolist() == [[1, 1], [0, 0], [0, 0], [0, 1]]
    assert data.known.tolist() == [[1, 1], [0, 0], [1, 1], [1, 1]]


def test_the_mask_follows_the_steps_of_a_recipe(read):
    text = "x,a,b,c\n" + ROWS.replace("\n", ",0\n")
    data = read("x.csv", text, labels=-3, min_positives=1, drop_unlabelled=True)
    assert_array_equal(data.known, KNOWN[[0, 1, 3]])


def test_the_mask_follows_a_user_s_rows_and_labels(data):
    for rows in ([3, 2, 1, 0], [2, 1]):
        for given in ({}, {"known": KNOWN[rows]}):
            found = checked(replace(data, X=data.X[rows], Y=data.Y[rows], **given))
            assert_array_equal(checked(found).known, KNOWN[rows])
    swapped = checked(replace(data, Y=data.Y[:, ::-1], label_names=["b", "a"]))
    assert_array_equal(swapped.known, KNOWN[:, ::-1])
    assert_array_equal(checked(replace(data, Y=np.ones((4, 2)))).Y, KNOWN)
    with pytest.raises(InputError, match="known must be true or false for each value of Y"):
        checked(replace(data, known=KNOWN[:2]))


def test_a_column_of_words_gives_a_label_for_each():
    data = load(tree=["oak", "elm", None, "Oak", "oak"], tall=[1, 0, 1, 1, 0])
    assert data.label_names == ["tree=elm", "tree=oak", "tall"]
    assert data.Y.tolist() == [[0, 1, 1], [1, 0, 0], [0, 0, 1], [0, 1, 1], [0, 1, 0]]
    assert data.known[2].tolist() == [False, False, True]
    assert load({"drop_labels": "tree=elm"}, tree=["oak", "elm"]).label_names == ["tree=oak"]


def test_negative_names_the_values_that_mean_no():
    columns = {"a": ["CL0", "cl1", "CL5", None], "b": [2.0, 0, 3, 1], "c": [*"ynny"]}
    data = load({"negative": ["CL0", "CL1", 0, 1]}, **columns)
    assert data.Y.T.tolist() == [[0, 0, 1, 0], [1, 0, 1, 0], [1, 0, 0, 1]]
    assert data.known[3].tolist() == [False, True, True]
    with pytest.raises(InputError, match="no label column has the negative 'CL2'"):
        load({"negative": ["CL0", "CL2"]}, **columns)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["yes", "no", "yse"], r"row 2: .*dataset\.negative"),
        ([0, 1, 2], r"row 2: .*dataset\.negative"),
        ([1, 2, 2], r"dataset\.negative"),
        (["a|b", "a", "b"], "tag_separator"),
        ([*"abcdefghijklm"], "a value of their own"),
    ],
)
def test_other_values_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        load(a=cells, b=[1] * len(cells))


def test_numbered_tags_may_be_given_names():
    options = {"tag_names": ["oak", "elm", "ash"]}
    data = load(options, tags=["1", "0|1"])
    assert (data.label_names, data.Y.tolist()) == (["oak", "elm", "ash"], [[0, 1, 0], [1, 1, 0]])
    with pytest.raises(InputError, match=r"row 1: .* numbers from 0 to 2"):
        load(options, tags=["1", "3"])
