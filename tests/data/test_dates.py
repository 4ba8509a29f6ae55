"""The column of dataset.time orders the rows, and a kept date gives features."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sence_bench import load_dataset
from sence_bench._utils.errors import InputError
from sence_bench.data.checking import checked

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RANKS = [2, 0, 1, 0]
DAYS = pd.to_datetime(["2024-03-01", "2023-12-31", "2024-02-13", "2023-12-31"])
TICKS = pd.Timestamp("2024-01-01") + pd.to_timedelta(RANKS, unit="ns")


def with_time(values):
    return pd.DataFrame({"t": values, "x": [0.5, 2.5, 1.5, 3.5], "y": [1, 0, 0, 1]})


TIMES = {
    "datetimes": DAYS,
    "in a zone": DAYS.tz_localize("Asia/Tokyo"),
    "dates": DAYS.date,
    "periods": DAYS.to_period("M"),
    "of pyarrow": pd.Series(DAYS).astype("timestamp[us][pyarrow]"),
    "categories": pd.Categorical(DAYS.strftime("%d.%m.%Y")),
    "day first": DAYS.strftime("%d/%m/%Y"),
    "month first": ["3/1/24 1:05 PM", "12/31/23 12:00 AM", "3/1/24 12:30 PM", "12/31/23"],
    "month names": ["1 March 2024", "Dec 31, 2023", "13-Feb-24", "Sun, 31 Dec 2023 00:00"],
    "offsets": [
        *("2024-01-01T01:00-05:00", "2024-01-01T03:00+02:00"),
        *("2024-01-01 02:00 UTC", "2024-01-01T01:00:00Z"),
    ],
    "nanoseconds": TICKS,
    "before 1970": ["1969-12-31 23:59:59.5", "0900-01-01", "1969-12-31 23:59:59.25", "0900-1-1"],
    "large integers": 2**62 + np.array(RANKS),
    "larger integers": [str(10**30 + rank) for rank in RANKS],
    "decimals": [10.5, -1, 9.25, -1],
}


@pytest.mark.parametrize("kind", TIMES)
def test_the_time_orders_the_rows_and_is_no_feature(read, kind):
    frame = with_time(TIMES[kind])
    if kind == "larger integers":  # a file's reader would round them
        sets = [load_dataset(frame, "y", time="t")]
    else:
        in_file = read("x.csv", frame.to_csv(index=False), labels="y", time="t")
        sets = [load_dataset(frame, "y", time="t"), in_file]
    for data in sets:
        assert data.times.tolist() == RANKS
        assert data.feature_names == ["x"]
        assert data.encoder.times_of(frame[::-1]).tolist() == RANKS[::-1]


def test_the_dates_of_a_workbook_and_of_arff(read, tmp_path):
    with_time(DAYS).to_excel(tmp_path / "x.xlsx", index=False)
    assert load_dataset(tmp_path / "x.xlsx", "y", time="t").times.tolist() == RANKS
    header = "@relation r\n@attribute t date\n@attribute x real\n@attribute y {0,1}\n@data\n"
    rows = with_time(DAYS.strftime("%Y-%m-%dT%H:%M:%S")).to_csv(index=False, header=False)
    data = read("x.arff", header + rows, labels=-1, time="t", keep="t")
    assert data.times.tolist() == RANKS
    assert data.X[:, 1].tolist() == [3, 12, 2, 12]


def test_an_arff_header_settles_the_order(read):
    def load(pattern, *days):
        header = f"@relation r\n@attribute t date '{pattern}'\n@attribute x real\n"
        rows = "".join(f"{day},1.5,1\n" for day in days)
        return read("x.arff", f"{header}@attribute y {{0,1}}\n@data\n{rows}", labels=-1, time="t")

    assert load("dd/MM/yyyy", "03/04/2024", "04/03/2024").times.tolist() == [1, 0]
    assert load("MM/dd/yyyy", "03/04/2024", "04/03/2024").times.tolist() == [0, 1]
    assert load("yyyyMMdd", "20240403", "20240304").times.tolist() == [1, 0]
    for pattern, day in [("ddMMyyyy", "03042024"), ("yyyy-dd-MM", "2024-03-04")]:
        with pytest.raises(InputError, match="cannot be read in the pattern"):
            load(pattern, day)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["2024-01-01", "", "2024-01-03", "NA"], "line 3: the time 't' is missing, in 2 of 4"),
        ([1, 2, np.nan, 4], "line 4: the time 't' is missing"),
        ([1, 2, np.inf, 4], "line 4: the time 't' is missing"),
        ([1, 2, 3, "soon"], "line 5: the time 't' must be a plain number"),
        (["2024-01-01"] * 3 + ["2024-02-30"], "line 5: '2024-02-30' in 't' is not a date"),
        (["2024-01-01"] * 3 + ["2024-02-01 10:00 EST"], "line 5: .* is not a date"),
        (["01/01/2024", "03/04/2024"] * 2, "line 3: .* no row settles which; write the dates"),
        (["31/01/24", "13/02/24"] * 2, "line 2: .* may be day, month, year or year, month, day"),
        (["13/01/2024", "01/13/2024"] * 2, "line 3: .* in the order day, month, year"),
        (["1/31/65", "1/31/72"] * 2, "line 2: .* does not tell its century"),
        (["2024-01-01 10:00Z", "2024-01-01 11:00"] * 2, "line 3: .* has no time zone"),
        (["10:30", "11:30"] * 2, "line 2: .* is not a date"),
    ],
)
def test_a_time_that_is_missing_or_unclear_is_refused_with_its_line(read, values, message):
    with pytest.raises(InputError, match=message):
        read("x.csv", with_time(values).to_csv(index=False), labels="y", time="t")


def test_the_test_rows_of_a_given_split_must_be_later(write):
    frame = with_time(DAYS)
    late = write("late.csv", "t,x,y\n2024-03-02,7.5,1\n")
    assert load_dataset(frame, "y", time="t", test_path=late).times.tolist() == [*RANKS, 3]
    early = write("early.csv", "t,x,y\n2024-03-02,7.5,1\n2024-03-01,8.5,1\n")
    with pytest.raises(InputError, match="1 test rows are no later than the last training row"):
        load_dataset(frame, "y", time="t", test_path=early)


def test_times_follow_the_rows_and_are_checked():
    data = load_dataset(with_time(DAYS), "y", time="t")
    assert checked(replace(data, X=data.X[2::-1], Y=data.Y[2::-1])).times.tolist() == [1, 0, 2]
    assert checked(replace(data, times=TICKS[::-1])).times.tolist() == RANKS[::-1]
    for times in ([1, 2, 3], [1, 2, np.nan, 4], list("abcd")):
        with pytest.raises(InputError, match="times must have"):
            checked(replace(data, times=times))
    with pytest.raises(InputError, match="test rows are no later"):
        checked(replace(data, n_train=2))
    edited = replace(data, X=np.log(data.X), Y=data.Y[[1, 0, 2, 3]])
    with pytest.raises(InputError, match=r"new order, .*times=data\.times\[rows\]"):
        checked(edited)
    assert checked(replace(edited, loaded=None)).times.tolist() == RANKS


def test_a_kept_date_gives_its_time_month_weekday_and_hour(read):
    moments = pd.DatetimeIndex(["1970-01-02 06:00", "2024-02-29 18:00", None, "1969-12-31"])
    expected = [[1.25, 1, 4, 6], [19782.75, 2, 3, 18], [np.nan] * 4, [-1, 12, 2, 0]]
    for frame in (with_time(moments), with_time(moments.tz_localize("Asia/Tokyo"))):
        in_file = read("x.csv", frame.to_csv(index=False), labels="y", keep="t")
        for data in (load_dataset(frame, "y", keep="t"), in_file):
            assert data.feature_names == ["t: time", "t: month", "t: weekday", "t: hour", "x"]
            assert_array_equal(data.X[:, :4], expected)
            assert data.notes[0].startswith("missing feature values: 1;")
            assert not checked(data).encoder.is_edited
            for row in range(4):
                assert_array_equal(data.encoder.transform(frame[row : row + 1])[0], data.X[row])
    assert load_dataset(with_time(DAYS), "y", keep="t", time="t").X.shape == (4, 4)


def test_new_rows_are_read_in_the_order_that_the_training_data_settled(write):
    data = load_dataset(with_time(DAYS.strftime("%d/%m/%Y")), "y", keep="t", time="t")
    encoder = pickle.loads(pickle.dumps(data.encoder))
    new = write("new.csv", "x,t\n1,03/04/2024\n2,04/03/2024\n3,2024-05-06\n")
    assert encoder.transform(new)[:, 1].tolist() == [4, 3, 5]
    assert encoder.times_of(new).tolist() == [1, 0, 2]
    with pytest.raises(InputError, match=r"line 2: .* like those of the training data"):
        load_dataset(with_time(DAYS), "y", keep="t").encoder.transform(new)


def test_other_training_rows_need_the_columns_of_time_and_groups():
    frame = with_time(DAYS).assign(who=list("abba"))
    encoder = load_dataset(frame, "y", time="t", groups="who").encoder
    assert encoder.groups_of(frame).tolist() == [0, 1, 1, 0]
    assert encoder.transform(frame[["x"]]).shape == (4, 1)
    for rows in (frame[["x"]], np.ones((4, 1))):
        with pytest.raises(InputError, match=r"lacks 't', .* dataset\.time"):
            encoder.times_of(rows)
    assert load_dataset(frame, "y").encoder.times_of(frame) is None
