"""The remarks that go with the SENCE paper's study must agree with the committed folds."""

import pytest

from scripts.studies import PAPER_METRICS, compare_study
from sence_bench._utils.resources import RESULTS_DIR
from sence_bench.analysis.comparison import win_tie_loss


@pytest.mark.slow
def test_the_main_study_says_that_lift_ties_sence_at_equal_ratio_and_it_does():
    main = compare_study(RESULTS_DIR / "sence_paper", PAPER_METRICS)
    assert "At equal ratio" in main.notes[0]
    equal = compare_study(RESULTS_DIR / "equal_ratio", PAPER_METRICS)
    assert not any("At equal ratio" in note for note in equal.notes)
    for ratio in (0.1, 0.4):
        pair = [
            method for method, params in equal.entries.params.items() if params["ratio"] == ratio
        ]
        cases = [(metric, name) for metric in equal.metrics for name in equal.datasets]
        _, ties, _ = win_tie_loss(equal.t_test(*case, *pair) for case in cases)
        assert ties > 0.8 * len(cases)
