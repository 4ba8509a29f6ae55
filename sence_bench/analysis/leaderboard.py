"""The leaderboard: every method ranked on the same data sets of a suite."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import listed
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.ranking import HAS_RESULT, OK, THRESHOLD_FREE, Ranking, standings
from sence_bench.analysis.study import compare_folds
from sence_bench.results.folds_file import FoldRow
from sence_bench.results.shipped import suite_algorithms, with_shipped

_OF_LABELS = ("micro_f1_break_even", "macro_f1_break_even", "hamming_loss", "micro_f1", "macro_f1")


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """``standings`` has the columns of ``ranking.standings``, those of the entries, and two more.

    seconds, machine
        The time to train on one fold, as the median over the data sets, and where it was taken.
        NaN and empty if there is no such time.
    """

    suite: str
    comparison: Comparison  # of the ranked methods on the ranked data sets
    rankings: list[Ranking]  # those that order the table
    standings: pd.DataFrame

    @property
    def other_rankings(self) -> list[Ranking]:
        return [ranking for ranking in self.comparison.rankings if ranking not in self.rankings]

    @property
    def machines(self) -> list[str]:
        """The machines on which methods were timed. The first timed most of the shipped ones."""
        timed = self.standings.dropna(subset="seconds")
        n_shipped = (~timed["is_own"]).groupby(timed["machine"]).sum()
        return list(n_shipped.sort_values(ascending=False, kind="stable").index)


def make_leaderboard(
    own: Sequence[FoldRow], suite: str, options: ReportOptions, with_tuned: bool = True
) -> Leaderboard:
    """Rank the shipped methods of a suite, and the user's ``own`` among them.

    The data sets are those of the user's algorithm that has the most; without one, those of the
    shipped algorithm that has the most. A method with no result on one of them is not ranked.
    """
    rows, notes = with_shipped(own, suite)
    rows = [row for row in rows if with_tuned or "tuning" not in row["params"]]
    ordering = options.metrics or THRESHOLD_FREE
    metrics = [*ordering, *_OF_LABELS]
    every = compare_folds(rows, [], replace(options, shipped=suite, metrics=metrics), notes)

    has_result = every.status.isin(HAS_RESULT)
    candidates = has_result[every.own_methods or every.methods]
    by_algorithm = candidates.T.groupby(every.entries["algorithm"]).any()
    has_result = has_result[by_algorithm.loc[by_algorithm.sum(axis=1).idxmax()]]
    methods = list(has_result.columns[has_result.all()])
    datasets = list(has_result.index)
    if not (methods and datasets):
        raise InputError(f"no method has finished the data sets; run experiment={suite} again")
    if options.control and every.control not in methods:
        raise InputError(f"the control, {every.control}, lacks some data sets; see --datasets")
    comparison = replace(
        every.among(methods, datasets),
        entries=every.entries.loc[methods],
        is_control_named=every.named_control in methods,
        notes=every.notes + _left_out_notes(every, has_result, suite),
    )
    complete = [r for r in comparison.rankings if r.datasets and r.methods == methods]
    rankings = [ranking for ranking in complete if ranking.metric.name in ordering]
    if not rankings:
        raise InputError("no data set has these metrics for every method")
    comparison.notes.extend(
        replace(comparison, metrics=every.metrics[: len(ordering)]).left_out_notes
    )
    table = standings(rankings).join(comparison.entries).join(_times(comparison))
    return Leaderboard(suite, comparison, rankings, table)


def _times(comparison: Comparison) -> pd.DataFrame:
    """Each method's median time to train, unless it was timed on several machines.

    Running out of time or memory counts as slower than any time.
    """
    folds = comparison.folds
    seconds = comparison.by_cell("fit_seconds").mask(comparison.status != OK, math.inf)
    medians = seconds.median(skipna=False)
    machines = folds[folds["status"] == OK].groupby("method")["machine"]
    machine = machines.first().where(machines.nunique() == 1).reindex(comparison.methods)
    is_timed = machine.notna() & (machine != "") & (medians < math.inf)
    return pd.DataFrame(
        {"seconds": medians.where(is_timed), "machine": machine.where(is_timed, "")}
    )


def _left_out_notes(every: Comparison, has_result: pd.DataFrame, suite: str) -> list[str]:
    notes = []
    n_datasets = len(has_result)
    if unfinished := [name for name in every.datasets if name not in has_result.index]:
        notes.append(f"These data sets are unfinished, and are left out: {listed(unfinished, 20)}.")
    counts = has_result.sum().items()
    if short := [f"{name} ({n} of {n_datasets})" for name, n in counts if n < n_datasets]:
        notes.append(f"Not ranked, because they lack some of the data sets: {listed(short, 40)}.")
    present = set(every.entries["algorithm"])
    if absent := [name for name in suite_algorithms(suite) if name not in present]:
        notes.append(f"Methods of {suite} that are not shown: {listed(absent)}.")
    return notes
