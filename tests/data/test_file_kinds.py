import numpy as np
import pytest

from sence_bench._utils.errors import InputError

VALUES = {"encoding": "cp1252", "header": False, "decimal": "comma", "sheet": "a", "variables": "X"}
TAKEN = {
    "x.csv": ("encoding", "header", "decimal"),
    "x.xlsx": ("header", "decimal", "sheet"),
    "x.parquet": (),
    **dict.fromkeys(("x.arff", "x.svm", "x.jsonl"), ("encoding",)),
    **dict.fromkeys(("x.mat", "x.npz"), ("variables",)),
}


@pytest.mark.parametrize("name", TAKEN)
def test_an_option_that_the_format_has_no_use_for_is_refused(read, name):
    for option in VALUES.keys() - TAKEN[name]:
        with pytest.raises(InputError, match=f"the option {option} is for"):
            read(name, "", labels=-1, **{option: VALUES[option]})


def test_an_option_may_be_for_just_one_of_the_files(read, write, tmp_path):
    np.save(tmp_path / "x.npy", [[0.5], [1.5]])
    labels = write("y.csv", "0,1,2\n1,0,1\n0,1,1\n")
    data = read("x.npy", (tmp_path / "x.npy").read_bytes(), labels=labels, header=True)
    assert data.Y.tolist() == [[1, 0, 1], [0, 1, 1]]


def test_new_rows_may_have_a_format_that_lacks_the_training_options(read, write):
    data = read("x.csv", "a;y\n1,5;1\n2,5;0\n", labels=-1, header=True, decimal="comma")
    assert data.encoder.read(write("new.jsonl", '{"a": 0.25}'))[0].tolist() == [[0.25]]
