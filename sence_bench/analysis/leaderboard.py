"""The leaderboard: every method ranked on the same data sets of a suite."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import listed
from sence_bench.analysis.caveats import status_notes
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.ranking import HAS_RESULT, OK, OVER_LIMIT, Ranking
from sence_bench.results.shipped import suite_algorithms


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """``standings`` has a row for each method, the best first, with these columns.

    place, mean_rank
        By the mean of its average ranks on the metrics.
    wins
        The share of data sets and metrics on which it is the best.
    is_own, chooses_settings
        Whether it is the user's, and whether it chooses settings on its training fold.
    seconds, machine
        The time to train on one fold, as the median over the data sets, and where it was taken.
        NaN and empty if there is no such time.
    """

    suite: str
    comparison: Comparison  # of the ranked methods on the ranked data sets
    rankings: list[Ranking]  # on the metrics that all of them have
    standings: pd.DataFrame
    notes: list[str]

    @property
    def machines(self) -> list[str]:
        """Those with times. The first is the one that timed most of the shipped methods."""
        timed = self.standings.dropna(subset="seconds")
        n_shipped = (~timed["is_own"]).groupby(timed["machine"]).sum()
        return list(n_shipped.sort_values(ascending=False, kind="stable").index)

    def passed_limits(self, method: str) -> dict[str, str]:
        """Time or memory, by data set."""
        kinds = {status: kind for kind, status in OVER_LIMIT.items()}
        return self.comparison.status[method].map(kinds).dropna().to_dict()


def make_leaderboard(every: Comparison, suite: str, own_paths: Collection[str]) -> Leaderboard:
    """The data sets are those of the user's most complete method, or of the most complete of all.

    A method with no result on one of them is not ranked.
    """
    own = list(every.folds.loc[every.folds["from"].isin(own_paths), "method"].unique())
    has_result = every.status.isin(HAS_RESULT)
    most_complete = has_result[own or every.methods].sum().idxmax()
    has_result = has_result[has_result[most_complete]]
    if has_result.empty:
        raise InputError(f"no method has finished a data set; run experiment={suite} again")
    comparison = every.among(list(has_result.columns[has_result.all()]), list(has_result.index))
    rankings = [r for r in comparison.rankings if r.datasets and r.methods == comparison.methods]
    if not rankings:
        raise InputError("no data set has these metrics for every method")

    standings = _standings(comparison, rankings)
    standings["is_own"] = standings.index.isin(own)
    about_status = list(status_notes(every.trials))  # the leaderboard's table says these itself
    notes = [note for note in every.notes if note not in about_status]
    notes += _left_out_notes(every, has_result, rankings, suite)
    notes += every.mark_notes(" ".join(comparison.methods))
    return Leaderboard(suite, comparison, rankings, standings, notes)


def _standings(comparison: Comparison, rankings: list[Ranking]) -> pd.DataFrame:
    folds = comparison.folds
    standings = pd.DataFrame(index=comparison.methods)
    standings["mean_rank"] = pd.DataFrame([r.average for r in rankings]).mean().round(9)
    standings["place"] = standings["mean_rank"].rank(method="min").astype(int)

    ranks = pd.concat([ranking.ranks for ranking in rankings], ignore_index=True)
    is_first = ranks.eq(ranks.min(axis=1), axis=0)
    standings["wins"] = is_first.div(is_first.sum(axis=1), axis=0).mean()  # a tie divides the win

    chooses = folds["chooses_settings"] | folds["tuned"].map(bool)
    standings["chooses_settings"] = chooses.groupby(folds["method"]).any()

    # A passed limit is slower than any time. Times from several machines have no median.
    seconds = comparison.by_cell("fit_seconds").mask(comparison.status != OK, math.inf)
    medians = seconds.median(skipna=False)
    machines = folds[folds["status"] == OK].groupby("method")["machine"]
    machine = machines.first().where(machines.nunique() == 1).reindex(comparison.methods)
    is_timed = machine.notna() & (machine != "") & (medians < math.inf)
    standings["seconds"] = medians.where(is_timed)
    standings["machine"] = machine.where(is_timed, "")
    return standings.sort_values("place", kind="stable")


def _left_out_notes(
    every: Comparison, has_result: pd.DataFrame, rankings: list[Ranking], suite: str
) -> Iterator[str]:
    datasets = list(has_result.index)
    if unfinished := [name for name in every.datasets if name not in datasets]:
        yield f"These data sets are unfinished, and are left out: {listed(unfinished, 20)}."
    counts = has_result.sum().items()
    if short := [f"{name} ({n} of {len(datasets)})" for name, n in counts if n < len(datasets)]:
        yield f"Not ranked, because they lack some of the data sets: {listed(short, 40)}."
    ranked = {ranking.metric: ranking.datasets for ranking in rankings}
    for metric in every.metrics:
        if lacking := [name for name in datasets if name not in ranked.get(metric, ())]:
            yield (
                f"Left out of the ranks on {metric.in_sentence}, as not every method has a score "
                f"there: {listed(lacking, 20)}."
            )
    planned, present = suite_algorithms(suite), set(every.entries["algorithm"])
    if absent := [name for name in planned if name not in present]:
        yield (
            f"No results yet for {len(absent)} of the {len(planned)} methods of {suite}: "
            f"{listed(absent)}."
        )
