"""`Dataset.index` names each row as the user knows it, or is None; it is never another row's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sence_bench import load_dataset
from sence_bench.data.checking import checked, index_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

N_ROWS = 12
INDEXES = {
    "text": pd.Index([f"r{number}" for number in range(N_ROWS)], name="ticket"),
    "dates": pd.date_range("2020-01-01", periods=N_ROWS, tz="UTC")[::-1],
    "levels": pd.MultiIndex.from_product([["a", "b"], range(6)], names=["site", "visit"]),
    "repeats": pd.Index([7, 7, 3] * 4),
    "named count": pd.RangeIndex(N_ROWS, name="row"),
    "count": pd.RangeIndex(N_ROWS),
}


def table(index: pd.Index) -> pd.DataFrame:
    x = np.random.default_rng(0).normal(size=N_ROWS).round(3)
    return pd.DataFrame({"x": x, "a": [1, 0, 0] * 4, "b": [1, 1, 0, 0] * 3}, index=index)


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
def test_a_frames_index_follows_dropped_sampled_and_chosen_rows(index):
    frame = table(index)
    pd.testing.assert_index_equal(index_of(load_dataset(frame, ["a", "b"])), index)
    data = load_dataset(frame, ["a", "b"], drop_unlabelled=True, sample=6)
    places = pd.Index(frame["x"]).get_indexer(data.X[:, 0])
    assert len(places) == 6
    pd.testing.assert_index_equal(data.index, index[places])

    data = load_dataset(frame, ["a", "b"])
    rows = [9, 2, 2, 5]
    edited = checked(replace(data, X=data.X[rows], Y=data.Y[rows]))
    pd.testing.assert_index_equal(edited.index, index[rows])
    pd.testing.assert_index_equal(checked(edited).index, index[rows])


def test_a_files_rows_are_indexed_as_pandas_reads_them(tmp_path):
    training = tmp_path / "train.csv"
    test = tmp_path / "test.csv"
    training.write_text("x,a,b\n0.5,1,0\n,,\n\n0.1,0,1\n0.7,1,1\n")
    test.write_text("x,a,b\n,,\n0.9,1,0\n0.2,0,1\n")
    frames = [pd.read_csv(path).dropna() for path in (training, test)]
    assert load_dataset(training, ["a", "b"]).index.tolist() == frames[0].index.tolist()
    both = load_dataset(training, ["a", "b"], test_path=test)
    assert both.index.tolist() == pd.concat(frames).index.tolist() == [0, 2, 3, 1, 2]


def test_an_index_that_cannot_be_traced_is_dropped():
    frame = table(INDEXES["text"])
    data = load_dataset(frame, ["a", "b"])
    assert checked(replace(data, X=2 * data.X)).index.equals(frame.index)
    assert checked(replace(data, X=2 * data.X[::-1], Y=data.Y[::-1])).index is None
    assert checked(replace(data, X=2 * data.X[:5], Y=data.Y[:5])).index is None
    assert checked(replace(data, index=frame.index[:5])).index is None

    frame.loc["r1", "x"] = frame.loc["r0", "x"]
    data = load_dataset(frame, ["a", "b"])
    assert checked(replace(data, X=data.X[2:5], Y=data.Y[2:5])).index.tolist() == ["r2", "r3", "r4"]
    swapped = [1, 0, *range(2, N_ROWS)]  # which leaves X as it is
    assert checked(replace(data, X=data.X[swapped], Y=data.Y[swapped])).index is None
    edited = replace(data, X=data.X[1:3], Y=data.Y[1:3])
    assert checked(edited).index is None
    assert checked(replace(edited, index=["r1", "r2"])).index.tolist() == ["r1", "r2"]
