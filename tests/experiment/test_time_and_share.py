"""Folds that do not train on all other rows: by time, on a share, and without copies."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

import sence_bench as sb
from sence_bench._utils.errors import InputError
from sence_bench.cli import main
from sence_bench.splitting import Splitter

pytestmark = pytest.mark.filterwarnings("ignore")
LABELS = ["a", "b"]
CALLS = []  # for each call of a spy, its training rows and its input


class Spy(BaseEstimator):
    def __init__(self, shift=0):
        self.shift = shift

    def fit(self, X, y):
        self.seen_ = X.copy()
        return self

    def decision_function(self, X):
        CALLS.append((self.seen_, X.copy()))
        return X[:, [2, 2]] + self.shift


def diary(n_rows=240, seed=0):
    """Shuffled rows, three a day. The first feature is the day, and the second the author."""
    generator = np.random.default_rng(seed)
    day = generator.permutation(n_rows) // 3
    frame = pd.DataFrame({"age": day + 0.5, "who": generator.permutation(n_rows) // 2 + 0.5})
    frame["x"] = generator.normal(size=n_rows)
    frame["date"] = pd.Timestamp("2021-01-01") + pd.to_timedelta(day, "D")
    frame["author"] = frame.who
    frame[LABELS] = frame[["x", "x"]].to_numpy() + generator.normal(size=(n_rows, 2)) > 0
    return frame


def dated(frame, **options):
    return sb.load_dataset(frame, LABELS, time="date", features=["age", "who", "x"], **options)


def spied(call):
    CALLS.clear()
    call()
    assert CALLS
    return list(CALLS)


@pytest.mark.parametrize("search", [{}, {"algorithm.tuning.grid.shift": [0, 1]}])
@pytest.mark.parametrize("groups", [None, "author"])
def test_no_fold_trains_on_a_row_as_late_as_its_first_test_row(workspace, search, groups):
    frame = diary()
    data = dated(frame, groups=groups)
    settings = {"scaling": "none", "thresholds": "f1", **search}
    calls = spied(lambda: sb.benchmark(data, Spy(), settings=settings | {"cv.folds": 3}))
    model = sb.train(data, Spy(), settings=settings)
    calls += spied(lambda: sb.train(data, Spy(), settings=settings))
    calls += spied(lambda: clone(model).fit(frame, frame[LABELS]))
    assert len(calls) > 20
    for trained_on, tested in calls:
        assert trained_on[:, 0].max() < tested[:, 0].min()
        assert not groups or not set(trained_on[:, 1]) & set(tested[:, 1])


@pytest.mark.parametrize("seed", range(20))
def test_spans_are_in_order_and_keep_equal_times_together(seed):
    generator = np.random.default_rng(seed)
    times = generator.zipf(1.5, size=60) % 12  # some times hold most of the rows
    splitter = Splitter(60, times=times)
    folds = splitter.folds(generator.integers(2, splitter.most_folds + 1), None)
    for fold, following in zip(folds, [*folds[1:], None], strict=True):
        first = times[fold.test].min()
        assert fold.train.tolist() == np.flatnonzero(times < first).tolist() != []
        so_far = sorted([*fold.train, *fold.test])
        assert so_far == (following.train.tolist() if following else list(range(60)))


def test_on_a_rule_that_drifts_folds_by_time_are_as_hard_as_the_future(workspace):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(1500, 2))
    angle = np.linspace(0, 2.2, 1500)
    y = X[:, 0] * np.cos(angle) + X[:, 1] * np.sin(angle) > 0
    frame = pd.DataFrame({"u": X[:, 0], "v": X[:, 1], "a": y, "b": ~y, "when": angle})

    def aucs(**options):
        data = sb.load_dataset(frame, LABELS, name=next(iter(options)), **options)
        return sb.benchmark(data, "logistic", settings={"cv.folds": 4}).folds["macro_auc"]

    by_time = aucs(time="when")
    by_hand = LogisticRegression().fit(X[:1200], y[:1200]).decision_function(X[1200:])
    assert by_time.mean() < aucs(drop=["when"]).mean() - 0.03
    assert by_time.iloc[-1] == pytest.approx(roc_auc_score(y[1200:], by_hand), abs=0.01)


@pytest.mark.parametrize("options", [{"groups": "author"}, {"time": "date"}])
def test_a_smaller_share_is_part_of_a_larger_one_with_the_same_test_rows(workspace, options):
    data = sb.load_dataset(diary(), LABELS, features=["age", "who", "x"], **options)
    by_share = []
    for share in (0.2, 0.5, 1):
        settings = {"scaling": "none", "cv.folds": 3, "cv.train_share": share}
        calls = spied(lambda: sb.benchmark(data, Spy(), settings=settings))  # noqa: B023
        by_share.append([(set(map(tuple, seen)), tested.tolist()) for seen, tested in calls])
    for small, half, whole in zip(*by_share, strict=True):
        assert small[1] == half[1] == whole[1]
        assert small[0] < half[0] < whole[0]
        assert len(half[0]) == pytest.approx(len(whole[0]) / 2, abs=1)
        if "groups" in options:
            assert not {row[1] for row in half[0]} & {row[1] for row in whole[0] - half[0]}
    folds = sb.load_results("out").folds.sort_values(["cv.train_share", "fold"])
    assert folds["n_train"].tolist() == [len(seen) for calls in by_share for seen, _ in calls]


def test_train_takes_a_share_too():
    data = dated(diary())
    small, half = (
        set(map(tuple, sb.train(data, Spy(), settings=settings).estimator_.seen_))
        for settings in ({"scaling": "none", "cv.train_share": share} for share in (0.25, 0.5))
    )
    assert (len(small), len(half), small < half) == (60, 120, True)


@pytest.mark.parametrize("format", ["mat", "npz", "csv"])
def test_an_export_says_which_rows_each_fold_trains_on(workspace, format):
    frame = diary(60)
    frame.to_csv("diary.csv", index=False)
    words = ["dataset=file", "dataset.path=diary.csv", "dataset.labels=[a,b]", "cv.folds=3"]
    words += ["dataset.features=[age,who,x]", "dataset.time=date", f"format={format}"]
    assert main(["export", *words]) == main(["export", *words]) == 0
    if format == "csv":
        table = pd.read_csv("out/diary.csv")
        found = {"fold": table.fold.to_numpy(), "train": table.filter(like="train_").to_numpy()}
    else:
        found = loadmat("out/diary.mat") if format == "mat" else np.load("out/diary.npz")
    span = frame.age.to_numpy() // 5
    assert found["fold"].ravel().tolist() == span.tolist()
    assert found["train"].tolist() == (span[:, None] < [1, 2, 3]).tolist()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cv.folds": 10}, "only 8 distinct times, and 10 folds by dataset.time need 11"),
        ({"cv.folds": 2, "cv.stratified": True}, "cannot be stratified"),
        ({"cv.folds": 2, "cv.train_share": 0.01}, "leaves only one row"),
        ({"cv.train_share": 0}, "cv.train_share must be a number above 0"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(workspace, settings, message):
    with pytest.raises(InputError, match=message):
        sb.benchmark(dated(diary(24)), Spy(), settings=settings)


def test_too_few_groups_are_answered_with_fewer_folds(workspace):
    data = sb.load_dataset(
        diary().assign(site=np.arange(240) % 5), LABELS, features=["x"], groups="site"
    )
    with pytest.raises(InputError, match=r"only 5 groups.*fewer folds, with cv.folds=5$"):
        sb.benchmark(data, Spy())


def test_training_rows_that_are_copies_of_a_given_test_row_are_left_out(workspace, capsys):
    generator = np.random.default_rng(0)
    table = pd.DataFrame(generator.normal(size=(500, 6)), columns=[*"uvwxyz"])
    table[LABELS] = generator.integers(2, size=(500, 2))
    table[:398].to_csv("train.csv", index=False)
    pd.concat([table[300:349], table[349:398].round(3), table[398:]]).to_csv(
        "test.csv", index=False
    )
    data = sb.load_dataset("train.csv", LABELS, test_path="test.csv")
    folds = sb.benchmark(data, KNeighborsClassifier(1)).folds
    assert (folds["n_train"].item(), folds["n_test"].item()) == (300, 200)
    assert folds["macro_auc"].item() < 0.6
    assert "left out 98 of the 398 training rows" in capsys.readouterr().err
    apart = sb.benchmark(data, KNeighborsClassifier(1), settings={"cv.copies": "apart"}).folds
    assert apart["macro_auc"].item() > 0.7
