"""The page of findings, on made-up folds."""

import numpy as np
import pytest

from scripts.findings import Duel, duels, findings_page
from scripts.loss_ratios import log_ratios, ratio_table
from sence_bench._utils import resources
from sence_bench.analysis.options import ReportOptions
from sence_bench.api.leaderboard import load_leaderboard
from sence_bench.report.table import to_markdown
from tests.report.test_leaderboard import timed, write_limits
from tests.synthetic_folds import write_folds

SETS = "abcdefgh"


@pytest.fixture
def board_of(tmp_path, monkeypatch):
    def board_of(limits=(), **losses):
        runs = [
            timed(dataset, name, loss)
            for name, own in losses.items()
            for dataset, loss in zip(SETS, own, strict=False)
        ]
        core = write_folds(tmp_path / "core", *runs)
        if limits:
            write_limits(core, *limits)
        return load_leaderboard([], "core", ReportOptions(metrics="coverage,micro_f1"))

    monkeypatch.setattr(resources, "RESULTS_DIR", tmp_path)
    return board_of


@pytest.mark.parametrize(("n_better", "sign"), [(7, 1), (6, 0)])
def test_significance_allows_for_the_number_of_metrics(board_of, n_better, sign):
    # The exact p of n wins and no loss is 2 / 2ⁿ, and Holm's correction doubles it: 1/32 or 1/16.
    rankings = board_of(dela=[0.1] * n_better + [0.2] * (8 - n_better), mlp=[0.2] * 8).rankings
    assert duels(rankings, "dela", "mlp") == [Duel(n_better, 0, sign)] * 2
    assert duels(rankings, "mlp", "dela") == [Duel(0, n_better, -sign)] * 2


def test_a_passed_limit_is_a_loss(board_of):
    board = board_of([("a", "dela", "time", 600)], dela=[0.1] * 8, mlp=[0.2] * 8)
    assert duels(board.rankings, "dela", "mlp") == [Duel(7, 1, 0)] * 2


def test_a_loss_ratio_is_a_geometric_mean_without_zeros_and_passed_limits(board_of):
    board = board_of([("a", "dela", "time", 600)], dela=[0.1] * 7 + [0], mlp=[0.2] * 4 + [0.8] * 4)
    rankings = board.rankings[:1]
    expected = [np.inf, *np.log([1 / 2] * 3 + [1 / 8] * 3), np.nan]
    np.testing.assert_allclose(log_ratios(rankings, "dela", "mlp")[list(SETS)], expected)
    table = to_markdown(ratio_table(rankings, [("dela", "mlp")]))
    assert "| dela | mlp | 0.250 | 0.157 to 0.397 | 6–1 |" in table
    assert "| over limit (a) |" in table


@pytest.mark.slow
def test_the_page_answers_what_it_can_and_names_what_is_missing(board_of):
    board = board_of(
        loo_stack=[0.2] * 8,
        loo_stack_forest=[0.05] * 8,
        sence=[0.2] + [0.4] * 7,
        random_forest=[0.3] * 7 + [0.1],
        mlp=[0.1] * 3,
    )
    page = findings_page([board])
    assert "| sence | random_forest | 1–7 | 1–7 | 1–7 | 1–7 |" in page
    assert "| loo_stack | loo_stack_forest | **0–8** | **0–8** | **0–8** | **0–8** |" in page
    assert "significantly better in 0 and significantly worse in 4." in page
    assert "missing from this answer: dela and mlp." in page
    assert "- By coverage: h (random_forest).\n" in page
