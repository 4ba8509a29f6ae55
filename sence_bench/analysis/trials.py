"""From stored rows to a DataFrame that holds each fold once, with its status.

A trial is one configuration of a method on one data set under one protocol. All its folds have
the same status.
"""

import math
from collections.abc import Sequence

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import canonical_json
from sence_bench.analysis.ranking import OK, OVER_LIMIT
from sence_bench.metrics import METRICS
from sence_bench.protocol import SETTINGS, gets_tuned_timeout, n_planned
from sence_bench.results.columns import TIME
from sence_bench.results.folds_file import FoldRow
from sence_bench.results.migrations import with_hashes
from sence_bench.results.own_metrics import stored_metrics
from sence_bench.results.shipped import TUNED_TIME

# Each setting's key on the command line, by its column.
PROTOCOL = {setting.column: setting.key for setting in SETTINGS}
CONFIGURATION = ["algorithm", "base_learner", "params"]
# Another processor or library version moves a mean by about 0.001.
ROUNDING = 0.005
_TRIAL = ["dataset", "content_hash", *CONFIGURATION, *PROTOCOL, "split"]
_FOLD = ["trial", "repeat", "fold"]
_NUMBERS = ["fit_seconds", "predict_seconds", "tie_effect", "allowed", "n_train", "n_test"]
_FLAGS = ["imported", "chooses_settings", "is_own", "is_new"]
_MAY_BE_ABSENT = ["over_limit", "own_metrics", *_FLAGS, *_NUMBERS]


def fold_frame(rows: Sequence[FoldRow], limits: dict[str, float]) -> pd.DataFrame:
    """The rows of folds.csv and limits.csv, with these further columns.

    trial
        A number that the folds of one trial share.
    status
        ``OK``, one of ``OVER_LIMIT``, or else why the trial has no score. ``limits`` are a suite's
        time and memory for one fold, if any, and hold whichever limits the run itself had.
    dataset, stored_dataset
        Different arrays under one stored name become different data sets.
    test_set
        A name for the fold's test rows, which is the same for every method.
    drift, code_hashes
        For a trial that is in several files: by how much its copies' means differ, and the
        versions of the code behind them.
    """
    folds = _as_frame(rows)
    folds["trial"] = group_numbers(folds, _TRIAL)
    folds = _without_copies(folds)
    folds["status"] = _status(folds, limits)

    folds["stored_dataset"] = folds["dataset"]
    is_ambiguous = folds.groupby("dataset")["content_hash"].transform("nunique") > 1
    with_hash = folds["dataset"] + " [" + folds["content_hash"].str[:6] + "]"
    folds["dataset"] = folds["dataset"].mask(is_ambiguous, with_hash)

    # Without shuffling, every repeat tests the rows of the first one again.
    is_reshuffled = folds["shuffle"].astype(bool) & (folds["n_folds"] > 1)
    in_first_repeat = folds.groupby(["trial", "fold"])["fold_hash"].transform("first")
    folds["test_set"] = folds["fold_hash"].where(is_reshuffled, in_first_repeat)
    return folds


def group_numbers(frame: pd.DataFrame, columns: list[str]) -> pd.Series:
    """A number for each row, shared by the rows that are equal in these columns."""
    return frame.groupby(columns, dropna=False, sort=False).ngroup()


def reshuffled_datasets(folds: pd.DataFrame) -> list[str]:
    """The data sets on which two or more trials test each row in several shuffled repeats."""
    is_reshuffled = folds.groupby("trial")["test_set"].transform("nunique") > folds["n_folds"]
    n_trials = folds[is_reshuffled].groupby("dataset")["trial"].nunique()
    return list(n_trials.index[n_trials > 1])


def _as_frame(rows: Sequence[FoldRow]) -> pd.DataFrame:
    """The rows as a DataFrame. Settings stay objects, so 1 is not shown as 1.0, nor None as NaN."""
    frame = pd.DataFrame(with_hashes(rows), dtype=object)
    frame = frame.reindex(columns=frame.columns.union(_MAY_BE_ABSENT, sort=False))
    frame["params"] = frame["params"].map(canonical_json)
    frame[_FLAGS] = frame[_FLAGS].eq(True)
    for name, metric in stored_metrics(rows).items():
        # In a file without this metric, a column of its name is the user's own text.
        cells = (row.get(name) for row in rows)
        frame[metric.column] = [cell if isinstance(cell, float) else math.nan for cell in cells]
    return frame.astype(dict.fromkeys(frame.columns.intersection([*METRICS, *_NUMBERS]), float))


def _without_copies(folds: pd.DataFrame) -> pd.DataFrame:
    """A trial that is in several files counts once, from the first file that has all its folds.

    If the copies differ by more than rounding can explain, each file's trials of that
    configuration stay apart.
    """
    _check_no_conflict(folds)
    folds = folds.drop_duplicates([*_FOLD, "from"]).copy()
    folds["drift"] = folds["trial"].map(_drifts(folds)).fillna(0)
    is_apart = folds.groupby(CONFIGURATION)["drift"].transform("max") > ROUNDING
    folds["drift"] = folds["drift"].mask(is_apart, 0)
    folds["trial"] = group_numbers(
        folds.assign(file=folds["from"].where(is_apart)), ["trial", "file"]
    )
    folds["code_hashes"] = folds["trial"].map(folds.groupby("trial")["code_hash"].agg(frozenset))

    n_in_file = folds.groupby(["trial", "from"])["fold"].transform("size")
    folds["is_partial"] = (n_in_file < _n_planned(folds)) | folds["over_limit"].notna()
    folds = folds.sort_values([*_FOLD, "is_partial"]).drop_duplicates(_FOLD)
    return folds.drop(columns="is_partial").reset_index(drop=True)


def _check_no_conflict(folds: pd.DataFrame) -> None:
    place = [*_FOLD, "from"]
    distinct = folds.drop_duplicates([*place, *folds.columns.intersection(list(METRICS))])
    conflicts = distinct[distinct.duplicated(place)]
    if not conflicts.empty:
        fold = conflicts.iloc[0]
        raise InputError(
            f"{fold['from']}: a fold of {fold['algorithm']} on {fold['dataset']} is listed twice "
            "with different results"
        )


def _drifts(folds: pd.DataFrame) -> pd.Series:
    """By trial, the largest difference between two files in a metric's mean over shared folds."""
    metrics = list(folds.columns.intersection(list(METRICS)))
    copies = folds.loc[folds.duplicated(_FOLD, keep=False), [*_FOLD, "from", *metrics]]
    if copies.empty:
        return pd.Series(dtype=float)
    pairs = copies.merge(copies, on=_FOLD, suffixes=("", " again"))
    again = pairs[[f"{name} again" for name in metrics]].to_numpy()
    pairs[metrics] = (pairs[metrics] - again).fillna(0)
    means = pairs.groupby(["trial", "from", "from again"])[metrics].mean()
    return means.abs().max(axis=1).groupby("trial").max()


def _n_planned(folds: pd.DataFrame) -> pd.Series:
    settings = folds.drop_duplicates("trial").set_index("trial")
    planned = {trial: n_planned(own) for trial, own in settings[list(PROTOCOL)].iterrows()}
    return folds["trial"].map(planned)


def _status(folds: pd.DataFrame, limits: dict[str, float]) -> pd.Series:
    """The status of each fold's trial. A later rule overrides an earlier one."""
    trials = folds.groupby("trial")
    status = pd.Series(OK, folds.index, dtype=object)
    status[trials["code_hash"].transform("nunique") > 1] = "mixed code versions"

    n_folds = trials["fold"].transform("size")
    planned = _n_planned(folds)
    counts = n_folds.astype(str) + " of " + planned.astype(str) + " folds"
    status = status.mask(n_folds < planned, counts)

    allowed = pd.DataFrame(limits, folds.index, columns=list(OVER_LIMIT), dtype=float)
    if limits:
        is_tuned = folds["params"].str.contains('"tuning":', regex=False)
        gets_longer = list(map(gets_tuned_timeout, folds["algorithm"], is_tuned))
        allowed.loc[gets_longer, TIME] = limits[TUNED_TIME]
    is_slow = folds["fit_seconds"] + folds["predict_seconds"] > allowed[TIME]
    status[is_slow.groupby(folds["trial"]).transform("any")] = OVER_LIMIT[TIME]
    for fold in folds[folds["over_limit"].notna()].itertuples():
        is_tighter = fold.allowed < allowed[fold.over_limit][fold.Index]
        over = "stopped early" if is_tighter else f"out of {fold.over_limit}"
        status[folds["trial"] == fold.trial] = over
    return status
