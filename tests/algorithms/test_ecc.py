import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import ClassifierChain
from sklearn.svm import SVC

from sence_bench import ECC
from sence_bench._utils.errors import InputError
from tests.algorithms.toy import toy_problem

X, Y = toy_problem(120, 6, 5)


def test_equals_the_mean_of_scikit_learns_chains():
    model = ECC(3, LogisticRegression(), random_state=0).fit(X[:90], Y[:90])
    expected = [
        ClassifierChain(LogisticRegression(), order=chain.order)
        .fit(X[chain.rows], Y[chain.rows])
        .predict_proba(X[90:])
        for chain in model.chains_
    ]
    assert_allclose(model.predict_proba(X[90:]), np.mean(expected, axis=0), atol=1e-9)


def test_each_chain_has_its_own_order_and_bootstrap_sample():
    chains = ECC(base_learner="cart", random_state=0).fit(X, Y).chains_
    assert len({tuple(chain.order) for chain in chains}) > 5
    assert len({tuple(chain.rows) for chain in chains}) == 10
    assert {len(chain.rows) for chain in chains} == {120}
    distinct = np.mean([len(set(chain.rows)) for chain in chains]) / 120
    assert distinct == pytest.approx(1 - np.exp(-1), abs=0.03)


def test_a_rows_repeats_stay_in_one_of_platts_folds():
    """A kernel machine learns noise by heart. If repeats crossed the folds, it would be trusted."""
    noise = np.random.default_rng(0).integers(2, size=(120, 2))
    model = ECC(2, SVC(gamma=100), random_state=0).fit(X[:90], noise[:90])
    assert np.abs(model.predict_proba(X[:90]) - 0.5).mean() < 0.15


def test_too_many_models_are_refused_before_any_is_fitted():
    with pytest.raises(InputError, match="lower n_chains"):
        ECC(10**6).fit(X, Y)
