"""Training conditions: the values of the settings that change what a method is trained on.

A method with 30% of its labels missing says nothing about a rival with 60% missing. So methods
are ranked and tested only under one condition.
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from sence_bench.analysis.trials import CONFIGURATION, PROTOCOL

KIND, LEVEL, SHARE = "noise.kind", "noise.level", "cv.train_share"
# These change the training labels or the number of training rows.
_AMOUNT_AND_QUALITY = (KIND, LEVEL, SHARE, "cv.folds")
# These choose other training rows, or on many data sets the very same. They count if swept.
_CHOICE_OF_ROWS = ("cv.copies", "cv.shuffle", "cv.stratified", "cv.seed")
CONDITION_KEYS = (*_AMOUNT_AND_QUALITY, *_CHOICE_OF_ROWS)
_COLUMNS = {key: column for column, key in PROTOCOL.items()}


def training_settings(fold: Mapping[str, Any]) -> dict[str, Any]:
    """A fold's value of each of ``CONDITION_KEYS``. Level 0 of any kind of noise is no noise."""
    settings = {key: fold[_COLUMNS[key]] for key in CONDITION_KEYS}
    if settings[KIND] != "single" and not settings[LEVEL]:
        settings |= {KIND: "none", LEVEL: None}
    if not settings["cv.shuffle"]:
        settings["cv.seed"] = None  # the folds do not depend on it
    return settings


def condition_name(settings: Mapping[str, Any]) -> str:
    """Such as ``noise.kind=missing, noise.level=0.3``."""
    given = {key: value for key, value in settings.items() if value is not None}
    return ", ".join(f"{key}={_as_text(value)}" for key, value in given.items())


def with_conditions(folds: pd.DataFrame) -> pd.DataFrame:
    """The folds with the column ``condition``, whose categories start with clean and full data.

    A condition is named by the settings that differ on some data set, so it may be empty.
    """
    trials = folds.drop_duplicates("trial").set_index("trial")
    settings = [training_settings(trial) for trial in trials.to_dict("records")]
    values = pd.DataFrame(settings, trials.index, dtype=object)
    varying = [key for key in CONDITION_KEYS if len({own[key] for own in settings}) > 1]
    one_method = [trials[column] for column in ("dataset", *CONFIGURATION)]
    keys = []
    for key in varying:
        groups = one_method if key in _CHOICE_OF_ROWS else trials["dataset"]
        if values[key].groupby(groups).nunique(dropna=False).max() > 1:
            keys.append(key)

    def name(own: dict[str, Any]) -> str:
        return condition_name({key: own[key] for key in keys})

    names = pd.Series(map(name, settings), trials.index)
    in_order = list(dict.fromkeys(map(name, sorted(settings, key=_order))))
    return folds.assign(condition=pd.Categorical(folds["trial"].map(names), in_order))


def has_several_conditions(folds: pd.DataFrame) -> bool:
    """Whether the folds of some data set differ in their training condition."""
    return bool(folds.groupby("dataset")["condition"].nunique().max() > 1)


def _order(settings: dict[str, Any]) -> tuple[Any, ...]:
    noise = (settings[KIND] != "none", settings[KIND], settings[LEVEL] or 0)
    folds = (settings["cv.folds"], settings["cv.seed"] or 0)
    return *noise, -settings[SHARE], *folds, condition_name(settings)


def _as_text(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value).lower()
