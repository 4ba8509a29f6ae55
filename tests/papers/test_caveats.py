"""The remarks that go with the SENCE paper's study must agree with the committed folds."""

from sence_bench._utils.resources import RESULTS_DIR
from sence_bench.analysis.comparison import win_tie_loss
from sence_bench.papers.published import PAPER_METRICS
from sence_bench.papers.reports import compare_study


def test_the_main_study_says_that_lift_ties_sence_at_equal_ratio_and_it_does():
    main, _ = compare_study(RESULTS_DIR / "sence_paper", PAPER_METRICS)
    assert "At equal ratio" in main.notes[0]
    equal, board = compare_study(RESULTS_DIR / "equal_ratio", PAPER_METRICS)
    assert not any("At equal ratio" in note for note in equal.notes)
    for ratio in (0.1, 0.4):
        pair = [entry.name for entry in board.entries if entry.params["ratio"] == ratio]
        cases = [
            (metric, name) for metric in equal.scores.metrics for name in equal.scores.datasets
        ]
        _, ties, _ = win_tie_loss(equal.between(*case, *pair) for case in cases)
        assert ties > 0.8 * len(cases)
