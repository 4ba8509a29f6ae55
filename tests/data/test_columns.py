"""Columns that are neither plain numbers nor a few categories, and tables of other libraries."""

import numpy as np
import pandas as pd
import pyarrow
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from sence_bench import load_dataset
from sence_bench._utils.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def with_column(values):
    return pd.DataFrame({"x": np.linspace(0, 1, len(values)), "c": values, "y": 1})


@pytest.mark.parametrize("kind", [object, "category", pd.CategoricalDtype(ordered=True)])
def test_a_column_of_many_values_takes_memory_in_proportion(kind):
    codes = pd.Series([f"AB{n % 1200}" if n % 13 else None for n in range(12_000)]).astype(kind)
    data = load_dataset(with_column(codes), "y")
    assert sparse.issparse(data.X)
    assert data.X.shape[1] == 1 + 1000 + 1
    assert data.X.nnz <= 2 * len(codes)


@pytest.mark.parametrize("n_rows", [100, 750, 800, 1500])
def test_names_get_one_treatment_at_every_size(n_rows):
    names = [f"Ann Lee{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(540)]
    values = ["Jo Doe"] * 5 + [names[n % 540] for n in range(n_rows - 5)]
    data = load_dataset(with_column(values), "y")
    assert data.feature_names == ["x", "c=Jo Doe", "c=(any other)"]
    new = data.encoder.transform(with_column(["JO DOE", names[0], "Al Bo", None]))
    assert sparse.csr_matrix(new)[:, 1:].toarray().tolist() == [[1, 0], [0, 1], [0, 1], [0, 1]]


def test_only_rare_values_are_too_little_to_learn_from():
    with pytest.raises(InputError, match=r"no column is left .*name it in dataset\.text"):
        load_dataset(with_column([f"t{n % 40}" for n in range(50)]), "y", drop="x")


@pytest.mark.parametrize("write_list", [list, repr, "|".join, ", ".join, ";".join])
def test_a_feature_of_lists_has_a_column_for_each_item(read, write_list):
    lists = [["ash", "elm"], ["Elm"], [], ["oak", "ash", "elm"], ["oak"], ["ash", "oak"]]
    frame = with_column([write_list(items) for items in lists])
    expected = [[1, 1, 0], [0, 1, 0], [0, 0, 0], [1, 1, 1], [0, 0, 1], [1, 0, 1]]
    for data in (load_dataset(frame, "y"), read("x.csv", frame.to_csv(index=False), labels="y")):
        assert data.feature_names == ["x", "c=ash", "c=elm", "c=oak"]
        assert data.X[:, 1:].tolist() == expected
        new = with_column([write_list(["yew", "oak"]), None])
        assert data.encoder.transform(new)[:, 1:].tolist() == [[0, 0, 1], [0, 0, 0]]
        assert data.encoder.fitted_to(data.table[:2]).encoded_names() == ["x", "c=ash", "c=elm"]


def test_a_comma_in_every_value_makes_no_list():
    data = load_dataset(with_column(["Paris, Texas", "Austin, Texas", "Paris, France"] * 2), "y")
    assert "c=Paris, Texas" in data.feature_names


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ([f"https://example.org/{n % 4}" for n in range(12)], "web addresses"),
        ([np.array([0.5, n % 4]) for n in range(12)], "lists of other things than names"),
    ],
)
def test_web_addresses_and_vectors_are_left_out(values, reason):
    assert load_dataset(with_column(values), "y").notes == (f"left out 'c': {reason}",)


@pytest.mark.parametrize("library", ["pyarrow", "polars"])
def test_the_tables_of_other_libraries_are_matched_by_name(library):
    make = pyarrow.table if library == "pyarrow" else pytest.importorskip("polars").DataFrame
    columns = {"a": [1.5, 2.5], "b": [7.0, None], "y": [1, 0]}
    found = load_dataset(pd.DataFrame(columns), "y").encoder.transform(make({"b": [1], "a": [2]}))
    assert found.tolist() == [[2, 1]]
    assert_array_equal(load_dataset(make(columns), "y").X, [[1.5, 7], [2.5, np.nan]])


@pytest.mark.parametrize("option", ["drop", "drop_labels"])
def test_a_dropped_label_s_values_are_not_looked_at(read, option):
    text = "x,y,cause,sum\n1.5,1,,3\n2.5,0,7,0\n"
    data = read("x.csv", text, labels=-3, **{option: "cause,sum"})
    assert (data.feature_names, data.label_names) == (["x"], ["y"])
    assert data.notes == ("dropped 2 of 3 labels: 'cause', 'sum'",)


@pytest.mark.parametrize("ordered", [False, True])
def test_prose_with_the_type_category_is_text(ordered):
    frame = with_column([f"the parcel number {n} came late" for n in range(12)])
    data = load_dataset(frame.astype({"c": pd.CategoricalDtype(ordered=ordered)}), "y")
    assert data.encoder.text == ["c"]
    assert_array_equal(data.X.toarray(), load_dataset(frame, "y").X.toarray())


SHOP = pd.DataFrame(
    {
        "order_id": [7, 3, 9, 4],
        "user_id": [1, 2, 3, 3],  # refused, if it were looked at
        "price": ["1", "2", "3", "free"],  # likewise
        "size": [1.5, 2.5, 0.5, 3.5],
        "colour": ["red", "blue", "red", "blue"],
        "day": ["2024-01-04", "2024-01-03", "2024-01-02", "2024-01-01"],
        "y": [1, 0, 0, 1],
    }
)


def test_only_the_named_features_are_looked_at_and_needed(read):
    options = {"labels": "y", "features": ["Colour", "size"], "groups": "user_id", "time": "day"}
    in_file = read("x.csv", SHOP.to_csv(index=False), **options)
    for data in (load_dataset(SHOP, **options), in_file):
        assert (data.feature_names, data.notes) == (["size", "colour"], ())
        assert_array_equal(data.encoder.transform(SHOP[["colour", "size"]]), data.X)
        assert list(data.encoder.read(SHOP).identifiers) == ["order_id", "user_id", "day"]
    assert load_dataset(SHOP, "y", features="day", keep="day", time="day").X.shape == (4, 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "size,weight"}, "features names 'weight', but there is no such column"),
        ({"features": "size,y"}, "'y' cannot be a feature: it is a label"),
        ({"features": "size", "drop": "size"}, r"it is in dataset\.drop"),
        ({"features": "colour", "groups": "colour"}, r"it is dataset\.groups"),
        ({"features": "day", "time": "day"}, r"it is dataset\.time, and not in dataset\.keep"),
        ({"features": "size", "text": "colour"}, r"in dataset\.text, but not in dataset\.features"),
        ({"features": "size", "keep": "day"}, r"in dataset\.keep, but not in dataset\.features"),
        ({"features": "size,order_id"}, r"would be left out \(a row identifier\).*dataset\.keep"),
        ({"time": "y"}, r"both dataset\.time and a label"),
    ],
)
def test_options_that_contradict_each_other_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        load_dataset(SHOP, "y", **options)
