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
        load(options, tags=["0", "3"])
    with pytest.raises(InputError, match="names that all differ"):
        load({"tag_names": ["oak", "oak"]}, tags=["0", "1"])


def test_tags_are_numbered_from_one_only_if_the_last_number_shows_it():
    options = {"tag_names": ["oak", "elm", "ash"]}
    assert load(options, tags=["1", "2|3"]).Y.tolist() == [[1, 0, 0], [0, 1, 1]]
    data = load(options, tags=["1", "1|2"])
    assert data.Y.tolist() == [[0, 1, 0], [0, 1, 1]]
    assert "still numbered from 0" in data.notes[0]


def test_tag_names_name_the_positions_of_lists_of_flags():
    cells = [[1, 0, 1], [0, 1, 0]]
    assert load({"tag_names": [*"abc"]}, tags=cells).label_names == [*"abc"]
    with pytest.raises(InputError, match=r"3 labels' values, but dataset\.tag_names has 2"):
        load({"tag_names": [*"ab"]}, tags=cells)


@pytest.mark.parametrize(
    ("yes", "no"), [("Yes", "No"), ("true", "FALSE"), ("1", "0"), ("1", "-1"), ("Y", "N")]
)
def test_negative_must_list_every_value_that_usually_means_no(yes, no):
    cells = [yes, no, "No service"]
    with pytest.raises(InputError, match=rf"row 1: .* '{no}' would mean yes; add it to dataset"):
        load({"negative": ["No service"]}, a=cells)
    assert load({"negative": ["No service", no]}, a=cells).Y.tolist() == [[1], [0], [0]]
    data = load({"negative": ["No service"], "unknown": [no]}, a=cells)
    assert (data.Y.tolist(), data.known.tolist()) == ([[1], [0], [0]], [[1], [0], [1]])


def test_the_letters_n_and_f_may_be_codes_that_mean_yes():
    assert load({"negative": "NEG"}, a=["NEG", "N", "F", "M"]).Y.ravel().tolist() == [0, 1, 1, 1]


def test_a_negative_word_that_was_read_as_a_missing_number_is_refused(read):
    text = "x,a,b\n0.5,none,1\n1.5,mild,none\n2.5,none,0\n"
    with pytest.raises(InputError, match=r"line 3: .* 'b', 'none' cannot be told from a blank"):
        read("x.csv", text, labels=-2, negative=["none", 0])


@pytest.mark.parametrize(
    ("cells", "value"),
    [([1, -1, 0], -1), ([1.0, 0.5, 0.0], 0.5), (["yes", "Not sure (yet)", "no"], "not sure (yet)")],
)
@pytest.mark.parametrize("blanks", [None, "negative"])
def test_unknown_names_the_values_that_mean_unknown(cells, value, blanks):
    data = load({"unknown": value, "blanks": blanks}, a=cells)
    assert (data.Y.tolist(), data.known.tolist()) == ([[1], [0], [0]], [[1], [0], [1]])


def test_an_unknown_value_is_no_label_and_no_blank():
    data = load({"unknown": "other"}, tree=["oak", "other", "elm"])
    assert (data.label_names, data.known[1].tolist()) == (["tree=elm", "tree=oak"], [0, 0])
    assert load({"unknown": 0}, a=[1, 0, 1]).known.ravel().tolist() == [1, 0, 1]


def test_unknown_among_tags_is_a_whole_cell_a_tag_or_a_position():
    data = load({"unknown": "unsure"}, tags=["a|b", "unsure", "a|Unsure", "b"])
    assert data.Y.tolist() == [[1, 1], [0, 0], [1, 0], [0, 1]]
    assert data.known.tolist() == [[1, 1], [0, 0], [1, 0], [1, 1]]
    data = load({"unknown": -1}, tags=[[1, -1, 0], [-1, -1, 1]])
    assert data.Y.tolist() == [[1, 0, 0], [0, 0, 1]]
    assert data.known.tolist() == [[1, 0, 1], [0, 0, 1]]


@pytest.mark.parametrize("cells", [[1, 0], ["a|b", "a"]])
def test_an_unknown_value_that_no_cell_has_is_refused(cells):
    with pytest.raises(InputError, match=r"has the unknown 'mabye'; fix dataset\.unknown"):
        load({"unknown": "mabye"}, a=cells)


def test_a_value_cannot_be_negative_and_unknown():
    with pytest.raises(InputError, match=r"'0' is in both dataset\.negative and dataset\.unknown"):
        load({"negative": 0, "unknown": 0.0}, a=[1, 0])


def test_blanks_unknown_holds_for_a_file_s_tags(read):
    text = "x,tags\n0.5,a|b\n1.5,\n2.5,b\n3.5,[]\n"
    data = read("x.csv", text, labels="tags", blanks="unknown")
    assert data.known.all(axis=1).tolist() == [True, False, True, True]
    data = read("x.csv", text, labels="tags")
    assert data.known is None
    assert data.notes[0].startswith("rows with no tag in 'tags': 2 of 4;")
    assert read("x.csv", text, labels="tags", blanks="negative").notes == ()


def test_an_empty_list_is_no_blank():
    with pytest.raises(InputError, match=r"row 1: '\[\]' .* list it in dataset\.unknown"):
        load({"blanks": "unknown"}, tags=[["a"], []])
    assert load({"unknown": ["[]"]}, tags=[["a"], []]).known.tolist() == [[True], [False]]


@pytest.mark.parametrize("first", ["EU", "EU|AS"])
def test_na_among_codes_is_a_value_unless_it_is_listed_as_unknown(read, first):
    text = f"x,area\n0.5,{first}\n1.5,NA\n2.5,AS\n"
    data = read("x.csv", text, labels="area")
    assert (data.Y[1].tolist(), data.known) == ([0, 0, 1], None)
    assert "read 'NA' as a value" in data.notes[0]
    assert read("x.csv", text, labels="area", unknown="NA").known[1].tolist() == [False, False]


@pytest.mark.parametrize(
    ("cells", "options"),
    [(["TRUE", "FALSE"], {}), (["oak", "elm"], {}), (["LOW", "HIGH"], {"negative": "LOW"})],
)
def test_na_among_other_values_is_unknown(cells, options):
    assert not load(options, a=[*cells, "NA"]).known[2].any()


def test_a_data_set_without_any_known_label_loads_with_a_note(read):
    data = read("x.csv", "x,tags\n0.5,\n1.5,\n", labels="tags")
    assert "unknown labels: 2 of 2; no metric counts them" in data.notes
