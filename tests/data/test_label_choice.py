from pathlib import Path

import numpy as np
import pytest

from sence_bench import load_dataset
from sence_bench._utils.errors import InputError

ARFF = (
    "@relation 'x: -C 1'\n"
    + "".join(f"@attribute {n} {{0,1}}\n" for n in "abcd")
    + "@data\n1,0,1,0"
)
XML = """<labels xmlns="http://mulan.sourceforge.net/labels">
<label name="c"/><label name="d"/></labels>"""


def test_the_argument_beats_the_xml_which_beats_the_header(write):
    path = write("x.arff", ARFF)
    assert load_dataset(path).label_names == ["a"]
    write("x.xml", XML)
    with pytest.warns(UserWarning, match=r"took the labels from x\.xml; the header of x\.arff"):
        assert load_dataset(path).label_names == ["c", "d"]
    with pytest.warns(UserWarning, match="took the labels from the labels argument"):
        assert load_dataset(path, labels=["b"]).label_names == ["b"]


@pytest.mark.parametrize("name", ["x-train", "x-sparse", "x_test", "X-sparse-train"])
def test_the_xml_is_found_beside_a_variant(read, write, name):
    write("x.xml", XML)
    assert read(f"{name}.arff", ARFF).label_names == ["c", "d"]


def test_another_set_s_xml_is_not_taken(read, write):
    write("x.xml", XML)
    assert read("x-men.arff", ARFF).label_names == ["a"]


def test_nested_labels_are_all_labels(read, write):
    write(
        "x.xml",
        '<labels><label name="b"><label name="c"><label name="d"/></label></label></labels>',
    )
    assert read("x.arff", ARFF).label_names == ["b", "c", "d"]


@pytest.mark.parametrize(
    "labels",
    [-2, np.int64(-2), "-2", ["c", "d"], ("c", "d"), "c,d", "[c, d]", "y.xml", Path("y.xml")],
)
def test_every_way_to_name_the_labels(read, write, tmp_path, monkeypatch, labels):
    monkeypatch.chdir(tmp_path)
    write("y.xml", XML)
    data = read("x.arff", ARFF, labels=labels)
    assert (data.feature_names, data.label_names) == (["a", "b"], ["c", "d"])


def test_a_name_matches_in_any_letter_case_but_not_with_another_accent(read):
    assert read("x.csv", "a,Café\n5,1\n", labels="CAFÉ").Y.tolist() == [[1]]
    with pytest.raises(InputError, match="no such column"):
        read("x.csv", "a,Café\n5,1\n", labels="Cafè")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (0, "must be from 1 to 3"),
        (4, "must be from 1 to 3"),
        (-(10**12), "must be from 1 to 3"),
        (2.5, "dataset.labels must be a count"),
        (True, "dataset.labels must be a count"),
        ([], "dataset.labels must be a count"),
        (["e"], "names 'e', but there is no such column; the columns are 'a', 'b', 'c', 'd'"),
        (["a", "a"], "names 'a' twice"),
        (list("abcd"), "no column is left to be a feature"),
        ("absent.xml", "absent.xml: no such file"),
    ],
)
def test_a_wrong_choice_is_refused(read, labels, message):
    with pytest.raises(InputError, match=message):
        read("x.arff", ARFF, labels=labels)


@pytest.mark.parametrize(("xml", "message"), [("<labels>", "line 1"), ("<labels/>", "expected a")])
def test_a_faulty_xml_is_refused(read, write, xml, message):
    write("x.xml", xml)
    with pytest.raises(InputError, match=rf"x\.xml: .*{message}"):
        read("x.arff", ARFF)


@pytest.mark.parametrize("file", [("x.arff", ARFF.replace(": -C 1", "")), ("x.csv", "a,b\n2.5,1")])
def test_labels_are_never_guessed(read, file):
    with pytest.raises(
        InputError, match=r"nothing says which.*dataset\.labels.*-6 for the last six"
    ):
        read(*file)
