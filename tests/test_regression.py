"""Ten-fold means against the SENCE paper's Table III, and against our own committed values.

The paper's spread is wide enough for LIFT to pass as SENCE; our own values are held more tightly.
After a change that is meant to move them, run this file alone with UPDATE_EXPECTED=1.
"""

import json
import os
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

from sence_bench.analysis.published import published_value
from sence_bench.cli import main
from sence_bench.metrics import METRICS

EXPECTED = Path(__file__).with_name("regression_expected.json")
SIX_METRICS = list(METRICS)[:6]
CASES = [
    *product(["flags", "emotions", "medical", "scene"], ["sence", "lift"]),
    *product(["flags", "emotions", "medical"], ["liftace", "llsf", "mlsf", "lplc"]),
]

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("real_data", "workspace")]


def ten_fold_means(output, dataset, algorithm, *overrides):
    choice = [f"dataset={dataset}", f"algorithm={algorithm}", *overrides]
    assert main(["run", "experiment=sence_paper", *choice, "n_jobs=1", f"output={output}"]) == 0
    folds = pd.read_csv(output / "folds.csv")
    assert len(folds) == 10
    return folds[SIX_METRICS].mean(skipna=False)


def published_misses(means, dataset, algorithm):
    learner = "" if algorithm in ("llsf", "lplc") else "svm"
    misses = {}
    for metric, ours in means.items():
        mean, std = published_value(dataset, algorithm, learner, "", "paper", metric)
        if not abs(ours - mean) <= max(std, 0.01):
            misses[metric] = f"{ours:.3f}, published {mean:.3f} ± {std:.3f}"
    return misses


def own_misses(means, dataset, algorithm):
    expected = json.loads(EXPECTED.read_text())[f"{algorithm} on {dataset}"]
    return {
        metric: f"{ours:.4f}, committed {expected[metric]:.4f}"
        for metric, ours in means.items()
        if not abs(ours - expected[metric]) <= 0.005
    }


@pytest.mark.parametrize(("dataset", "algorithm"), CASES)
def test_the_means_are_the_papers_and_our_own(dataset, algorithm, tmp_path):
    means = ten_fold_means(tmp_path, dataset, algorithm)
    if os.environ.get("UPDATE_EXPECTED"):
        expected = json.loads(EXPECTED.read_text())
        expected[f"{algorithm} on {dataset}"] = means.round(4).to_dict()
        EXPECTED.write_text(json.dumps(expected, indent=1) + "\n")
    assert published_misses(means, dataset, algorithm) == {}
    assert own_misses(means, dataset, algorithm) == {}


def test_the_check_fails_with_one_centre_per_side(tmp_path):
    means = ten_fold_means(tmp_path, "scene", "sence", "algorithm.ratio=0.0001")
    assert list(published_misses(means, "scene", "sence")) == SIX_METRICS
    assert list(own_misses(means, "scene", "sence")) == SIX_METRICS


def test_lift_does_not_pass_as_sence(tmp_path):
    assert own_misses(ten_fold_means(tmp_path, "emotions", "lift"), "emotions", "sence")
