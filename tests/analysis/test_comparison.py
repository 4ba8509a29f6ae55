"""Which folds are paired, and where nothing may be claimed."""

import numpy as np
import pytest
from scipy import stats

from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.study import compare_folds
from sence_bench.metrics import METRICS
from sence_bench.report.answer import answer
from sence_bench.report.score_tables import score_tables
from tests.synthetic_folds import as_read, repeated, run

LOSS, ONE_ERROR = METRICS["hamming_loss"], METRICS["one_error"]


def compare(*runs, **options):
    return compare_folds(as_read(*runs), [], ReportOptions(**options))


def p_of(comparison, metric=LOSS, dataset="a"):
    test = comparison.against_control(metric, dataset, "LIFT")
    return test and test.p


@pytest.mark.slow
def test_repeats_of_a_given_split_allow_no_test():
    runs = run("a", "sence", 0.2, n_folds=1), run("a", "lift", 0.2 + 1 / 60, n_folds=1)
    comparison = compare(*(repeated(folds, folds) for folds in runs))
    assert p_of(comparison) is None
    assert answer(comparison).significance == "No significance test applies to these results."


@pytest.mark.parametrize("seed", range(3))
def test_unshuffled_repeats_add_no_significance(seed):
    losses = np.random.default_rng(seed).uniform(0.1, 0.3, (2, 1, 10))
    losses = losses + np.random.default_rng(seed).normal(0, 0.001, (2, 10, 10))
    runs = [
        repeated(*(run("a", name, repeat, noise=0, shuffle=False) for repeat in own))
        for name, own in zip(["sence", "lift"], losses, strict=True)
    ]
    comparison = compare(*runs)
    assert p_of(comparison) == pytest.approx(stats.ttest_rel(*losses.mean(axis=1)).pvalue)
    assert "averaged before any test" in comparison.page_notes[0]


@pytest.mark.slow
def test_methods_with_more_and_fewer_repeats_are_paired_on_the_folds_they_share():
    first, *later = (run("a", "sence", 0.2, noise=noise) for noise in (0.01, 0.02, 0.03))
    lift = run("a", "lift", 0.205)
    comparison = compare(repeated(first, *later), lift)
    assert p_of(comparison) == pytest.approx(p_of(compare(first, lift)))
    assert "only the folds that both methods have" in comparison.page_notes[-1]
    plain = compare(repeated(first, *later), repeated(lift, lift), t_test="paired")
    assert "greatly overstates significance" in plain.page_notes[-1]


def test_the_corrected_t_test_uses_the_smaller_training_set_whichever_is_the_control():
    runs = run("a", "sence", 0.2), run("a", "lift", 0.21, n_train=20)
    comparison = compare(*runs, t_test="corrected")
    plain = stats.ttest_rel(*([fold["hamming_loss"] for fold in folds] for folds in runs))
    expected = 2 * stats.t.sf(abs(plain.statistic) / np.sqrt(1 + 10 * 10 / 20), 9)
    for pair in (("SENCE", "LIFT"), ("LIFT", "SENCE")):
        assert comparison.t_test(LOSS, "a", *pair).p == pytest.approx(expected)


def hashed(folds, content, **columns):
    return [
        {**fold, "content_hash": content, "fold_hash": f"rows {fold['fold']}", **columns}
        for fold in folds
    ]


def test_other_arrays_from_the_same_file_are_another_data_set():
    comparison = compare(hashed(run("a", "sence"), "old"), hashed(run("a", "lift"), "new"))
    assert comparison.datasets == ["a [new]", "a [old]"]
    assert not any(p_of(comparison, dataset=name) for name in comparison.datasets)


def test_the_same_arrays_from_another_file_are_paired():
    lift = hashed(run("a", "lift"), "same", data_hash="saved again", split="another")
    assert p_of(compare(hashed(run("a", "sence"), "same"), lift))


@pytest.mark.slow
def test_rows_of_format_1_pair_with_new_rows_of_the_same_file_and_split():
    sence, lift = run("a", "sence"), run("a", "lift", 0.205)
    assert p_of(compare(sence, hashed(lift, "arrays"))) == p_of(compare(sence, lift)) < 1
    assert len(compare(sence, hashed(lift, "arrays", features=6)).datasets) == 2


def test_the_same_arrays_under_two_names_are_ranked_once():
    comparison = compare(*(hashed(run(d, m), "same") for d in "ab" for m in ("sence", "lift")))
    assert comparison.rankings[0].datasets == ["a"]
    assert comparison.page_notes[0].endswith("the same data are there under another name: b.")


@pytest.mark.slow
@pytest.mark.parametrize("datasets", ["a", "abcdefg"])
def test_two_tie_rules_allow_claims_only_on_the_metrics_that_ties_leave_alone(datasets):
    runs = [run(d, "sence", 0.3) for d in datasets]
    runs += [run(d, "lift", 0.1, ties="matlab") for d in datasets]
    comparison = compare(*runs, metrics="hamming_loss,one_error")
    assert p_of(comparison) < 0.001
    assert p_of(comparison, ONE_ERROR) is None
    assert [ranking.datasets for ranking in comparison.rankings] == [list(datasets), []]
    assert [line.cells[0].text for line in answer(comparison).table.blocks[0].lines] == [
        "Hamming loss ↓"
    ]
    assert answer(comparison).headline.endswith("Not ranked: one-error.")
    (table,) = score_tables(compare(*runs, metrics="one_error"))
    assert not any(cell.bold or cell.mark for line in table.blocks[0].lines for cell in line.cells)


@pytest.mark.parametrize(
    ("effect", "metric", "words"),
    [
        (0.6, "one_error", "Warning: many scores are tied for LIFT on a."),
        (np.nan, "one_error", "do not record how much ties change one-error"),
        (0.01, "one_error", None),
        (0.6, "hamming_loss", None),
    ],
)
def test_ties_that_change_a_value_much_are_named_beside_the_table(effect, metric, words):
    runs = run("a", "sence", ties="matlab"), run("a", "lift", 0.0, noise=0, ties="matlab")
    runs = [[{**f, "tie_effect": e} for f in own] for own, e in zip(runs, (0, effect), strict=True)]
    comparison = compare(*runs, metrics=metric)
    assert [words in note for note in comparison.notes] == ([True] if words else [])
    assert sum(" tie" in note for note in score_tables(comparison)[0].notes) == bool(words)


def test_bold_goes_by_the_unrounded_means():
    (table,) = score_tables(compare(run("a", "sence", 0.0181), run("a", "lift", 0.0184)))
    sence, lift = (line.cells[1] for line in table.blocks[0].lines)
    assert (sence.text[:5], lift.text[:5], sence.bold, lift.bold) == ("0.018", "0.018", True, False)


@pytest.mark.slow
def test_the_best_of_many_equal_methods_is_rarely_called_significant():
    generator, n_studies, claims = np.random.default_rng(0), 60, 0
    for _ in range(n_studies):
        runs = [run("a", name, generator.normal(0.2, 0.01, 10), noise=0) for name in "bcdefghi"]
        claims += "No lead" not in answer(compare(*runs, metrics="hamming_loss")).significance
    assert claims <= 0.05 * n_studies + 2 * np.sqrt(0.05 * 0.95 * n_studies)
