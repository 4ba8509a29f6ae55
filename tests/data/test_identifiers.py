"""Identifiers, groups and repeated rows, each of which would make a score too good."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from sence_bench import load_dataset
from sence_bench._utils.errors import InputError
from sence_bench.data.checking import checked

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

N = 120
RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame({"x": RANDOM.random(N), "y": np.arange(N) // 60})
COUNT = np.arange(N)
SHUFFLED = np.random.default_rng(0).permutation(3 * N)
COUNTERS = {
    "patient_no": COUNT + 1000,
    "No": COUNT + 1.0,
    "Rank": N - COUNT,
    "shuffled": RANDOM.permutation(N),
    "sampled": SHUFFLED[:N],
    "id": np.where(COUNT == 7, 6, COUNT),
    "with a gap": np.where(COUNT == 7, np.nan, COUNT),
    "Unnamed: 0": COUNT % 70,
    "level_0": COUNT % 45,
}


@pytest.mark.parametrize("name", COUNTERS)
def test_a_counter_is_an_identifier_whatever_its_name_unless_it_is_kept(name):
    frame = FRAME.assign(**{name: COUNTERS[name]})
    data = load_dataset(frame, "y")
    assert (data.feature_names, data.notes) == (["x"], (f"left out {name!r}: a row identifier",))
    assert_array_equal(load_dataset(frame, "y", keep=[name]).X[:, 1], COUNTERS[name])


def test_the_saved_index_of_two_joined_frames_is_an_identifier(read):
    joined = pd.concat([FRAME[:70], FRAME[70:].reset_index(drop=True)])
    for frame in (joined, joined.sample(frac=1, random_state=0)):
        assert read("x.csv", frame.to_csv(), labels="y").feature_names == ["x"]


@pytest.mark.parametrize("name", ["x.mat", "sparse.mat", "x.npz", "x.svm", "x.arff"])
def test_a_counter_is_found_in_every_format(tmp_path, name):
    path = tmp_path / name
    X = np.column_stack([FRAME["x"], COUNT])
    Y = np.eye(2)[FRAME["y"]]
    if name.endswith("mat"):
        savemat(path, {"X": sparse.csc_matrix(X) if "sparse" in name else X, "Y": Y})
    elif name == "x.npz":
        np.savez(path, X=X, Y=Y)
    elif name == "x.svm":
        dump_svmlight_file(X, Y, str(path), multilabel=True)
    else:
        header = "".join(f"@attribute {column} numeric\n" for column in "abyz")
        header = f"@relation '-C -2'\n{header}@data"
        np.savetxt(path, np.hstack([X, Y]), delimiter=",", header=header, comments="")
    assert load_dataset(path).X.shape == (N, 1)


@pytest.mark.parametrize(
    "numbers",
    [
        np.cumsum(RANDOM.integers(1, 9, N)),
        COUNT // 2,
        RANDOM.permutation(N) // 2,
        10 * SHUFFLED[:N],
        SHUFFLED[COUNT.clip(1)],
    ],
)
def test_integers_that_may_number_the_rows_are_refused(numbers):
    frame = FRAME.assign(serial=numbers)
    with pytest.raises(InputError, match=r"'serial' may only number .*dataset.drop.*dataset.keep"):
        load_dataset(frame, "y")
    assert load_dataset(frame, "y", keep="serial").feature_names == ["x", "serial"]


def test_ordinary_integers_are_features():
    columns = {
        "month": COUNT % 12,
        "sorted age": np.sort(RANDOM.integers(20, 60, N)),
        "price": RANDOM.choice(10**6, N, replace=False),
        "has_id": COUNT % 2,
    }
    assert load_dataset(FRAME.assign(**columns), "y").feature_names == ["x", *columns]


@pytest.mark.parametrize("n_rows", [15, 60, 1000])
def test_incomes_and_prices_are_never_taken_for_row_numbers(n_rows):
    random = np.random.default_rng(n_rows)
    columns = {
        f"income {median}, to {unit}": unit * (median * random.lognormal(0, 0.5, n_rows) // unit)
        for median in (100, 3000, 50_000, 10**6)
        for unit in (1, 10, 100)
    }
    frame = pd.DataFrame(columns).assign(y=random.integers(2, size=n_rows))
    assert load_dataset(frame, "y").feature_names == list(columns)


@pytest.mark.parametrize("values", [COUNT // 10, COUNT % 60, [f"r{n // 10}" for n in COUNT]])
def test_an_identifier_s_name_with_repeats_is_refused(values):
    frame = FRAME.assign(RecordID=values)
    with pytest.raises(InputError, match=r"'RecordID' .*dataset.groups.*drop.*keep"):
        load_dataset(frame, "y")
    data = load_dataset(frame, "y", groups="RecordID")
    assert data.feature_names == ["x"]
    assert_array_equal(data.groups, pd.factorize(frame["RecordID"])[0])
    assert load_dataset(frame, "y", keep="RecordID").X.shape[1] > 1


def test_only_a_possible_feature_can_be_kept():
    with pytest.raises(InputError, match="'y' cannot be a feature"):
        load_dataset(FRAME, "y", keep="y")


def test_a_group_may_be_spelled_otherwise_but_not_be_missing(read):
    text = "who,x,y\nAnn,1.5,1\nBob,2.5,0\nANN ,3.5,0\n"
    assert read("x.csv", text, labels="y", groups="who").groups.tolist() == [0, 1, 0]
    with pytest.raises(InputError, match="line 5: the group 'who' is missing"):
        read("x.csv", text + ",4.5,1\n", labels="y", groups="who")


def test_a_group_on_both_sides_of_a_given_split_is_refused(read, write):
    test = write("test.csv", "who,x,y\n3,7.5,1\n2.0,8.5,0\n")
    with pytest.raises(InputError, match="1 test rows are of groups that also have training rows"):
        read("x.csv", "who,x,y\n1,1.5,1\n2,2.5,0\n", labels="y", groups="who", test_path=test)
    data = load_dataset(FRAME.assign(who=COUNT // 10), "y", groups="who")
    assert checked(replace(data, n_train=50)).n_train == 50
    with pytest.raises(InputError, match="5 test rows are of groups"):
        checked(replace(data, n_train=55))


def test_groups_follow_the_rows():
    frame = FRAME.assign(who=COUNT // 10)
    assert_array_equal(
        load_dataset(frame, "y", groups="who", drop_unlabelled=True).groups, COUNT[60:] // 10
    )
    data = load_dataset(frame, "y", groups="who")
    for rows in (COUNT[::-1], COUNT[::7]):
        for given in ({}, {"groups": data.groups[rows]}):
            found = checked(replace(data, X=data.X[rows], Y=data.Y[rows], **given))
            assert_array_equal(checked(found).groups, rows // 10)
    assert_array_equal(checked(replace(data, X=np.log(data.X))).groups, data.groups)
    with pytest.raises(InputError, match="one value for each row"):
        checked(replace(data, X=np.log(data.X[:9]), Y=data.Y[:9]))
    alike = load_dataset(frame.assign(x=COUNT % 2), "y", groups="who")
    with pytest.raises(InputError, match=r"give groups=data.groups\[rows\]"):
        checked(replace(alike, X=alike.X[:9], Y=alike.Y[:9]))


def test_a_test_file_of_training_rows_is_refused(read, write):
    def load(training, test):
        path = write("test.csv", test.to_csv(index=False))
        return read("x.csv", training.to_csv(index=False), labels="y", test_path=path)

    checklist = FRAME.assign(x=COUNT % 3)
    for pair in [(FRAME, FRAME), (FRAME[:80], FRAME[:20:-1]), (checklist, checklist)]:
        with pytest.raises(InputError, match="test rows are also training rows, so the scores"):
            load(*pair)
    assert load(FRAME[:80], FRAME[77:]).notes == ()
    assert load(checklist[:90], checklist[90:]).n_train == 90


def test_only_a_set_from_the_catalogue_has_its_name(write):
    assert load_dataset("digits", name="mine").catalogue_name == "digits"
    assert load_dataset(write("digits.csv", "x,y\n1,1\n"), "y").catalogue_name == ""
    assert load_dataset(FRAME, "y", name="digits").catalogue_name == ""
