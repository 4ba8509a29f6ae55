"""The method within a pipeline or a search, whose needs for scaling are the wrapper's too."""

from typing import Any

from sklearn.pipeline import Pipeline

from sence_bench.experiment.code_identity import targets_in
from sence_bench.model.building import Config, build, constructor_of


def leading_class(config: Config) -> Any:
    """The class that gets the features first: a pipeline's first step, or a search's estimator."""
    constructor = constructor_of(config)
    is_scikit_learns = constructor.__module__.startswith("sklearn.")
    if "_instance_" in config:
        return type(_unwrapped(config["_instance_"].get()))
    if not is_scikit_learns or len(list(targets_in(config))) == 1:
        return constructor
    try:
        return type(_unwrapped(build(config, seed=0)))
    except Exception:  # the check of the method will meet the same fault, and explain it
        return constructor


def _unwrapped(estimator: Any) -> Any:
    if isinstance(estimator, Pipeline):
        steps = [step for _, step in estimator.steps if step not in (None, "passthrough")]
        return _unwrapped(steps[0]) if steps else estimator
    if hasattr(estimator, "_run_search"):  # one of scikit-learn's searches
        return _unwrapped(estimator.estimator)
    return estimator
