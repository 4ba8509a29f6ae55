"""Every config in conf/algorithm, and the estimators that they describe."""

import inspect
import os
from functools import cache

import pytest
from hydra import compose, initialize_config_dir
from hydra.utils import get_class, instantiate
from omegaconf import OmegaConf

from sence_bench._utils.resources import CONF_DIR
from sence_bench.algorithms.base import is_installed
from sence_bench.config.imported import IMPORTED

RESERVED = ("_title_", "tuning", "default_base_learner")
NAMES = sorted({path.stem for path in (CONF_DIR / "algorithm").glob("*.yaml")} - {IMPORTED})
BASE_LEARNERS = sorted(path.stem for path in (CONF_DIR / "base_learner").glob("*.yaml"))
# The tests fit each method some hundred times, so these get fewer members or epochs.
SMALLER = {
    "forest": {"n_estimators": 3},
    "random_forest": {"n_estimators": 10},
    "forest_per_label": {"n_estimators": 10},
    "extra_trees": {"n_estimators": 10},
    "ensemble": {
        "members": [
            {"_target_": "sence_bench.LOOStack"},
            {"_target_": "sence_bench.RBFSVM", "calibrate": False},
        ],
    },
    "ecc": {"n_chains": 2},
    "boomer": {"max_rules": 50},
    "mlp": {"max_epochs": 5},
    "dela": {"max_epochs": 5},
    "clif": {"max_epochs": 5},
}


@cache
def config(name, group="algorithm"):
    with initialize_config_dir(str(CONF_DIR / group), version_base=None):
        return OmegaConf.to_container(compose(name), resolve=True)


def arguments(name):
    return {key: value for key, value in config(name).items() if key not in RESERVED}


def constructor(name):
    return inspect.signature(get_class(config(name)["_target_"])).parameters


def require_extra(extra, module):
    """Skip the test if the extra is not installed, or fail if `make test EXTRAS=…` asked for it."""
    if not is_installed(module):
        if extra in os.environ.get("EXTRAS", "").split(","):
            pytest.fail(f"the extra {extra} did not install {module}")
        pytest.skip(f"needs the extra {extra}", allow_module_level=True)


def build(name, base_learner=None, seed=0):
    """The estimator as a run would make it, without tuning and at its ``SMALLER`` size."""
    estimator = instantiate(arguments(name) | SMALLER.get(name, {}), _convert_="all")
    if estimator._extra:
        require_extra(*estimator._extra)
    if "random_state" in constructor(name):
        estimator.set_params(random_state=seed)
    if "base_learner" in constructor(name):
        learner = base_learner or config(name).get("default_base_learner", "svm")
        described = config(learner, "base_learner") | SMALLER.get(learner, {})
        estimator.set_params(base_learner=instantiate(described))
    return estimator


TUNED = [name for name in NAMES if config(name).get("tuning")]
# A config that only adds a grid to another makes the same estimator.
METHODS = [name for name in NAMES if name not in TUNED]
