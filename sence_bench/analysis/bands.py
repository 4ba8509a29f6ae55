"""Data sets in bands by a property, such as their number of labels, and each method's gaps."""

from dataclasses import replace

import pandas as pd

from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.ranking import mean_over_metrics
from sence_bench.metrics import METRICS

PROPERTIES = ("labels", "rows", "features", "density")
_MOST_BANDS = 3


def property_values(comparison: Comparison, name: str) -> pd.Series:
    """The property of each data set that has folds, from the lowest up."""
    values = comparison.trials.groupby("dataset", sort=False)[name].first()
    return values.astype(float).sort_values(kind="stable")


def bands(values: pd.Series) -> list[pd.Series]:
    """The values in three bands of about equal size, or two if there are fewer than six.

    Equal values share a band.
    """
    n_bands = _MOST_BANDS if len(values) >= 2 * _MOST_BANDS else 2
    numbers = (values.rank() - 0.5) * n_bands // len(values)
    return [band for _, band in values.groupby(numbers)]


def band_name(name: str, band: pd.Series) -> str:
    """Such as ``labels 6 to 14``."""
    ends = [f"{end:,.0f}" if end >= 1 else f"{end:.3g}" for end in (band.min(), band.max())]
    return f"{name} {' to '.join(dict.fromkeys(ends))}"


def in_each_band(comparison: Comparison, name: str) -> dict[str, Comparison]:
    """A comparison on each band's data sets, by the band's name."""
    folds = comparison.folds
    return {
        band_name(name, band): replace(
            comparison, folds=folds[folds["dataset"].isin(band.index)], datasets=list(band.index)
        )
        for band in bands(property_values(comparison, name))
    }


def gaps_by_dataset(comparison: Comparison) -> tuple[pd.DataFrame, list[str]]:
    """Data sets by methods: the gap to the best, averaged over some metrics; and their names.

    They are the metrics of the mean rank, except a user's gain, whose best value is not known.
    """
    rankings = [
        ranking
        for ranking in comparison.main_rankings
        if ranking.metric.name in METRICS or not ranking.metric.higher_is_better
    ]
    if not rankings:
        return pd.DataFrame(), []
    gaps = mean_over_metrics(ranking.gaps for ranking in rankings)
    return gaps, [ranking.metric.in_sentence for ranking in rankings]
