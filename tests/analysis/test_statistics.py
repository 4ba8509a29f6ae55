import math
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats
from statsmodels.stats.multitest import multipletests

from scripts.studies import PAPER_METRICS
from sence_bench._utils.resources import PUBLISHED_DIR
from sence_bench.analysis import statistics
from sence_bench.analysis.published import published_value
from sence_bench.analysis.ranking import Ranking, rank, standings
from sence_bench.metrics import METRICS


def ranking_of(means, metric="macro_auc"):
    n, k = np.shape(means)
    names = [str(i) for i in range(max(n, k))]
    return Ranking(
        METRICS[metric], 0.05, pd.DataFrame(np.array(means, float), names[:n], names[:k])
    )


@pytest.mark.slow
def test_the_published_means_give_the_papers_statistics():
    table = pd.read_csv(PUBLISHED_DIR / "tables_3_4.csv").rename(columns={"algorithm": "method"})
    folds = table.pivot(index=["dataset", "method"], columns="metric", values="mean").reset_index()
    rankings = [rank(folds.assign(status="ok"), METRICS[name]) for name in PAPER_METRICS]
    expected = [9.1685, 26.1879, 5.9176, 24.4859, 9.6708, 14.1343]
    assert [r.friedman.f for r in rankings] == pytest.approx(expected, abs=5e-5)
    assert rankings[0].friedman.critical_f == pytest.approx(2.1888, abs=5e-5)
    assert rankings[0].control_cd == pytest.approx(1.8996, abs=5e-4)
    assert statistics.bonferroni_dunn_cd(7, 13, 0.05) == pytest.approx(2.235, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_post_hoc_tests_agree_with_other_libraries(seed):
    k = 3 + seed
    means = np.random.default_rng(seed).normal(size=(10 + seed, k)) + np.arange(k) / 2
    ranking = ranking_of(means)
    assert ranking.friedman.chi_square == pytest.approx(stats.friedmanchisquare(*means.T)[0])
    nemenyi = scikit_posthocs.posthoc_nemenyi_friedman(pd.DataFrame(means))
    dunn = scikit_posthocs.posthoc_siegel_friedman(pd.DataFrame(means))
    raw = [stats.wilcoxon(means[:, int(a)], means[:, int(b)]).pvalue for a, b in ranking.wilcoxon]
    holm = multipletests(raw, method="holm")[1]
    assert [test.p for test in ranking.wilcoxon.values()] == pytest.approx(holm)
    for a, b in ranking.wilcoxon:
        at = (int(a), int(b))
        assert ranking.nemenyi[a, b].p == pytest.approx(nemenyi.iloc[at], abs=1e-9)
        assert ranking.bonferroni_dunn(a, b).p == pytest.approx(min(1, (k - 1) * dunn.iloc[at]))
        for test in (ranking.nemenyi[a, b], ranking.bonferroni_dunn(a, b)):
            assert bool(test.sign) == (ranking.rejects and test.p < 0.05)


def test_wilcoxon_is_exact_with_ties_and_zeros():
    differences = np.array([1.0, 1, -1, 2, 2, 3, 0, 4])
    expected = stats.wilcoxon(differences[differences != 0], method=stats.PermutationMethod())
    assert statistics.wilcoxon(differences, 0 * differences)[1] == pytest.approx(expected.pvalue)


def test_t_tests():
    a, b = np.random.default_rng(0).normal(size=(2, 10))
    plain = stats.ttest_rel(a, b)
    assert statistics.paired_t_test(a, b)[1] == pytest.approx(plain.pvalue)
    corrected = 2 * stats.t.sf(abs(plain.statistic) / math.sqrt(1 + 10 / 9), 9)
    assert statistics.paired_t_test(a, b, 1 / 9)[1] == pytest.approx(corrected)
    assert statistics.paired_t_test(a, a) == (0, 1)


def test_rank_one_is_the_best_and_rounding_noise_is_a_tie():
    row = [[0.1 + 0.2, 0.3, 0.9]]
    assert ranking_of(row, "macro_auc").ranks.to_numpy().tolist() == [[2.5, 2.5, 1]]
    assert ranking_of(row, "coverage").ranks.to_numpy().tolist() == [[1.5, 1.5, 3]]


def test_perfect_agreement_has_its_exact_chance():
    ranking = ranking_of([[1, 2, 3]] * 2)
    assert (ranking.friedman.f, ranking.friedman.p) == (math.inf, pytest.approx(1 / 6))


def test_no_group_where_every_pair_differs():
    assert statistics.groups_within([1, 2, 3], ranking_of([[1, 2, 3]] * 30).nemenyi_cd) == []
    assert statistics.groups_within([1, 2, 3, 3.5, 6], 1.6) == [(0, 1), (1, 3)]


def test_only_comparable_runs_have_a_published_value():
    assert published_value("flags", "sence", "libsvm", "", "paper", "hamming_loss") == (
        0.271,
        0.042,
    )
    assert published_value("flags", "sence", "svm", "ratio=0.1", "paper", "hamming_loss") is None
    assert published_value("health", "sence", "svm", "", "stand_in", "hamming_loss") is None


def test_friedmans_p_is_exact_on_a_small_table():
    test = ranking_of([[1, 2, 3], [1, 2, 3], [1, 3, 2]]).friedman
    assert (test.f, test.p) == (7, pytest.approx(7 / 36))


@pytest.mark.parametrize(("n", "k"), [(4, 3), (3, 4), (2, 5)])
def test_friedmans_p_counts_every_permutation_with_ties_too(n, k):
    ranks = stats.rankdata(np.random.default_rng(n).integers(k, size=(n, k)), axis=1)
    tables = np.array(list(product(*map(permutations, ranks))))
    share = np.mean((tables.sum(axis=1) ** 2).sum(axis=1) >= (ranks.sum(axis=0) ** 2).sum())
    assert statistics.friedman(ranks, 0.05).p == pytest.approx(share)


def mostly_tied(n):
    """Four methods, of which one wins alone on each data set; the first does so most often."""
    winners = [0] * 22 + [1] * 10 + [2] * 9 + [3] * 9 + [1]
    return np.eye(4)[winners[:n]]


def test_ties_give_the_same_verdict_just_under_and_just_over_200_cells():
    under, over = (ranking_of(mostly_tied(n)).friedman for n in (50, 51))
    assert (under.is_permuted, over.is_permuted) == (True, False)
    assert max(under.p, over.p) < 0.05
    assert over.p == pytest.approx(under.p, abs=0.01)
    chi_square = stats.friedmanchisquare(*mostly_tied(51).T).statistic  # corrected for ties
    assert over.p == pytest.approx(stats.f.sf(50 * chi_square / (51 * 3 - chi_square), 3, 150))
    assert over.f < over.critical_f  # as a paper would print it


@pytest.mark.parametrize(
    ("means", "p"),
    [
        ([[1, 1, 1]] * 70, 1),
        ([[1, 1, 1]] * 70 + [[1, 2, 3], [1, 2, 3], [1, 3, 2]], 7 / 36),
        ([[1, 1, 2]] * 70, 3.0**-69),
    ],
)
def test_a_large_table_of_ties_has_its_exact_chance(means, p):
    assert ranking_of(means).friedman.p == pytest.approx(p, rel=1e-9, abs=0)


def test_a_sampled_p_agrees_with_scipys_permutation_test_and_has_no_floor():
    ranks = stats.rankdata(np.random.default_rng(0).normal(size=(4, 7)) + np.arange(7) / 3, axis=1)
    expected = stats.permutation_test(
        list(ranks.T),
        lambda *columns, axis: sum(column.sum(axis=axis) ** 2 for column in columns),
        permutation_type="samples",
        alternative="greater",
        random_state=0,
    )
    assert statistics.friedman(ranks, 0.05).p == pytest.approx(expected.pvalue, abs=0.01)
    assert 0 < ranking_of([range(7)] * 17 + [range(7, 0, -1)]).friedman.p < 1e-6


@pytest.mark.parametrize("k", range(2, 9))
@pytest.mark.slow
def test_without_any_difference_the_tests_reject_at_most_at_their_level(k):
    generator, n_tables = np.random.default_rng(k), 200
    error = math.sqrt(0.05 * 0.95 / n_tables)
    rates = []
    for n in range(2, 16):
        tables = generator.normal(size=(n_tables, n, k))
        wilcoxon = [statistics.wilcoxon(table[:, 0], table[:, 1])[1] for table in tables]
        friedman = [statistics.friedman(r, 0.05).p for r in stats.rankdata(tables, axis=2)]
        rates.append(np.mean(np.array([wilcoxon, friedman]) < 0.05, axis=1))
    assert np.max(rates) <= 0.05 + 3.5 * error
    assert np.all(np.mean(rates, axis=0) <= 0.05 + 2 * error / math.sqrt(len(rates)))
    assert np.all(np.mean(rates[-5:], axis=0) > 0.02)


def test_equal_differences_on_few_folds_prove_nothing():
    assert statistics.paired_t_test(np.array([0.2, 0.3]), np.array([0.1, 0.2]))[1] == 0.5


def test_the_bootstrap_equals_a_slow_twin_and_agrees_with_scipy():
    values = np.random.default_rng(0).exponential(size=14)
    with_gap = np.where(np.arange(14) == 3, np.nan, values)
    found = statistics.bootstrap(pd.DataFrame({"whole": values, "gap": with_gap}))
    state, draws = 1, []
    for _ in range(14 * statistics.N_RESAMPLES):
        state = state * 48271 % (2**31 - 1)
        draws.append(state % 14)
    for name, own in (("whole", values), ("gap", with_gap)):
        means = np.nanmean(own[np.reshape(draws, (-1, 14))], axis=1)
        expected = [np.nanmean(own), *np.percentile(means, [2.5, 97.5])]
        assert found.loc[name].tolist() == pytest.approx(expected)
    theirs = stats.bootstrap([values], np.mean, method="percentile", random_state=0)
    # Two sets of 10,000 resamples differ by about 0.04 standard errors at these ends.
    ends = pytest.approx(tuple(theirs.confidence_interval), abs=0.12 * theirs.standard_error)
    assert tuple(found.loc["whole", ["low", "high"]]) == ends
    assert statistics.bootstrap(pd.DataFrame({"few": values[:5]})).low.isna().all()


def test_mean_ranks_and_gaps_by_hand():
    losses = ranking_of([[0.1, 0.2, np.nan], [0, 0, 0.5]], "coverage")
    gains = ranking_of([[0.6, 0.9, np.nan], [1, 0.5, 0.75]], "macro_auc")
    table = standings([losses, gains])
    assert table["mean"].to_dict() == {"0": 5.5 / 4, "1": 7.5 / 4, "2": 11 / 4}
    assert table["gap"].tolist() == pytest.approx([0.75 / 4, (0.5 + 1) / 4, 1])


def test_a_control_against_the_others_agrees_with_scipy_and_statsmodels():
    means = np.random.default_rng(0).normal(size=(12, 6)) + np.arange(6) / 2
    ranking, others = ranking_of(means), np.delete(means, 4, axis=1)
    raw = [stats.wilcoxon(means[:, 4], other).pvalue for other in others.T]
    found = [test.p for test in ranking.wilcoxon_against("4").values()]
    assert found == pytest.approx(multipletests(raw, method="holm")[1])
    differences = ranking.differences("4")
    assert differences["mean"].tolist() == pytest.approx((means[:, [4]] - others).mean(axis=0))
    assert differences["wins"].tolist() == (means[:, [4]] > others).sum(axis=0).tolist()
