"""Copies of a row, and declared groups, are never on both sides of a split."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier

import sence_bench as sb
from sence_bench._utils.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore")
LABELS = ["a", "b", "c", "d"]
NEAREST = KNeighborsClassifier(1)


def random_table(n_rows, seed=0):
    """Labels that have nothing to do with the features."""
    generator = np.random.default_rng(seed)
    features = pd.DataFrame(generator.normal(size=(n_rows, 3)), columns=[*"xyz"])
    return features.join(pd.DataFrame(generator.integers(2, size=(n_rows, 4)), columns=LABELS))


def macro_auc(table, settings=(), algorithm=NEAREST, name="data", **options):
    data = sb.load_dataset(table, LABELS, name=name, **options)
    results = sb.benchmark(data, [algorithm], settings={"cv.folds": 3, **dict(settings)})
    return results.means()["macro_auc"].item()


@pytest.mark.slow
def test_a_table_with_each_row_twice_scores_no_better_than_chance(workspace, capsys):
    table = pd.concat([random_table(200)] * 2, ignore_index=True)
    assert macro_auc(table) < 0.55
    assert "400 of 400 rows have the same features" in capsys.readouterr().err
    assert macro_auc(table, {"cv.copies": "apart"}) > 0.75


@pytest.mark.slow
def test_an_oversampled_catalogue_set_no_longer_has_the_literatures_folds(workspace):
    digits = sb.load_dataset("digits")
    rows = np.tile(np.arange(60), 2)
    doubled = replace(digits, X=digits.X[rows], Y=digits.Y[rows])
    folds = sb.benchmark([digits, doubled], "llsf", settings={"cv.folds": 2}).folds
    assert folds["cv.copies"].tolist() == ["apart"] * 2 + ["together"] * 2


def test_too_few_distinct_rows_are_refused_by_a_run_but_not_by_train(workspace):
    table = random_table(40).assign(x=[0, 1] * 20, y=0, z=0)
    with pytest.raises(InputError, match=r"only 2 distinct rows.*cv.copies=apart"):
        macro_auc(table)
    for features in (table, table.assign(x=0)):
        with pytest.warns(UserWarning, match="cv.copies"):
            model = sb.train(sb.load_dataset(features, LABELS), "llsf", thresholds="f1")
        assert model.predict(features).shape == (40, 4)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_no_arrangement_of_random_labels_beats_chance(workspace, seed):
    generator = np.random.default_rng(seed)
    table, options = random_table(500, seed), {}
    has_copies, has_groups, has_counter = [(seed % 6 + 1) >> bit & 1 for bit in range(3)]
    if has_groups:  # a group's rows are nearly alike, and share their labels
        table = table.assign(site=generator.permutation(500)).loc[np.repeat(table.index, 2)]
        table = table.assign(x=table.x + generator.normal(0, 1e-3, len(table)))
        options["groups"] = "site"
    if has_copies:
        table = table.iloc[np.repeat(np.arange(len(table)), generator.integers(1, 4, len(table)))]
    table = table.sort_values(LABELS) if seed < 6 else table.sample(frac=1, random_state=seed)
    if has_counter:
        table.insert(0, generator.choice(["No", "Rank", "patient_no"]), range(1, len(table) + 1))
    settings = {"cv.stratified": bool(generator.integers(2))}
    assert macro_auc(table.reset_index(drop=True), settings, **options) < 0.55


class Spy(BaseEstimator):
    """Its first feature is the group. It fails if it is asked about a group that it has seen."""

    def __init__(self, shift=0):
        self.shift = shift

    def fit(self, X, y, groups=None):
        assert (pd.crosstab(groups, X[:, 0]) > 0).sum().max() == 1, "groups were not handed over"
        self.seen_, self.n_labels_ = set(X[:, 0]), y.shape[1]
        assert len(self.seen_) < len(X) / 2
        return self

    def decision_function(self, X):
        assert not self.seen_ & set(X[:, 0]), "a group is on both sides"
        return np.tile(X[:, [1]] + self.shift, self.n_labels_)


def grouped_data():
    """Declared groups, two of which are linked by a copy of a row."""
    table = random_table(60).assign(x=np.arange(60) % 15 + 0.5, site=np.arange(60) % 15)
    table = pd.concat([table, table[:1].assign(site=15)], ignore_index=True)
    return sb.load_dataset(table, LABELS, groups="site")


@pytest.mark.slow
@pytest.mark.parametrize("stratified", [False, True])
def test_no_group_is_on_both_sides_of_an_outer_fold_or_a_search(workspace, stratified):
    settings = {"scaling": "none", "algorithm.tuning.grid.shift": [0, 1], "cv.folds": 3}
    results = sb.benchmark(grouped_data(), Spy(), settings=settings | {"cv.stratified": stratified})
    assert (results.failures, len(results.folds)) == ({}, 3)


@pytest.mark.parametrize("search", [{}, {"algorithm.tuning.grid.shift": [0, 1]}])
def test_no_group_is_on_both_sides_in_calibration_or_for_thresholds(search):
    model = sb.train(grouped_data(), Spy(), settings={"scaling": "none", **search}, thresholds="f1")
    assert len(model.estimator_.seen_) == 15


def test_scikit_learns_search_gets_the_groups_if_its_splitter_takes_them():
    search = GridSearchCV(NEAREST, {"n_neighbors": [1, 3]}, cv=GroupKFold(3))
    assert sb.train(grouped_data(), search).estimator_.n_splits_ == 3
