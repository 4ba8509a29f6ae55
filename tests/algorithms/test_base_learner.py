import pytest
from hydra.utils import instantiate

from sence_bench.algorithms.base_learner import fresh_learner
from tests.algorithms.configs import BASE_LEARNERS, config


@pytest.mark.parametrize("name", BASE_LEARNERS)
def test_a_name_means_the_same_in_python_as_in_a_run(name):
    from_config = instantiate(config(name, "base_learner"))
    by_name, by_config = (fresh_learner(learner, 100, seed=0) for learner in (name, from_config))
    assert (type(by_name), by_name.get_params()) == (type(by_config), by_config.get_params())


def test_libsvm_cannot_cycle_for_ever():
    assert fresh_learner("libsvm", 100, seed=0).max_iter == 10**7
