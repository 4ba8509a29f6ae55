"""Texts and dicts as new rows, and a DataFrame as test rows, give what a table or a file gives."""

import numpy as np
import pandas as pd
import pytest

from sence_bench import load_dataset, train
from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError
from sence_bench.data.loading import load_from_config

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RANDOM = np.random.default_rng(0)
WORDS = ["my", "bill", "is", "late", "and", "the", "box", "was", "broken"]
TABLE = pd.DataFrame(
    {
        "text": [" ".join(RANDOM.choice(WORDS, 6)) for _ in range(24)],
        "size": RANDOM.normal(size=24).round(2),
        "town": ["Oslo", "Lima", "Pune"] * 8,
        "items": [["pen", "ink"], ["ink"], ["cup", "pen"], ["cup"]] * 6,
        "tags": [["a", "b"], ["a"], ["b"]] * 8,
    },
    index=pd.Index([f"t{number}" for number in range(24)], name="ticket"),
)
NEW = TABLE.iloc[[6, 0]]


def encoder_of(*features):
    return load_dataset(TABLE, "tags", features=list(features)).encoder


@pytest.fixture(scope="module")
def of_text():
    return encoder_of("text")


@pytest.fixture(scope="module")
def of_all():
    return encoder_of("text", "size", "town", "items")


def assert_same(encoder, rows, frame):
    np.testing.assert_array_equal(dense(encoder.transform(rows)), dense(encoder.transform(frame)))


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.array, pd.Index, pd.Series])
def test_texts_are_the_column_of_text(of_text, container):
    assert_same(of_text, container(NEW["text"].tolist()), NEW)


def test_texts_may_have_gaps_or_be_none_at_all(of_text):
    assert_same(of_text, [None, "late bill", 7], pd.DataFrame({"text": ["", "late bill", "7"]}))
    assert of_text.transform([]).shape == (0, len(of_text.encoded_names()))
    assert_same(of_text, pytest.importorskip("pyarrow").array(NEW["text"].tolist()), NEW)


def test_a_model_is_fitted_to_texts_and_keeps_their_index():
    data = load_dataset(TABLE, "tags", features=["text"])
    model = train(data, "mlknn")
    expected = model.predict_proba(NEW)
    pd.testing.assert_frame_equal(model.predict_proba(NEW["text"]), expected)
    model.fit(TABLE["text"].tolist(), data.Y)
    pd.testing.assert_frame_equal(model.predict_proba(NEW), expected)


@pytest.mark.parametrize("text", ["my bill is late", "long\n" * 2000, "~nobody knows", "", "a\0b"])
def test_one_string_is_a_path(of_text, text):
    with pytest.raises(InputError, match=r"\A.*no such file; .* pass it in a list\Z"):
        of_text.transform(text)


@pytest.mark.parametrize("orient", ["records", "list", "series", "dict"])
def test_dicts_are_rows_or_columns(of_all, orient):
    rows = NEW.to_dict(orient)
    assert_same(of_all, rows, NEW)
    expected = ["t6", "t0"] if orient in ("series", "dict") else [0, 1]
    assert of_all.read(rows).identifiers.index.tolist() == expected


def test_a_dict_of_single_values_is_one_row_whatever_lists_it_has(of_all, of_text):
    row = NEW.iloc[0].to_dict()  # with two items and two tags
    assert_same(of_all, row, NEW[:1])
    assert_same(of_text, row, NEW[:1])
    assert_same(of_all, {key.upper(): value for key, value in row.items()}, NEW[:1])
    assert_same(of_all, row | {"size": None}, NEW[:1].assign(size=np.nan))


def test_a_flat_list_for_the_only_feature_of_many_items_is_ambiguous():
    encoder = encoder_of("items")
    with pytest.raises(InputError, match="may be one row's items, or a value for each row"):
        encoder.transform({"items": ["cup", "pen"]})
    assert_same(encoder, [{"items": ["cup", "pen"]}], NEW[:1])
    assert_same(encoder, {"items": NEW["items"].tolist()}, NEW)


COLUMNS = NEW.to_dict("series")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["my bill is late"], "only if one column of text is the only feature"),
        (COLUMNS | {"town": "Oslo"}, "one value for 'town' and a list for 'text'"),
        (COLUMNS | {"town": ["Oslo"]}, "'text' has 2 values, and 'town' has 1"),
        (COLUMNS | {"town": NEW["town"][::-1]}, "different indexes"),
        (COLUMNS | {"town": {"Oslo", "Lima"}}, "'town' must be a list .* not set"),
        ([NEW.iloc[0].to_dict(), "late"], "item 1 .* must be a dict"),
        ({"text": "late"}, "lacks the training data's 'size'"),
        ({}, "lacks the training data's 'text'"),
        ([0.5, 1.5], "this list is none of them"),
    ],
)
def test_rows_in_doubt_are_refused(of_all, rows, message):
    with pytest.raises(InputError, match=message):
        of_all.transform(rows)


def test_a_frames_row_is_not_taken_for_texts(of_text):
    with pytest.raises(InputError, match=r"may be one row; give a row as row\.to_dict\(\)"):
        of_text.transform(NEW[["town", "text"]].iloc[0])


@pytest.mark.parametrize("is_file", [False, True])
def test_test_rows_may_be_a_frame(tmp_path, is_file):
    table = TABLE.assign(day=pd.date_range("2024-01-01", periods=24), paid=[True, False] * 12)
    training, test = table[:18], table[18:]
    training.to_csv(tmp_path / "train.csv", index=False)
    test.to_csv(tmp_path / "test.csv", index=False)
    expected = load_dataset(
        tmp_path / "train.csv", "tags", time="day", test_path=tmp_path / "test.csv"
    )
    source = tmp_path / "train.csv" if is_file else training
    data = load_dataset(source, "tags", time="day", test_path=test.iloc[:, ::-1])
    assert data.n_train == 18
    assert data.index.tolist() == [*(range(18) if is_file else training.index), *test.index]
    assert (data.feature_names, data.label_names) == (expected.feature_names, ["a", "b"])
    for field in ("X", "Y", "times"):
        np.testing.assert_array_equal(dense(getattr(data, field)), dense(getattr(expected, field)))


def test_unfit_test_rows_are_refused():
    for test, message in [
        (TABLE[:0], "the test DataFrame is empty"),
        (NEW.drop(columns="size"), "and the test DataFrame must have the same columns"),
        (TABLE, "24 of the 24 test rows are also training rows"),
        (np.ones((2, 2)), "test_path must be a path or a pandas DataFrame, not ndarray"),
    ]:
        with pytest.raises(InputError, match=message):
            load_dataset(TABLE, "tags", test_path=test)
    # A run knows a config's rows by the bytes of its files.
    with pytest.raises(InputError, match="test_path must be a path"):
        load_from_config({"path": "train.csv", "test_path": NEW})
