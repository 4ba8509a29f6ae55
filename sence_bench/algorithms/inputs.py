"""What an estimator can be given: which form of the features, groups, and unknown labels."""

from enum import Enum, auto
from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter


class Input(Enum):
    DENSE = auto()
    SPARSE = auto()  # or dense, if the data is
    TABLE = auto()  # the DataFrame, neither encoded nor scaled


def is_ours(estimator: Any) -> bool:
    return type(estimator).__module__.startswith("sence_bench.")


def input_of(estimator: Any) -> Input:
    """The form of the features that it should get."""
    first = _first_step(estimator)
    if getattr(estimator, "takes_table", False) or _chooses_columns_by_name(first):
        return Input.TABLE
    # All our methods accept a sparse matrix, as their tags say, but some only make it dense.
    if hasattr(estimator, "_takes_sparse"):
        return Input.SPARSE if estimator._takes_sparse else Input.DENSE
    if not getattr(first, "_takes_sparse", True):
        return Input.DENSE
    try:
        return Input.SPARSE if get_tags(estimator).input_tags.sparse else Input.DENSE
    except AttributeError:  # it, or a part of it, is not built on scikit-learn's BaseEstimator
        return Input.DENSE


def can_use(estimator: Any, argument: str) -> bool:
    """Whether its ``fit`` does something with ``known``, ``groups`` or ``column_kinds``."""
    return keyword_for(estimator, argument) is not None


def keyword_for(estimator: Any, argument: str) -> str | None:
    """The keyword by which its ``fit`` takes the argument, or None if it has no use for it."""
    if argument == "known" and hasattr(estimator, "_leaves_out_unknown"):
        return argument if estimator._leaves_out_unknown else None
    if argument == "groups" and hasattr(estimator, "_run_search"):
        # scikit-learn's searches take them on behalf of a splitter such as GroupKFold.
        return argument if "Group" in type(estimator.cv).__name__ else None
    if has_fit_parameter(estimator, argument):
        return argument
    if isinstance(estimator, Pipeline):
        return _keyword_for_last_step(estimator, argument)
    return None


def _keyword_for_last_step(pipeline: Pipeline, argument: str) -> str | None:
    """A pipeline passes ``name__argument`` on to the step of that name."""
    *earlier, (name, last) = pipeline.steps
    if argument == "column_kinds" and earlier:  # they may change the columns
        return None
    if any(hasattr(step, "fit_resample") for _, step in earlier):  # it changes the rows
        return None
    keyword = keyword_for(last, argument)
    return None if keyword is None else f"{name}__{keyword}"


def _first_step(estimator: Any) -> Any:
    """The part that sees the features first, within any pipelines, searches and wrappers."""
    if isinstance(estimator, Pipeline):
        return _first_step(estimator.steps[0][1])
    wrapped = getattr(estimator, "estimator", None)
    return estimator if wrapped is None else _first_step(wrapped)


def _chooses_columns_by_name(step: Any) -> bool:
    """Whether it is a ``ColumnTransformer`` that could not work on a matrix."""
    if not isinstance(step, ColumnTransformer):
        return False
    keys: list[Any] = []
    for _, _, columns in step.transformers:
        keys += columns if isinstance(columns, list | tuple) else [columns]
    return any(isinstance(key, str) or callable(key) for key in keys)
