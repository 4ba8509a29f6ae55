import subprocess
import sys

import pytest
from hydra.utils import instantiate
from numpy.testing import assert_array_equal

from sence_bench import CLR, LIFT, MLSF, LinearSVM, RAkEL, ScikitMultilearn
from sence_bench.algorithms.base_learner import fit_binary, fresh_learner
from sence_bench.splitting import Splitter
from tests.algorithms.configs import BASE_LEARNERS, config
from tests.algorithms.toy import toy_problem

X, Y = toy_problem(40, 5, 3)


@pytest.mark.parametrize("name", BASE_LEARNERS)
def test_a_name_means_the_same_in_python_as_in_a_run(name):
    from_config = instantiate(config(name, "base_learner"))
    by_name, by_config = (fresh_learner(learner, 100, seed=0) for learner in (name, from_config))
    assert (type(by_name), by_name.get_params()) == (type(by_config), by_config.get_params())


def test_libsvm_cannot_cycle_for_ever():
    assert fresh_learner("libsvm", 100, seed=0).max_iter == 10**7


def scores(model):
    return model.fit(X, Y).decision_function(X)


def test_set_params_reaches_a_learner_given_by_name():
    expected = scores(LIFT(base_learner=LinearSVM(C=2), random_state=0))
    assert_array_equal(scores(LIFT(random_state=0).set_params(base_learner__C=2)), expected)
    assert fresh_learner("svm", 100, seed=0).C == 1


@pytest.mark.parametrize("method", [LIFT, MLSF, CLR, RAkEL, ScikitMultilearn])
def test_a_name_and_its_parameters_can_be_set_together(method):
    model = method().set_params(base_learner="knn", base_learner__n_neighbors=3)
    assert model.get_params()["base_learner__n_neighbors"] == 3


def test_the_svm_is_fitted_with_its_own_seed_if_it_has_one():
    y = Y[:, 0].astype(bool)
    alone = LinearSVM(random_state=5).fit(X, y).decision_function(X)
    for seed in (0, 1):
        assert_array_equal(
            fit_binary(LinearSVM(random_state=5), X, y, Splitter(len(y)), seed).log_odds(X), alone
        )
    first, second = (
        scores(LIFT(base_learner=LinearSVM(random_state=seed), random_state=0)) for seed in (5, 6)
    )
    assert abs(first - second).max() > 0.01


@pytest.mark.slow
def test_a_plain_fit_imports_no_other_learner():
    script = (
        "import sys, numpy, sence_bench\n"
        "sence_bench.SENCE().fit(numpy.eye(4), [[0], [0], [1], [1]])\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "sence_bench.solvers.svm" in loaded
    unwanted = {f"sklearn.{name}" for name in ("linear_model", "neighbors", "svm", "tree")}
    assert not unwanted & set(loaded)
