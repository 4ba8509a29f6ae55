"""What docs/our-methods.md claims for the SENCE paper's sets, computed from the committed folds."""

from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import wilcoxon
from statsmodels.stats.multitest import multipletests

RESULTS = Path(__file__).parents[1] / "results"
LOSSES = ["hamming_loss", "ranking_loss", "one_error", "coverage"]
GAINS = ["average_precision", "macro_auc"]


@pytest.fixture(scope="module")
def folds():
    studies = ("loo_stack", "sence_paper", "controls")
    folds = pd.concat([pd.read_csv(RESULTS / study / "folds.csv") for study in studies])
    return folds[folds.algorithm != "loo_stack_forest"]


@pytest.fixture(scope="module")
def losses(folds):
    """For each metric, the ten-fold means of 17 sets by ten methods. Lower is better."""
    means = folds.groupby(["dataset", "algorithm"])[LOSSES + GAINS].mean()
    means[GAINS] *= -1
    return {metric: means[metric].unstack() for metric in means}


def test_all_ten_methods_have_the_same_folds_of_the_17_sets(folds):
    assert folds.groupby(["dataset", "algorithm"]).fold.nunique().tolist() == [10] * 17 * 10
    same = folds.groupby(["dataset", "fold"])[["data_hash", "split", "ties"]].nunique()
    assert (same == 1).all(axis=None)


def test_it_is_ahead_of_sence_on_all_six_metrics_after_holms_correction(losses):
    leads = [table.sence - table.loo_stack for table in losses.values()]
    assert all(lead.median() > 0 for lead in leads)
    rejected = multipletests([wilcoxon(lead).pvalue for lead in leads], 0.05, "holm")[0]
    assert rejected.tolist() == [True] * 6


@pytest.mark.parametrize("metric", LOSSES + GAINS)
def test_it_ranks_above_the_papers_seven_methods_and_the_two_controls(losses, metric):
    ranks = losses[metric].rank(axis=1).mean()
    assert ranks.loo_stack < ranks.drop("loo_stack").min()
