"""Every config in conf/algorithm, and the estimators that they describe."""

import inspect
import os
from functools import cache

import pytest
from hydra import compose, initialize_config_dir
from hydra.utils import get_class, instantiate
from omegaconf import OmegaConf

from sence_bench.algorithms.base import is_installed
from sence_bench.resources import CONF_DIR

RESERVED = ("_title_", "tuning", "default_base_learner")
NAMES = sorted(path.stem for path in (CONF_DIR / "algorithm").glob("*.yaml"))
BASE_LEARNERS = sorted(path.stem for path in (CONF_DIR / "base_learner").glob("*.yaml"))


@cache
def config(name, group="algorithm"):
    with initialize_config_dir(str(CONF_DIR / group), version_base=None):
        return OmegaConf.to_container(compose(name), resolve=True)


def arguments(name):
    return {key: value for key, value in config(name).items() if key not in RESERVED}


def constructor(name):
    return inspect.signature(get_class(config(name)["_target_"])).parameters


def build(name, base_learner=None, seed=0):
    """The estimator as a run would make it, without tuning.

    If the method's extra is not installed, the test skips, or fails under CI.
    """
    estimator = instantiate(arguments(name), _convert_="all")
    if estimator._extra and not is_installed(estimator._extra[1]):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"{name} needs the extra {estimator._extra[0]}")
    if "random_state" in constructor(name):
        estimator.set_params(random_state=seed)
    if "base_learner" in constructor(name):
        learner = base_learner or config(name).get("default_base_learner", "svm")
        estimator.set_params(base_learner=instantiate(config(learner, "base_learner")))
    return estimator


TUNED = [name for name in NAMES if config(name).get("tuning")]
# A config that only adds a grid to another makes the same estimator.
METHODS = [name for name in NAMES if name not in TUNED]
