"""The leaderboard: every method ranked on the same data sets of one or more suites."""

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
from sence_bench.results.shipped import SUITES, refit_command, suite_algorithms, with_shipped

# The metrics of predicted labels. They are always shown, and order the table only on request.
OF_LABELS = ("micro_f1_break_even", "macro_f1_break_even", "hamming_loss", "micro_f1", "macro_f1")


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """``standings`` has the columns of ``ranking.standings``, those of the entries, and two more.

    seconds
        The time to train on one fold, as the median over the data sets. NaN if there is none.
    is_timed_apart
        Whether any of the method's folds was timed elsewhere than on ``machine``.
    """

    suite: str  # or several, with commas
    comparison: Comparison  # of the ranked methods on the ranked data sets
    rankings: list[Ranking]  # those that order the table
    standings: pd.DataFrame
    machine: str  # the one that timed most of the shipped methods

    @property
    def other_rankings(self) -> list[Ranking]:
        """Those that do not order the table, without the metrics that no method has."""
        return [r for r in self.comparison.rankings if r.datasets and r not in self.rankings]


def make_leaderboard(
    own: Sequence[FoldRow], suite: str, options: ReportOptions, with_tuned: bool = True
) -> Leaderboard:
    """Rank the shipped methods of a suite, and the user's ``own`` among them.

    The data sets are those of the user's algorithm that has the most; without one, those of the
    shipped algorithm that has the most. A method with no result on one of them is not ranked.
    The order is by those of the chosen metrics that all the ranked methods have.
    """
    suite = _checked(suite)
    rows, notes = with_shipped(own, suite)
    rows = [row for row in rows if with_tuned or "tuning" not in row["params"]]
    ordering = options.metrics or THRESHOLD_FREE
    metrics = [*ordering, *OF_LABELS]
    every = compare_folds(rows, [], replace(options, shipped=suite, metrics=metrics), notes)

    has_result = _results_on_ranked_datasets(every)
    datasets = list(has_result.index)
    finished = list(has_result.columns[has_result.all()])
    if not (finished and datasets):
        raise InputError(f"no method has finished the data sets; run experiment={suite} again")
    if options.control and every.control not in finished:
        raise InputError(f"the control, {every.control}, lacks some data sets; see --datasets")
    unscored = _without_scores(every.among(finished, datasets), ordering, suite)
    if options.control and every.control in unscored:
        raise InputError(f"the control, {every.control}, has no {listed(ordering)}; see --metrics")
    methods = [method for method in finished if method not in unscored]

    notes = every.notes + _left_out_notes(every, has_result, unscored)
    present = set(every.entries["algorithm"])
    absent = [name for name in suite_algorithms(suite) if name not in present]
    if absent and not options.methods:
        notes.append(f"Methods of {suite} that are not shown: {listed(absent)}.")
    comparison = replace(
        every.among(methods, datasets),
        entries=every.entries.loc[methods],
        is_control_named=every.named_control in methods,
        notes=notes,
    )
    complete = [r for r in comparison.rankings if r.datasets and r.methods == methods]
    rankings = [ranking for ranking in complete if ranking.metric.name in ordering]
    if not rankings:
        raise InputError("no data set has one of these metrics for every method; see --methods")
    notes += replace(comparison, metrics=[r.metric for r in rankings]).left_out_notes
    machine = _main_machine(comparison)
    table = standings(rankings).join(comparison.entries).join(_times(comparison, machine))
    return Leaderboard(suite, comparison, rankings, table, machine)


def _checked(suite: str) -> str:
    names = dict.fromkeys(name.strip() for name in suite.split(","))
    for name in names:
        if name not in SUITES:
            raise InputError(
                f"no suite {name!r}; choose from {', '.join(SUITES)}, or pool several with commas"
            )
    return ",".join(names)


def _results_on_ranked_datasets(every: Comparison) -> pd.DataFrame:
    """The data sets to rank on, by all methods: whether there is a result."""
    has_result = every.status.isin(HAS_RESULT)
    candidates = has_result[every.own_methods or every.methods]
    by_algorithm = candidates.T.groupby(every.entries["algorithm"]).any()
    widest = by_algorithm.sum(axis=1).idxmax()
    return has_result[by_algorithm.loc[widest]]


def _without_scores(comparison: Comparison, metrics: Sequence[str], suite: str) -> list[str]:
    """The finished methods that have none of the metrics. Some shipped method must have one."""
    has_score = pd.concat([comparison.means[name] for name in metrics]).notna().any()
    has_finished = (comparison.status == OK).any()
    is_shipped = ~comparison.entries.loc[comparison.methods, "is_own"]
    if (is_shipped & has_finished).any() and not (is_shipped & has_score).any():
        algorithms = comparison.entries.loc[is_shipped.index[is_shipped], "algorithm"].unique()
        command = refit_command(suite, list(algorithms))
        raise InputError(
            f"the shipped {suite} results have no {listed(metrics)} for these methods; "
            f"`{command}` refits them, and `sence-bench report` then ranks them"
        )
    return list(has_score.index[has_finished & ~has_score])


def _main_machine(comparison: Comparison) -> str:
    trials = comparison.trials
    timed = trials[(trials["status"] == OK) & trials["fit_seconds"].notna()]
    shipped = timed[~timed["is_own"]]
    machines = (timed if shipped.empty else shipped)["machine"]
    return "" if machines.empty else machines.mode().iloc[0]


def _times(comparison: Comparison, machine: str) -> pd.DataFrame:
    """Each method's median time to train. A passed limit counts as slower than any time."""
    seconds = comparison.by_cell("fit_seconds").mask(comparison.status != OK, math.inf)
    medians = seconds.median(skipna=False)
    folds = comparison.folds
    is_elsewhere = (folds["status"] == OK) & (folds["machine"] != machine)
    is_timed_apart = is_elsewhere.groupby(folds["method"]).any()
    return pd.DataFrame(
        {"seconds": medians.where(medians < math.inf), "is_timed_apart": is_timed_apart}
    )


def _left_out_notes(every: Comparison, has_result: pd.DataFrame, unscored: list[str]) -> list[str]:
    notes = []
    unfinished = [name for name in every.datasets if name not in has_result.index]
    if unfinished:
        notes.append(f"These data sets are unfinished, and are left out: {listed(unfinished, 20)}.")
    n_datasets = len(has_result)
    counts = has_result.sum().items()
    short = [f"{name} ({n} of {n_datasets})" for name, n in counts if n < n_datasets]
    if short:
        notes.append(f"Not ranked, because they lack some of the data sets: {listed(short, 40)}.")
    if unscored:
        notes.append(f"Not ranked, because they lack the chosen metrics: {listed(unscored, 40)}.")
    return notes
