import gzip
import json

import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pyarrow import parquet

from sence_bench._utils.errors import InputError
from sence_bench.data.loading import load_dataset
from sence_bench.data.readers.json_records import read_json

pytestmark = pytest.mark.filterwarnings("ignore:.*rows with no tag")

RECORDS = [
    {"size": 0.1, "zip": "01234", "tags": ["ash", "elm"]},
    {"size": 2.5, "zip": "00007", "tags": []},
    {"tags": ["elm"], "zip": "01234", "size": 1e-17},
]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
FILES = {
    "x.jsonl": LINES,
    "x.ndjson": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "x.JSON": json.dumps(RECORDS, indent=2),
    "lines.json": LINES,
    "x.jsonl.gz": gzip.compress(LINES.encode()),
}


@pytest.mark.parametrize("name", FILES)
def test_records_are_read_like_a_dataframe(read, tmp_path, name):
    data = read(name, FILES[name], labels="tags")
    expected = load_dataset(pd.DataFrame(RECORDS), labels="tags")
    assert data.feature_names == expected.feature_names
    assert_array_equal(data.X, expected.X)
    assert data.X[:, 0].tolist() == [0.1, 2.5, 1e-17]
    assert data.Y.tolist() == [[1, 1], [0, 0], [0, 1]]
    assert_array_equal(data.encoder.read(tmp_path / name)[0], data.X)


def test_values_keep_their_types(write):
    record = {"date": "2024-01-31", "code": "007", "at_time": 1700000000, "tags": {"a": 1.0}}
    source = read_json(write("x.jsonl", json.dumps(record)), "utf-8")
    assert source.table.to_dict("records") == [record]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.jsonl", LINES + '\n{"size": 1', "line 5: not valid JSON"),
        ("x.jsonl", LINES + "[1, 2]", r"line 4: expected a record .* found \[1, 2\]"),
        ("x.json", '[\n{"a": 1},\n{"a": }]', "line 3: not valid JSON"),
        ("x.json", '[{"a": 1}, 2]', "record 2: expected a record"),
        ("x.json", pd.DataFrame(RECORDS).to_json(), 'orient="records"'),
        ("x.json", "[]", "no rows of data"),
        ("x.json", "[" * 100_000, "nested too deeply"),
        ("x.jsonl", '{"a": "café"}'.encode("latin-1"), "line 1: .* the option encoding"),
        ("x.jsonl", LINES + r'{"zip": "cut \ud83d"}', "line 4: .* is half of a character"),
    ],
    ids=range(9),
)
def test_a_fault_is_refused_with_its_place(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content, labels="tags")


def test_a_list_column_backed_by_pyarrow_is_read(tmp_path):
    frame = pd.DataFrame(RECORDS).astype({"tags": pd.ArrowDtype(pa.list_(pa.string()))})
    path = tmp_path / "x.parquet"
    frame.to_parquet(path)
    for rows in (frame, path, parquet.read_table(path)):
        assert load_dataset(rows, labels="tags").Y.tolist() == [[1, 1], [0, 0], [0, 1]]
