import bz2
import gzip
import io
import struct
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from sence_bench._utils import text_file
from sence_bench._utils.errors import InputError
from sence_bench.data import limits

HEADER = "@relation '-C 1'\n@attribute y {0,1}\n@attribute x real\n@data\n"


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2)])
@pytest.mark.slow
def test_endless_expansion_is_refused_without_being_held(read, suffix, module):
    content = module.compress(HEADER.encode()) + module.compress(b" " * 2**20) * 10_000
    content = content[:400_000] if suffix == "gz" else content
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="expands past the limit of 128 MiB"):
            read(f"x.arff.{suffix}", content)
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_endless_empty_lines_are_refused(read):
    with pytest.raises(InputError, match="past the limit of 20,000,000 lines"):
        read("x.csv.gz", gzip.compress(b"\n" * 2**20) * 100)


@pytest.mark.parametrize(
    "content",
    ["999999999999 5 2\n1 1:1", "1 999999999999 2\n1 1:1", "1 999999999999:1", "999999999999 1:1"],
)
def test_an_absurd_size_in_libsvm_text_is_refused(read, content):
    with pytest.raises(InputError, match=r"line 1: .*limit"):
        read("x.svm", content)


def test_an_absurd_size_in_a_matlab_file_is_refused(read):
    savemat(file := io.BytesIO(), {"data": np.ones((7, 3)), "target": np.ones((7, 2))})
    content = file.getvalue().replace(struct.pack("ii", 7, 3), struct.pack("ii", 10**6, 10**6))
    with pytest.raises(InputError, match="data: a dense matrix of 1,000,000 by 1,000,000"):
        read("x.mat", content)


def test_a_large_sparse_matrix_is_not_measured_as_dense(read):
    X = sparse.eye(50_000, format="csc")
    savemat(file := io.BytesIO(), {"data": X, "target": np.ones((50_000, 2))})
    assert read("x.mat", file.getvalue()).X.nnz == 50_000


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("MAX_CELLS", "x.arff", HEADER + "1,2\n" * 30),
        ("MAX_CELLS", "x.csv", "1,2\n" * 30),
        ("MAX_CELLS", "x.svm", "1 1:1 2:1\n" * 30),
        ("MAX_LINES", "x.arff", HEADER + "\n" * 60),
        ("MAX_LINE_LENGTH", "x.arff", HEADER + " " * 60),
    ],
)
def test_reading_stops_at_a_limit(read, monkeypatch, limit, name, content):
    monkeypatch.setattr(limits if limit == "MAX_CELLS" else text_file, limit, 50)
    with pytest.raises(InputError, match="past the limit of 50 "):
        read(name, content, labels=1)
