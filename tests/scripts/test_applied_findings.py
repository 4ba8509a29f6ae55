"""The answers for the suite applied, on made-up folds."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from scripts.applied_findings import applied_answers, rank_correlation
from sence_bench._utils import resources
from sence_bench.analysis.options import ReportOptions
from sence_bench.api.leaderboard import load_leaderboard
from sence_bench.metrics import USUAL_METRICS
from sence_bench.results.shipped import _config, is_complete
from tests.report.test_leaderboard import timed, write_limits
from tests.synthetic_folds import write_folds


@pytest.fixture(autouse=True)
def shipped(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "RESULTS_DIR", tmp_path)
    return tmp_path


def board_of(suite, **losses):
    runs = []
    for name, own in losses.items():
        for number, loss in enumerate(own):
            brier = np.nan if name == "sence" else loss
            columns = {"tail_ap": 1 - loss, "brier": brier, "log_loss": brier}
            runs.append(timed(f"{suite}_{number}", name, loss, **columns))
    write_folds(resources.RESULTS_DIR / suite, *runs)
    return load_leaderboard([], suite, ReportOptions(metrics=USUAL_METRICS[1:6]))


@pytest.mark.slow
def test_each_question_gets_the_answer_that_was_worked_by_hand():
    applied = board_of(
        "applied",
        ensemble=[0.1] * 8,
        mlp_tuned=[0.2] * 8,
        lift_tuned=[0.05, 0.09] + [0.11] * 6,
        sence=[0.4] * 8,
    )
    core = board_of("core", ensemble=[0.3] * 6, mlp_tuned=[0.2] * 6, sence=[0.1] * 6)
    page = "\n\n".join(applied_answers(applied, [core]))
    assert "lower than that of 1 of the 2, and significantly higher than that of 0." in page
    assert "| ensemble | mlp_tuned | **0.500** | 0.500 to 0.500 | 8–0 |" in page
    assert "over 1 on 2 of 8 sets, and over 1.15 on 1." in page
    assert "| applied_0 | lift_tuned | 2.000 |\n| applied_1 | lift_tuned | 1.111 |" in page
    assert "| core | ensemble (+2.0) | sence (-2.0) | 3 | -1.00 (-1.00 to -1.00) |" in page
    assert "| sence | 4 | 4.0 (4.0 to 4.0) |" in page
    assert "| mlp_tuned | 3.0 (3.0 to 3.0) | 0.8000 | **0.023** |" in page  # 3 × 2 / 2⁸
    assert "| mlp_tuned | 3.0 (3.0 to 3.0) | 0.2000 | **0.016** |" in page  # sence has no Brier


def test_the_correlation_of_ranks_is_spearmans_and_lies_in_its_interval():
    generator = np.random.default_rng(0)
    first, second = (
        pd.DataFrame(np.arange(12) + generator.normal(0, 6, (n_sets, 12))).rank(axis=1)
        for n_sets in (16, 9)
    )
    correlation, low, high = rank_correlation(first, second)
    assert correlation == pytest.approx(stats.spearmanr(first.sum(), second.sum()).statistic)
    assert -1 < low < correlation < high <= 1


@pytest.mark.slow
def test_a_suite_is_complete_once_every_method_has_folds_or_a_limit_on_every_set(shipped):
    assert not is_complete("large")
    block = _config("large")["blocks"][0]
    last, *others = [(data, name) for data in block["dataset"] for name in block["algorithm"]]
    write_folds(shipped / "large", *(timed(*place, 0.2) for place in others))
    assert not is_complete("large")
    write_limits(shipped / "large", (*last, "time", 600))
    assert is_complete("large")
