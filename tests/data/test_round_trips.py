"""Random data sets, written by other libraries in each format, must read back equal."""

import tempfile
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from sence_bench.data.loading import load_from_config


@st.composite
def data_sets(draw):
    """More rows than labels, so that a MATLAB file's orientation is never in doubt."""
    n, d, q = draw(st.integers(5, 9)), draw(st.integers(1, 5)), draw(st.integers(2, 4))
    values = st.sampled_from([0.0, 1.0, np.nan]) | st.floats(-1e30, 1e30, allow_subnormal=False)
    return draw(arrays(float, (n, d), elements=values)), draw(arrays(bool, (n, q))).astype(int)


def write_arff(path, X, Y, as_sparse=False):
    attributes = [(f"x {i}", "NUMERIC") for i in range(X.shape[1])]
    attributes += [(f"y,{j}", ["0", "1"]) for j in range(Y.shape[1])]
    rows = [[*x, *y] for x, y in zip(X.tolist(), Y.tolist(), strict=True)]
    if as_sparse:
        rows = [{index: value for index, value in enumerate(row) if value != 0} for row in rows]
    content = {"relation": f"x: -C -{Y.shape[1]}", "attributes": attributes, "data": rows}
    path.write_text(arff.dumps(content))


def write_table(path, X, Y, **options):
    frame = pd.concat([pd.DataFrame(X).add_prefix("x "), pd.DataFrame(Y).add_prefix("y;")], axis=1)
    frame.to_csv(path, **{"index": False, "na_rep": "NA", **options})


def write_libsvm(path, X, Y):
    with path.open("wb") as file:
        file.write(f"{len(X)} {X.shape[1]} {Y.shape[1]}\n".encode())
        dump_svmlight_file(np.nan_to_num(X), Y, file, multilabel=True)
    return np.nan_to_num(X)  # the format has no missing values


WRITERS = {
    "dense.arff": write_arff,
    "sparse.arff": lambda *data: write_arff(*data, as_sparse=True),
    "plain.csv": lambda *data: write_table(*data, na_rep=""),
    "indexed.csv.gz": lambda *data: write_table(*data, index=True),
    "german.csv": lambda *data: write_table(*data, sep=";", decimal=",", float_format="%.17e"),
    "plain.tsv": lambda *data: write_table(*data, sep="\t"),
    "dense.mat": lambda path, X, Y: savemat(path, {"data": X, "target": 2 * Y.T - 1}),
    "sparse.mat": lambda path, X, Y: savemat(path, {"data": sparse.csc_matrix(X), "target": Y}),
    "sparse.svm": write_libsvm,
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.slow
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(data_sets())
def test_what_is_written_is_read(name, data_set):
    X, Y = data_set
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, name)
        written = WRITERS[name](path, X, Y)
        data = load_from_config({"path": path, "labels": -Y.shape[1] if "sv" in name else None})
    assert sparse.issparse(data.X) == name.startswith("sparse")
    found = data.X.toarray() if sparse.issparse(data.X) else data.X
    # scikit-learn writes only 16 digits.
    assert_allclose(found, X if written is None else written, rtol=1e-15 * (written is not None))
    assert_array_equal(data.Y, Y)
