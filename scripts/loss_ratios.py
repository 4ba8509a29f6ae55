"""One method's loss as a multiple of another's, over the five metrics that need no threshold."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sence_bench.analysis.ranking import Ranking
from sence_bench.analysis.statistics import Difference, bootstrap, wilcoxon_holm
from sence_bench.report.table import Cell, Table, line, p_value, untitled

_NEARLY_PERFECT = ["genbase"]  # its losses are nearly 0, so their ratios are noise
_OVER_LIMIT = 100.0  # a log ratio beyond any real one, for the test


def log_ratios(rankings: Sequence[Ranking], first: str, second: str) -> pd.Series:
    """For each data set, the mean over the metrics of log(the first's loss / the second's).

    A metric on which either has no loss at all is left out. A passed limit gives ±infinity, and
    NaN if both passed one.
    """
    by_metric = []
    for ranking in rankings:
        means = ranking.means[[first, second]].drop(index=_NEARLY_PERFECT, errors="ignore")
        losses = (1 - means if ranking.metric.higher_is_better else means).fillna(np.inf)
        logs = np.log(losses.where(losses > 0))
        by_metric.append(logs[first] - logs[second])
    return pd.concat(by_metric, axis=1).mean(axis=1)


def ratio_tests(logs: Sequence[pd.Series], alpha: float) -> list[Difference]:
    """Wilcoxon's test of each pair's log ratios. The sign is 1 if the first has the higher loss."""
    tested = [own.clip(-_OVER_LIMIT, _OVER_LIMIT).to_numpy() for own in logs]
    return wilcoxon_holm([(own, 0 * own) for own in tested], alpha)


def ratio_table(rankings: Sequence[Ranking], pairs: Sequence[tuple[str, str]]) -> Table:
    """A line for each pair."""
    logs = [log_ratios(rankings, *pair).dropna() for pair in pairs]
    tests = ratio_tests(logs, rankings[0].alpha)
    lines = []
    for pair, own, test in zip(pairs, logs, tests, strict=True):
        finite = own[np.isfinite(own)]
        mean, low, high = np.exp(bootstrap(finite.to_frame()).iloc[0][["mean", "low", "high"]])
        cells: list[str | Cell] = [
            Cell(_ratio(mean), bold=bool(test.sign)),
            "–" if np.isnan(low) else f"{low:.3f} to {high:.3f}",
            f"{(own < 0).sum()}–{(own > 0).sum()}",
            p_value(test.p),
            f"{_ratio(np.exp(own.max()))} ({own.idxmax()})" if len(own) else "–",
        ]
        lines.append(line(*pair, *cells))
    header = ["Method", "Against", "Loss ratio", "95% interval", "Sets", "p", "On its worst set"]
    return Table("ratios", "", header, untitled(lines), [], 2)


def _ratio(value: float) -> str:
    return "over limit" if value == np.inf else "–" if np.isnan(value) else f"{value:.3f}"
