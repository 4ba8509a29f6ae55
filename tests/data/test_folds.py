"""An encoder that a fold fits again, and a Dataset that its user has changed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_array_equal
from scipy import sparse

from sence_bench import load_dataset
from sence_bench._utils.errors import InputError
from sence_bench.data.checking import checked, encoder_of
from sence_bench.data.dataset import Dataset

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

NAN = np.nan
FRAME = pd.DataFrame(
    {
        "mood": ["calm", "sad", "wild", "calm", "odd", None, "WILD", "wild"],
        "tempo": [1, 2, 3, 4, 5, 6, 7, 8],
        "y": [1, 0, 1, 0, 1, 0, 1, 0],
    }
)


@pytest.fixture(params=["table", "numbers", "sparse"])
def data(request, write):
    if request.param == "sparse":
        return load_dataset(write("x.svm", "0 1:1\n1 2:2\n0 1:3 2:1\n1 1:4\n"))
    return load_dataset(FRAME if request.param == "table" else FRAME[["tempo", "y"]], "y")


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_a_fold_s_columns_come_from_its_training_rows(output):
    with sklearn.config_context(transform_output=output):
        data = load_dataset(FRAME, "y")
        encoder = data.encoder.fitted_to(data.table.iloc[:4])
        X = encoder.encode(data.table.iloc[4:7])
    assert encoder.encoded_names() == ["mood=calm", "mood=sad", "mood=wild", "tempo"]
    assert_array_equal(X, [[0, 0, 0, 5], [NAN, NAN, NAN, 6], [0, 0, 1, 7]], strict=True)
    assert "mood=odd" in data.feature_names
    assert_array_equal(data.encoder.encode(data.table), data.X)


def test_declared_categories_are_the_same_in_every_fold(read):
    text = "@relation '-C 1'\n@attribute y {0,1}\n@attribute c {z,a,b}\n@data\n1,a\n0,a\n"
    data = read("x.arff", text)
    assert data.table is None
    assert data.feature_names == ["c=z", "c=a", "c=b"]


def test_the_table_follows_the_steps_of_a_recipe():
    data = load_dataset(FRAME, "y", drop_unlabelled=True)
    assert data.table["tempo"].tolist() == [1, 3, 5, 7]
    projected = load_dataset(FRAME.dropna(), "y", pca_variance=0.9)
    assert projected.table is None
    assert projected.encoder.as_table(FRAME) is None


def test_new_rows_become_a_table_to_which_the_encoder_can_be_fitted():
    data = load_dataset(FRAME, "y")
    table = data.encoder.as_table(pd.DataFrame({"Tempo": ["1", "2", "?"], "mood": list("abc")}))
    assert table.dtypes.astype(str).to_dict() == data.table.dtypes.astype(str).to_dict()
    X = data.encoder.fitted_to(table).encode(table)
    assert_array_equal(X, [[1, 0, 0, 1], [0, 1, 0, 2], [0, 0, 1, NAN]])
    assert data.encoder.as_table(data.X) is None


@pytest.mark.parametrize("rows", [slice(None), [3, 0, 0, 2]])
def test_some_of_the_loaded_rows_keep_their_encoder(data, rows):
    found = checked(checked(replace(data, X=data.X[rows], Y=data.Y[rows])))
    assert not found.encoder.is_edited
    assert (found.table is None) == (data.table is None)
    if found.table is not None:
        assert_array_equal(found.encoder.encode(found.table), data.X[rows])


@pytest.mark.parametrize("in_place", [False, True])
def test_after_an_edit_only_matrices_are_taken(data, in_place):
    X = data.X if in_place else data.X.copy()
    X[0, 0] = 0.5
    found = checked(checked(replace(data, X=X)))
    assert found.table is None
    assert_array_equal(dense(found.encoder.transform(X)), dense(X))
    for rows in (FRAME, "new.csv"):
        with pytest.raises(InputError, match="X was changed after"):
            found.encoder.transform(rows)


def test_a_table_that_no_longer_gives_x_is_not_used():
    data = load_dataset(FRAME, "y")
    assert checked(replace(data, table=data.table.assign(tempo=0.0))).table is None


def test_arrays_built_by_hand_are_checked_and_take_frames_by_name():
    data = checked(Dataset("mine", [[1, 2], [3, 4]], [[1], [0]], ["a", "b"], ["y"]))
    assert encoder_of(data).transform(pd.DataFrame({"b": [1], "a": [2]})).tolist() == [[2, 1]]
    with pytest.raises(InputError, match="Y must hold only 0 and 1"):
        checked(replace(data, Y=data.Y * 2))
    with pytest.raises(InputError, match="these must agree"):
        checked(replace(data, X=data.X[:1]))
