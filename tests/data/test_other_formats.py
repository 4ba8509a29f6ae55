"""MATLAB v7.3, NumPy, workbooks and Parquet."""

import sys
from datetime import timedelta

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.data.loading import config_for, load_from_config

X = np.array([[1.5, 20.25], [2.25, 18.5], [0.75, 25], [3.5, 11.75], [2, 16.5]])
Y = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 1], [0, 0, 1], [1, 1, 1]])
FRAME = pd.DataFrame(np.hstack([Y, X]), columns=["oak", "elm", "ash", "depth", "heat"])


def load(path, **options):
    return load_from_config(config_for(path, **options))


def assert_is_the_sample(data):
    assert_array_equal(data.X.toarray() if sparse.issparse(data.X) else data.X, X)
    assert_array_equal(data.Y, Y)


@pytest.mark.parametrize(
    ("file", "labels"), [("v73.mat", None), ("arrays.npz", None), ("sheet.xlsx", -3)]
)
def test_each_sample_is_read(sample, file, labels):
    data = sample(file, labels=labels)
    assert_is_the_sample(data)
    assert data.notes == ()


def test_a_sparse_matrix_of_matlab_v73(tmp_path):
    matrix = sparse.csc_matrix(X)
    with h5py.File(path := tmp_path / "x.mat", "w", userblock_size=512) as file:
        group = file.create_group("data")
        group.attrs.update({"MATLAB_class": np.bytes_("double"), "MATLAB_sparse": np.uint64(5)})
        group.update(
            data=matrix.data, ir=matrix.indices.astype("u8"), jc=matrix.indptr.astype("u8")
        )
        file["target"] = Y.T.astype("u1")
        file["target"].attrs["MATLAB_class"] = np.bytes_("logical")
        file.create_group("#refs#")
        file.create_dataset("huge", (10**6, 10**6), float, chunks=(10, 10))
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3".ljust(124) + b"\x00\x02IM")
    assert sparse.issparse(load(path).X)
    assert_is_the_sample(load(path))
    with pytest.raises(InputError, match="huge: a dense matrix of 1,000,000 by 1,000,000"):
        load(path, variables="huge,target")


def test_numpy_s_arrays_are_rows_first_and_are_never_unpickled(tmp_path):
    np.savez(path := tmp_path / "x.npz", X=X[:3], y=Y[:3])
    assert_array_equal(load(path).Y, Y[:3])
    np.savez(path, X=X.astype(object), Y=Y)
    with pytest.raises(InputError, match="X must be a matrix of numbers, not pickled objects"):
        load(path)


def test_a_parquet_file_s_index_is_not_counted_or_learned_from(tmp_path):
    FRAME.rename_axis("plot").set_axis(pd.Index([9, 4, 7, 1, 3], name="plot")).to_parquet(
        path := tmp_path / "x.parquet"
    )
    data = load(path, labels=3)
    assert_is_the_sample(data)
    assert data.notes == ("left out 'plot': a row identifier",)
    assert data.encoder.read(path).identifiers["plot"].tolist() == list("94713")


def test_a_parquet_file_may_hold_lists_of_tags(tmp_path):
    tags = [["abc"[j] for j in np.flatnonzero(row)] for row in Y]
    FRAME[["depth", "heat"]].assign(tags=tags).to_parquet(path := tmp_path / "x.parquet")
    assert_is_the_sample(load(path, labels="tags"))


def test_a_workbook_s_sheet_is_chosen_by_name(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "x.xlsx") as book:
        FRAME[:1].to_excel(book, sheet_name="new", index=False)
        FRAME.to_excel(book, sheet_name="2024", index=False, startrow=2, startcol=1)
    data = load(path, labels=3, sheet=2024)
    assert_is_the_sample(data)
    assert_array_equal(data.encoder.read(path, sheet="new").X, X[:1])


@pytest.mark.parametrize("suffix", ["mat", "npz", "npy", "xlsx", "parquet"])
def test_a_damaged_file_is_refused_in_one_line(read, suffix):
    with pytest.raises(InputError, match=r"^[^\n]*or a damaged one[^\n]*$"):
        read(f"x.{suffix}", "a,b\n1,0\n" * 40, labels=-1)


@pytest.mark.parametrize(
    ("file", "library"), [("v73.mat", "h5py"), ("sheet.xlsx", "openpyxl"), ("x.parquet", "pyarrow")]
)
def test_a_missing_library_names_the_extra(sample, write, monkeypatch, file, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=r"sence-bench\[formats\]"):
        sample(write(file, "") if library == "pyarrow" else file, labels=-3)


def test_parquet_and_workbooks_keep_a_column_s_kind(tmp_path):
    frame = pd.DataFrame({"key": pd.Categorical([1, 2, 3, 1]), "y": 1})
    frame.to_parquet(tmp_path / "x.parquet")
    assert load(tmp_path / "x.parquet", labels="y").feature_names == ["key=1", "key=2", "key=3"]
    book = openpyxl.Workbook()
    for row in [("took", "a", "y"), *((timedelta(hours=n), n, 1) for n in (2, 30, 30, 50))]:
        book.active.append(row)
    book.save(tmp_path / "x.xlsx")
    assert load(tmp_path / "x.xlsx", labels="y").notes == ("left out 'took': a date or time",)
