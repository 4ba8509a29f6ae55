"""From a DataFrame of folds to the methods' ranks on a metric, and the tests of those ranks."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from sence_bench.analysis import statistics
from sence_bench.analysis.statistics import Difference
from sence_bench.metrics import Metric
from sence_bench.results.columns import MEMORY, TIME

# A fold's status is one of these, or else it says why there is no score, such as "7 of 10 folds".
OK = "ok"
OVER_LIMIT = {kind: f"out of {kind}" for kind in (TIME, MEMORY)}
HAS_RESULT = [OK, *OVER_LIMIT.values()]  # the statuses with which a method can be ranked
# These judge the scores alone. The others also judge the threshold that makes predictions of them.
THRESHOLD_FREE = ("ranking_loss", "one_error", "coverage", "average_precision", "macro_auc")
# These may be shown and ranked like metrics.
TIMES = {
    "fit_seconds": Metric("fit_seconds", "Seconds to train", False),
    "predict_seconds": Metric("predict_seconds", "Seconds to test", False),
}
PairedTests = dict[tuple[str, str], Difference]  # by pair of methods


def rank(
    folds: pd.DataFrame, metric: Metric, alpha: float = 0.05, kept: Collection[str] = ()
) -> "Ranking":
    """Rank the methods on each data set by their means over the folds.

    ``folds`` has the columns dataset, method, status and the metric's. A method that ran out of
    time or memory on a data set ranks last there. A data set is left out if a method has no score
    on it for another reason, if the methods' tie rules differ, or if it repeats another's data.

    A method with results on under half as many data sets as another would take most of them out of
    the ranks. So it is left out itself, unless it is to be ``kept``.
    """
    means = by_cell(folds, metric.column)
    has_result = means.notna()
    finished = folds.loc[folds["status"] == OK, "method"]
    lacks_metric = folds["method"].isin(means.columns[~has_result.any()].intersection(finished))
    over = folds[folds["status"].isin(OVER_LIMIT.values()) & ~lacks_metric]
    for dataset, method in over[["dataset", "method"]].drop_duplicates().to_numpy():
        # A metric that no method has on a data set has no last place there.
        has_result.at[dataset, method] = means.loc[dataset].notna().any()

    with_results = has_result.columns[has_result.any()]
    shared = has_result[with_results.intersection(list(kept))].all(axis=1)
    n_datasets = has_result[shared].sum()
    methods = n_datasets.index[2 * n_datasets >= n_datasets.max()]
    if len(methods) < 2:
        methods = with_results

    is_ranked = has_result[methods].all(axis=1) & means[methods].notna().any(axis=1)
    is_ranked &= ~is_ranked.index.isin(with_mixed_ties(folds, metric, methods))
    is_ranked &= ~is_ranked.index.isin(repeated_data(folds, is_ranked.index[is_ranked]))
    return Ranking(metric, alpha, means.loc[is_ranked, methods])


def standings(rankings: Sequence["Ranking"]) -> pd.DataFrame:
    """By method, the best first: its place, its mean rank with the interval, and its gap.

    Ranks and gaps are averaged over the metrics on each data set, and then over the data sets.
    """
    ranks = mean_over_metrics(ranking.ranks for ranking in rankings)
    gaps = mean_over_metrics(ranking.gaps for ranking in rankings)
    table = statistics.bootstrap(ranks).assign(gap=gaps.mean().round(9))
    table["place"] = table["mean"].rank(method="min").astype("Int64")
    return table.sort_values("mean", kind="stable")


def mean_over_metrics(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One table of data sets by methods, from such a table for each metric."""
    return pd.concat(tables).groupby(level=0, sort=False).mean()


def by_cell(
    folds: pd.DataFrame, column: str, summary: Callable[[np.ndarray], float] = np.mean
) -> pd.DataFrame:
    """Data sets by methods: a summary of the finished folds in which the column has a value."""
    values = folds[column].where(folds["status"] == OK).to_numpy(float)
    rows, datasets = pd.factorize(folds["dataset"])
    columns, methods = pd.factorize(folds["method"])
    table = np.full((len(datasets), len(methods)), np.nan)
    # Not by pandas' own mean. It sums in another order than NumPy, with which a run prints its
    # means, and a mean such as 0.1925 would then round differently in the two.
    for cell, positions in pd.Series(values).groupby([rows, columns]).indices.items():
        defined = values[positions][~np.isnan(values[positions])]
        if defined.size:
            table[cell] = summary(defined)
    return pd.DataFrame(table, datasets, methods)


def with_mixed_ties(folds: pd.DataFrame, metric: Metric, methods: Collection[str]) -> list[str]:
    """The data sets on which these methods' scores follow different tie rules."""
    if not metric.depends_on_ties or "ties" not in folds:
        return []
    is_scored = (folds["status"] == OK) & folds[metric.column].notna()
    rules = folds.loc[is_scored & folds["method"].isin(methods), ["dataset", "ties"]]
    n_rules = rules.groupby("dataset")["ties"].nunique()
    return list(n_rules.index[n_rules > 1])


def repeated_data(folds: pd.DataFrame, datasets: Collection[str]) -> list[str]:
    """Those of the data sets that are an earlier one under another name, and so no new evidence."""
    if "content_hash" not in folds:
        return []
    firsts = folds.loc[folds["dataset"].isin(datasets), ["dataset", "content_hash"]]
    firsts = firsts.drop_duplicates("dataset")
    return list(firsts.loc[firsts.duplicated("content_hash"), "dataset"])


@dataclass(frozen=True, eq=False)
class Ranking:
    """One metric's ranks, and the tests over the data sets that follow from them."""

    metric: Metric
    alpha: float
    means: pd.DataFrame  # the ranked data sets by the ranked methods; NaN where over a limit

    @cached_property
    def datasets(self) -> list[str]:
        return list(self.means.index)

    @cached_property
    def methods(self) -> list[str]:
        return list(self.means.columns)

    @property
    def size(self) -> tuple[int, int]:
        """k and N."""
        return len(self.methods), len(self.datasets)

    @cached_property
    def gains(self) -> pd.DataFrame:
        """The means, signed so that higher is better. Over a limit is worse than any score."""
        gains = self.means if self.metric.higher_is_better else -self.means
        worst = -1 - 2 * gains.abs().max(axis=1)
        return gains.mask(gains.isna(), worst, axis=0)

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """Data sets by methods. The best is 1, and ties share their average."""
        return statistics.rank_rows(self.gains)

    @property
    def gaps(self) -> pd.DataFrame:
        """(A method's loss − the best loss) / its loss: 0.1 if the best loss is a tenth lower.

        A method that ran out of time or memory has the gap 1.
        """
        losses = 1 - self.means if self.metric.higher_is_better else self.means
        gaps = losses.sub(losses.min(axis=1), axis=0) / losses
        return gaps.mask(losses == 0, 0).fillna(1)

    @cached_property
    def average(self) -> dict[str, float]:
        """Average ranks, best first."""
        return self.ranks.mean().dropna().sort_values(kind="stable").to_dict()

    @property
    def leaders(self) -> list[str]:
        best = min(self.average.values(), default=0)
        return [method for method, rank in self.average.items() if rank == best]

    @property
    def why_no_friedman(self) -> str:
        k, n = self.size
        if n < 2:
            return "it needs two or more complete data sets"
        return "it needs three or more methods" if k < 3 else ""

    @cached_property
    def friedman(self) -> statistics.Friedman | None:
        if self.why_no_friedman:
            return None
        return statistics.friedman(self.ranks.to_numpy(), self.alpha)

    @property
    def rejects(self) -> bool:
        """Whether Friedman's test finds a difference. If not, no post-hoc test may claim one."""
        return self.friedman is not None and self.friedman.p < self.alpha

    @property
    def control_cd(self) -> float:
        return statistics.bonferroni_dunn_cd(*self.size, self.alpha)

    @property
    def nemenyi_cd(self) -> float:
        return statistics.nemenyi_cd(*self.size, self.alpha)

    def lead(self, method: str, other: str) -> float:
        """By how much the first method's average rank is better."""
        return self.average[other] - self.average[method]

    def beyond(self, method: str, other: str, cd: float) -> int:
        """1 if the first method leads by the critical difference, −1 if it trails so, else 0."""
        lead = self.lead(method, other)
        return int(np.sign(lead)) if self.rejects and abs(lead) >= cd else 0

    @property
    def can_friedman_reject(self) -> bool:
        """Whether the same order on every data set would be significant."""
        k, n = self.size
        return (1 - n) * math.lgamma(k + 1) < math.log(self.alpha)

    @property
    def can_tell(self) -> bool:
        """Whether there are enough data sets for any two methods to differ significantly."""
        k, n = self.size
        if k == 2:
            return statistics.can_wilcoxon_reject(n, 1, self.alpha)
        return self.can_friedman_reject and self.control_cd <= k - 1

    def bonferroni_dunn(self, control: str, other: str) -> Difference:
        p = statistics.bonferroni_dunn_p(self.lead(control, other), *self.size)
        return Difference(self.beyond(control, other, self.control_cd), p)

    @cached_property
    def nemenyi(self) -> PairedTests:
        tests = {}
        for pair in combinations(self.methods, 2):
            p = statistics.nemenyi_p(round(abs(self.lead(*pair)), 12), *self.size)
            tests[pair] = Difference(self.beyond(*pair, self.nemenyi_cd), p)
        return tests

    @cached_property
    def wilcoxon(self) -> PairedTests:
        """Wilcoxon's test of every pair, in the order of ``methods``."""
        alpha = self.alpha if self.rejects or len(self.methods) == 2 else 0
        return self._wilcoxon_holm(list(combinations(self.methods, 2)), alpha)

    def wilcoxon_against(self, control: str) -> PairedTests:
        """A control that was named beforehand against each other method."""
        return self._wilcoxon_holm([(control, m) for m in self.methods if m != control], self.alpha)

    def _wilcoxon_holm(self, pairs: list[tuple[str, str]], alpha: float) -> PairedTests:
        gains = [(self.gains[a].to_numpy(), self.gains[b].to_numpy()) for a, b in pairs]
        return dict(zip(pairs, statistics.wilcoxon_holm(gains, alpha), strict=True))

    def differences(self, method: str) -> pd.DataFrame:
        """By each other method: this one's wins, ties and losses, and its mean minus the other's.

        Running out of time or memory loses to any score, and is left out of the mean difference.
        """
        leads = self.ranks.drop(columns=method).sub(self.ranks[method], axis=0)
        table = statistics.bootstrap(
            self.means.drop(columns=method).rsub(self.means[method], axis=0)
        )
        return table.assign(
            wins=(leads > 0).sum(), ties=(leads == 0).sum(), losses=(leads < 0).sum()
        )
