"""A method either leaves unknown labels out, or refuses them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sence_bench import MLkNN
from sence_bench._utils.errors import InputError
from tests.algorithms.configs import METHODS, build
from tests.algorithms.toy import toy_problem

pytestmark = pytest.mark.usefixtures("few_trees")
X, Y = toy_problem(120, 4, 3)
KNOWN = np.random.default_rng(0).random(Y.shape) < 0.6
ALONE = ["binary_relevance", "forest_per_label", "lift", "mlknn", "sence", "sence_g", "sence_k"]
ABLE = [*ALONE, "lightgbm", "loo_stack", "loo_stack_forest", "logistic", "rbf_svm", "ensemble"]


def scores(name, labels, known, features=X):
    return build(name).fit(features, labels, known=known).decision_function(X)


@pytest.mark.parametrize("name", sorted({*METHODS} - {*ABLE}))
def test_the_others_refuse(name):
    assert not build(name)._leaves_out_unknown
    with pytest.raises(InputError, match=r"cannot leave out unknown labels.*unknown=negative"):
        build(name).fit(X, Y, known=KNOWN)


@pytest.mark.parametrize("name", ABLE)
def test_the_value_under_an_unknown_label_changes_no_score(name):
    expected = scores(name, Y, KNOWN)
    for value in (1 - Y, np.nan):
        assert_array_equal(scores(name, np.where(KNOWN, Y, value), KNOWN), expected)


@pytest.mark.parametrize("name", ABLE)
def test_unknown_labels_are_not_read_as_negative(name):
    # A calibration from a third of so few rows varies with the draw of that third.
    holds_out = name == "ensemble" or getattr(build(name), "calibrate", False)
    seeds = range(8 if holds_out else 1)
    models = [build(name, seed=seed).fit(X, Y, known=KNOWN) for seed in seeds]
    assert np.mean([model.predict_proba(X) for model in models]) == pytest.approx(
        Y.mean(), abs=0.05
    )


@pytest.mark.parametrize("name", ALONE)
def test_a_label_is_learnt_as_from_its_known_rows_alone(name):
    rows = KNOWN[:, 0]
    expected = scores(name, Y[rows, :1], None, X[rows])
    assert_allclose(scores(name, Y, KNOWN)[:, :1], expected, atol=0.02)


@pytest.mark.parametrize("name", ABLE)
def test_labels_with_no_known_row_or_one_class_get_finite_scores(name):
    known = np.column_stack([np.zeros(120, bool), Y[:, 1] == 1, Y[:, 2] == 0])
    model = build(name).fit(X, Y, groups=np.arange(120) // 2, known=known)
    assert np.isfinite(model.decision_function(X)).all()
    assert_array_equal(model.predict(X), np.tile([0, 1, 0], (120, 1)))


def test_a_mask_in_a_table_is_matched_by_name():
    labels, known = (pd.DataFrame(each, columns=[*"abc"]) for each in (Y, KNOWN))
    assert_array_equal(scores("mlknn", labels, known[[*"cab"]]), scores("mlknn", Y, KNOWN))


def test_a_mask_of_another_shape_is_refused():
    with pytest.raises(InputError, match="known must have the shape of Y"):
        MLkNN().fit(X, Y, known=KNOWN[:, :1])
