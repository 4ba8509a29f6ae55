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


def input_of(estimator: Any) -> Input:
    if getattr(estimator, "takes_table", False) or _chooses_columns_by_name(estimator):
        return Input.TABLE
    if hasattr(estimator, "_takes_sparse"):  # ours all accept a sparse matrix, but some fill it in
        return Input.SPARSE if estimator._takes_sparse else Input.DENSE
    try:
        return Input.SPARSE if get_tags(estimator).input_tags.sparse else Input.DENSE
    except AttributeError:  # it, or a part of it, is not built on scikit-learn's BaseEstimator
        return Input.DENSE


def can_use(estimator: Any, argument: str) -> bool:
    """Whether its ``fit`` does something with ``known``, ``groups`` or ``column_kinds``."""
    if argument == "known" and hasattr(estimator, "_leaves_out_unknown"):
        return estimator._leaves_out_unknown
    if argument == "groups" and hasattr(estimator, "_run_search"):
        # scikit-learn's searches take them on behalf of a splitter such as GroupKFold.
        return "Group" in type(estimator.cv).__name__
    return has_fit_parameter(estimator, argument)


def _chooses_columns_by_name(estimator: Any) -> bool:
    """Whether it starts with a ``ColumnTransformer`` that could not work on a matrix."""
    if isinstance(estimator, Pipeline):
        return _chooses_columns_by_name(estimator.steps[0][1])
    if not isinstance(estimator, ColumnTransformer):  # a search or a wrapper may hold the pipeline
        inner = getattr(estimator, "estimator", None)
        return inner is not None and _chooses_columns_by_name(inner)
    keys: list[Any] = []
    for _, _, columns in estimator.transformers:
        keys += columns if isinstance(columns, list | tuple) else [columns]
    return any(isinstance(key, str) or callable(key) for key in keys)
