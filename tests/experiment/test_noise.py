import numpy as np
import pytest

import sence_bench as sb
from sence_bench.experiment.noise import noisy_labels
from sence_bench.protocol import Protocol

Y = (np.random.default_rng(0).random((4000, 6)) < [0.9, 0.5, 0.3, 0.3, 0.3, 0.1]).astype(int)
Y[0], Y[1] = 0, 1


def noisy(kind, level=None, fold=0, **more):
    return noisy_labels(Y, Protocol(noise_kind=kind, noise_level=level, **more), 0, fold)


def test_each_kind_has_its_rate():
    missing, flipped = noisy("missing", 0.3), noisy("flip", 0.2)
    assert not missing[Y == 0].any()
    assert missing[Y == 1].mean() == pytest.approx(0.7, abs=0.015)
    assert (flipped[Y == 0].mean(), flipped[Y == 1].mean()) == pytest.approx((0.2, 0.8), abs=0.015)
    partial, single = noisy("partial", 2), noisy("single")
    assert partial[Y == 1].all()
    np.testing.assert_array_equal(partial.sum(axis=1), np.minimum(Y.sum(axis=1) + 2, 6))
    assert not single[Y == 0].any()
    np.testing.assert_array_equal(single.sum(axis=1), Y.any(axis=1))
    uniform = (Y / np.maximum(Y.sum(axis=1, keepdims=True), 1)).mean(axis=0)
    assert single.mean(axis=0) == pytest.approx(uniform, abs=0.02)
    np.testing.assert_array_equal(noisy("missing", 0), Y)


def test_the_draw_depends_on_the_split_and_not_on_the_models_seed():
    assert (noisy("flip", 0.2) == noisy("flip", 0.2, seed=1)).all()
    assert (noisy("flip", 0.2) != noisy("flip", 0.2, cv_seed=1)).any()
    assert (noisy("flip", 0.2) != noisy("flip", 0.2, fold=1)).any()


class Spy:
    def __init__(self, log, alpha=0):
        self.log, self.alpha = log, alpha

    def fit(self, X, Y):
        with open(self.log, "a") as log:  # noqa: PTH123
            print(len(Y), Y.sum(), file=log)

    def decision_function(self, X):
        return X[:, :3]


@pytest.mark.slow
def test_all_methods_and_inner_folds_see_the_same_noise_and_the_test_rows_none(workspace):
    settings = {"cv.folds": 3, "noise.kind": "single"}
    sb.benchmark("toy.arff", {"A": Spy("a.log"), "B": Spy("b.log")}, settings=settings)
    grid = {"algorithm.tuning": {"grid": {"alpha": [0, 1]}, "folds": 2}}
    sb.benchmark("toy.arff", {"C": Spy("c.log")}, settings=settings | grid)
    a, b, c = (np.loadtxt(f"{name}.log") for name in "abc")
    assert a.tolist() == b.tolist() == c[4::5].tolist()
    assert (c[:, 1] <= c[:, 0]).all()  # the clean rows have 1.5 labels each
    assert (c[0::5] + c[2::5]).tolist() == a.tolist()
    clean = sb.load_dataset("toy.arff").Y
    for record in map(np.load, workspace.records()):
        np.testing.assert_array_equal(record["truth"], clean[record["test_rows"]])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("noise.level=0.3", "takes no noise.level"),
        ("noise.kind=missing", "noise.level must be"),
        ("noise.kind=flip noise.level=30", "at most 1"),
        ("noise.kind=partial noise.level=0.5", "whole number"),
    ],
)
def test_a_level_must_suit_its_kind(workspace, words, message):
    result = workspace.run(*words.split())
    assert (result.status, message in result.err) == (2, True)


@pytest.mark.slow
def test_noisy_results_are_not_set_beside_the_published(workspace, real_data):
    words = ["dataset=flags", "algorithm=llsf", "-m", "noise.kind=missing", "noise.level=0.1,0.3"]
    assert "published" not in workspace.run(*words).out
    page = sb.load_results("out").report(metrics=["coverage"]).read_text(encoding="utf-8")
    assert "Against the paper" not in page
    assert "Curves over noise.level" in page
