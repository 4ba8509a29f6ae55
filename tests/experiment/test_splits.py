import numpy as np
import pytest
from sklearn.model_selection import KFold, RepeatedKFold

from sence_bench.experiment.splits import outer_folds
from sence_bench.model.rows import Rows
from sence_bench.protocol import Protocol

Y = (np.random.default_rng(0).random((103, 4)) < [0.5, 0.3, 0.1, 0.05]).astype(int)


def as_lists(split, labels=Y):
    repeats = outer_folds(split, Rows(labels, labels))
    return [fold.test.tolist() for repeat in repeats for fold in repeat]


def test_folds_are_scikit_learns():
    shuffled = RepeatedKFold(n_splits=10, n_repeats=3, random_state=7).split(Y)
    assert as_lists(Protocol(n_repeats=3, cv_seed=7)) == [test.tolist() for _, test in shuffled]
    assert as_lists(Protocol(shuffle=False)) == [test.tolist() for _, test in KFold(10).split(Y)]


@pytest.mark.parametrize("shuffle", [True, False])
@pytest.mark.parametrize("labels", [Y, Y[:, 2:3]], ids=["four labels", "one label"])
def test_stratified_folds_repeat_and_share_out_the_rarest_label(shuffle, labels):
    split = Protocol(n_folds=5, stratified=True, shuffle=shuffle, cv_seed=3)
    folds = as_lists(split, labels)
    assert folds == as_lists(split, labels)
    assert sorted(row for rows in folds for row in rows) == list(range(len(Y)))
    rarest = labels[:, labels.sum(axis=0).argmin()]
    assert np.ptp([rarest[rows].sum() for rows in folds]) <= 1


@pytest.mark.parametrize("stratified", [True, False])
def test_more_repeats_leave_the_first_as_it_is(stratified):
    twice = as_lists(Protocol(n_repeats=2, stratified=stratified))
    assert twice[:10] == as_lists(Protocol(stratified=stratified))
    assert twice[:10] != twice[10:]


def test_a_fold_trains_on_all_other_rows():
    (folds,) = outer_folds(Protocol(shuffle=False), Rows(Y, Y))
    expected = [train.tolist() for train, _ in KFold(10).split(Y)]
    assert [fold.train.tolist() for fold in folds] == expected
