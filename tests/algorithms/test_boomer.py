import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from sence_bench import BOOMER
from tests.algorithms.configs import require_extra
from tests.algorithms.toy import toy_problem

require_extra(*BOOMER._extra)
from mlrl.boosting import BoomerClassifier  # noqa: E402


def test_equals_the_library_at_its_own_defaults():
    X, Y = toy_problem(100, 6, 4)
    model = BOOMER(random_state=0).fit(X[:70], Y[:70])
    library = BoomerClassifier(
        random_state=model.estimator_.random_state, parallel_rule_refinement="false"
    ).fit(X[:70], Y[:70])
    assert_allclose(model.predict_proba(X[70:]), library.predict_proba(X[70:]), atol=1e-6)
    assert_array_equal(model.predict(X[70:]), library.predict(X[70:]))


def test_constant_features_change_nothing():
    X, Y = toy_problem(100, 6, 4)
    padded = np.hstack([np.ones((100, 500)), X])
    plain, other = (BOOMER(50, random_state=0).fit(x, Y).predict_proba(x) for x in (X, padded))
    assert plain.std(axis=0).min() > 0.05
    assert_array_equal(other, plain)
