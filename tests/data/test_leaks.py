"""Groups and timestamps that would give random labels away are refused; true features are not."""

import numpy as np
import pandas as pd
import pytest

from sence_bench import load_dataset
from sence_bench._utils.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RANDOM = np.random.default_rng(0)
PATIENT = np.repeat(np.arange(80), 8)
VISITS = pd.DataFrame({"x": RANDOM.random(640)})
VISITS[["a", "b"]] = RANDOM.integers(2, size=(80, 2))[PATIENT]
PATIENTS = {
    "text": [f"P{number}" for number in PATIENT],
    "integers": PATIENT + 1000,
    "scattered integers": RANDOM.choice(10**6, 80, replace=False)[PATIENT],
    "categories": pd.Categorical(PATIENT),
}
IS_GROUP = r"same value of 'patient' .*dataset\.groups.*dataset\.drop.*dataset\.keep"


def load(frame, **options):
    return load_dataset(frame, ["a", "b"], **options)


@pytest.mark.parametrize("kind", PATIENTS)
def test_a_column_within_whose_values_the_labels_never_vary_is_refused(read, kind):
    frame = VISITS.assign(patient=PATIENTS[kind])
    with pytest.raises(InputError, match=IS_GROUP):
        load(frame)
    with pytest.raises(InputError, match=IS_GROUP):
        read("x.csv", frame.sample(frac=1, random_state=0).to_csv(index=False), labels="a,b")
    assert load(frame, groups="patient").feature_names == ["x"]
    assert load(frame, drop="patient").feature_names == ["x"]
    assert load(frame, keep="patient").X.shape[1] > 1


def test_a_slip_an_unknown_label_or_long_runs_do_not_hide_a_group():
    frame = VISITS.assign(patient=PATIENT)
    slip = frame.assign(a=frame["a"] ^ (frame.index == 7))
    unknown = frame.assign(a=frame["a"].where(frame.index % 3 > 0))
    long_runs = frame.loc[frame.index.repeat(5)].assign(x=RANDOM.random(3200))
    for rows in (slip, unknown, long_runs, frame[::4].assign(patient=PATIENTS["text"][::4])):
        with pytest.raises(InputError, match=IS_GROUP):
            load(rows)


def test_what_only_resembles_a_group_is_a_feature():
    frame = VISITS.assign(town=PATIENTS["text"])
    one_each = frame[::8].assign(town=PATIENTS["scattered integers"][::8])
    harmless = [
        frame.assign(a=RANDOM.permutation(frame["a"])),  # a label varies
        frame.assign(a=1, b=0),  # no label ever does
        frame.assign(a=PATIENT == 3, b=0),  # too few do to tell
        frame[: 30 * 8],  # few values
        pd.concat([one_each, one_each]),  # copies, which share a fold anyway
    ]
    for rows in harmless:
        assert "town" in load(rows).encoder.features
    assert "town" in load(frame.assign(who=PATIENT), groups="who").encoder.features


def test_a_threshold_on_a_number_is_refused_only_if_it_fixes_every_label():
    frame = VISITS.assign(patient=PATIENT, a=PATIENT >= 40, b=0)
    with pytest.raises(InputError, match=IS_GROUP):  # the cases may have been numbered last
        load(frame)
    assert "patient" in load(frame.assign(a=frame.index >= 324)).feature_names


SECONDS = np.cumsum(RANDOM.exponential(30, 640))


@pytest.mark.parametrize(
    ("name", "values", "is_sorted"),
    [("c", 1.7e9 + SECONDS, False), ("timestamp", SECONDS, False), ("c", SECONDS[::-1], True)],
)
def test_a_timestamp_with_decimals_is_refused(name, values, is_sorted):
    rows = VISITS.sort_values("a") if is_sorted else VISITS.sample(frac=1, random_state=0)
    frame = rows.assign(**{name: values})
    with pytest.raises(InputError, match=r"follow the order .*dataset\.time.*drop.*keep"):
        load(frame)
    assert load(frame, time=name).feature_names == ["x"]
    assert load(frame, keep=name).feature_names == ["x", name]


def test_a_table_may_be_sorted_by_a_feature():
    assert load(VISITS.sort_values("x")).feature_names == ["x"]
