import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

from sence_bench import evaluate
from sence_bench._utils.alignment import match_rows
from sence_bench._utils.errors import InputError
from sence_bench.metrics import METRICS, USUAL_METRICS
from tests.reference import metrics as reference


@pytest.mark.parametrize("ties", ["strict", "matlab"])
@pytest.mark.parametrize("seed", range(40))
def test_equals_loops_over_the_formulas_with_ties(seed, ties):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 12), rng.integers(1, 7)
    Y, labels = (rng.random((2, *shape)) < rng.random()).astype(int)
    scores = rng.integers(-1, 3, shape)
    expected = reference.evaluate(Y.tolist(), scores.tolist(), labels.tolist(), ties)
    assert evaluate(Y, scores, labels, ties) == pytest.approx(expected, nan_ok=True)


def test_equals_scikit_learn_where_the_definitions_coincide():
    rng = np.random.default_rng(0)
    Y, labels = rng.integers(0, 2, (2, 60, 6))
    mixed = Y.any(axis=1) & ~Y.all(axis=1)
    Y, labels, scores = Y[mixed], labels[mixed], rng.integers(0, 5, (mixed.sum(), 6))
    ours = evaluate(Y, scores, labels)
    assert list(ours) == list(USUAL_METRICS)
    assert ours["ranking_loss"] == pytest.approx(sk.label_ranking_loss(Y, scores))
    assert ours["coverage"] == pytest.approx((sk.coverage_error(Y, scores) - 1) / 6)
    precision = sk.label_ranking_average_precision_score(Y, scores)
    assert ours["average_precision"] == pytest.approx(precision)
    assert ours["macro_auc"] == pytest.approx(sk.roc_auc_score(Y, scores))
    assert ours["macro_f1"] == pytest.approx(sk.f1_score(Y, labels, average="macro"))


@pytest.mark.parametrize(
    ("ties", "one_error", "coverage", "precision"),
    [("strict", 1 / 2, 3 / 4, 1 / 2), ("matlab", 0, 2 / 4, (1 + 2 / 3) / 2)],
)
def test_one_row_worked_by_hand(ties, one_error, coverage, precision):
    result = evaluate([[0, 1, 0, 1]], [[0.9, 0.9, 0.2, 0.2]], [[1, 1, 0, 0]], ties)
    assert result["ranking_loss"] == 3 / 4
    assert (result["one_error"], result["coverage"]) == (one_error, coverage)
    assert result["average_precision"] == pytest.approx(precision)
    assert np.isnan(result["macro_auc"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0, 1]], [[np.nan, 1]], [[0, 1]]), "finite"),
        (([[-1, 1]], [[0, 1]], [[0, 1]]), "Y must hold only 0 and 1"),
        (([[0, 1]], [[0, 1]], [[0.2, 0.8]]), "labels must hold only 0 and 1"),
        (([[0, 1]], [[0, 1, 2]], [[0, 1]]), "one shape"),
        (([[0, 1]], [[0, 1]], [[0, 1]], "loose"), "strict, matlab"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(*arguments)


FURTHER = [name for name in METRICS if name not in USUAL_METRICS]


@pytest.mark.parametrize("seed", range(40))
def test_the_further_metrics_equal_loops_with_ties_and_empty_rows(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 9), rng.integers(1, 7)
    Y, labels = (rng.random((2, *shape)) < rng.random()).astype(int)
    scores = rng.integers(-1, 3, shape)
    expected = reference.further(Y.tolist(), scores.tolist(), labels.tolist())
    assert evaluate(Y, scores, labels, metrics=FURTHER) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("ties", ["strict", "matlab"])
@pytest.mark.parametrize("seed", range(20))
def test_masked_metrics_equal_loops_that_drop_the_unknown_pairs(seed, ties):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 8), rng.integers(1, 7)
    Y, labels = rng.integers(0, 2, (2, *shape))
    scores, known = rng.integers(-1, 3, shape), rng.random(shape) < rng.uniform(0.3, 1)
    known[0, 0] = True
    arrays = (array.tolist() for array in (Y, scores, labels, known))
    expected = reference.without_unknown(*arrays, ties)
    found = evaluate(np.where(known, Y, np.nan), scores, labels, ties, METRICS, known=known)
    assert found == pytest.approx(expected, nan_ok=True)


def test_the_further_metrics_equal_scikit_learns():
    rng = np.random.default_rng(0)
    (Y, labels), scores = (rng.random((2, 80, 4)) < 0.3).astype(int), rng.integers(0, 5, (80, 4))
    expected = {
        "subset_accuracy": sk.accuracy_score(Y, labels),
        "example_f1": sk.f1_score(Y, labels, average="samples", zero_division=1),
        "jaccard": sk.jaccard_score(Y, labels, average="samples", zero_division=1),
        "micro_auc": sk.roc_auc_score(Y, scores, average="micro"),
        "macro_ap": sk.average_precision_score(Y, scores),
    }
    assert evaluate(Y, scores, labels, metrics=expected) == pytest.approx(expected)


def test_break_even_f1_ignores_the_threshold_and_a_constant_added_to_the_scores():
    rng = np.random.default_rng(0)
    Y, scores = rng.integers(0, 2, (40, 5)), rng.normal(size=(40, 5))
    top = scores >= np.sort(scores, axis=None)[-Y.sum()]
    expected = {f"{n}_f1_break_even": sk.f1_score(Y, top, average=n) for n in ("micro", "macro")}
    for shifted in (scores, scores + 3):
        assert evaluate(Y, shifted, shifted > 0, metrics=expected) == pytest.approx(expected)


def test_the_registry_knows_which_metrics_the_tie_rule_changes():
    rng = np.random.default_rng(0)
    arrays = rng.integers(0, 2, (3, 50, 6))
    strict, matlab = (evaluate(*arrays, ties, METRICS) for ties in ("strict", "matlab"))
    assert all((strict[n] != matlab[n]) == m.depends_on_ties for n, m in METRICS.items())


def frames():
    """Y, scores, labels and known, with the default index."""
    rng = np.random.default_rng(0)
    Y = pd.DataFrame(rng.integers(0, 2, (40, 3)), columns=list("abc"))
    scores = Y + rng.normal(size=Y.shape)
    return Y, scores, scores > 0.5, Y + rng.random(Y.shape) > 0.2


def evaluated(Y, scores, labels, known):
    return evaluate(Y, scores, labels, known=known)


def by_position(tables):
    return pytest.approx(evaluated(*(table.to_numpy() for table in tables)))


def shuffled(table, seed=1):
    return table.sample(frac=1, random_state=seed)


def test_a_sorted_truth_is_matched_with_shuffled_scores():
    Y, scores, labels, known = map(shuffled, frames())
    assert evaluated(Y.sort_index(), scores, labels, known) == by_position(frames())


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(40, name="id"),
        pd.Index([f"row {i}" for i in range(40)]),
        pd.date_range("2020-01-01", periods=40),
        pd.MultiIndex.from_product([range(8), list("vwxyz")]),
    ],
)
def test_frames_are_matched_by_index_and_by_column_name(index):
    Y, *others = (table.set_axis(index) for table in frames())
    others = [shuffled(table, seed)[list("cab")] for seed, table in enumerate(others)]
    assert evaluated(Y, *others) == by_position(frames())


@pytest.mark.parametrize("index", [np.arange(80, 0, -2), np.arange(40) % 7])
def test_a_default_index_an_array_and_other_column_names_go_by_position(index):
    Y, scores, labels, known = frames()
    tables = Y.set_axis(index), scores.add_prefix("p_"), labels.to_numpy(), known.set_axis(index)
    assert evaluated(*tables) == by_position(frames())


def test_what_cannot_be_matched_for_certain_is_refused():
    Y, scores, labels, _ = frames()
    named = Y.rename(index=str)
    twice = Y.set_axis(np.arange(40) // 2)
    for tables, message in [
        ((Y, shuffled(scores), shuffled(labels)), "Y has the default index.*sort_index"),
        ((shuffled(Y), scores, labels), "scores has the default index.*to_numpy"),
        ((named, shuffled(named), labels.to_numpy()), "labels has no index"),
        ((named, shuffled(named), labels), "labels has no index"),
        ((named, named[1:], named), "Y has the row '0', which scores lacks"),
        ((named[1:], named, named), "scores has the row '0', which Y lacks"),
        ((twice, twice, shuffled(twice)), "has 0 more than once"),
        ((Y, scores[list("cab")], labels.to_numpy()), "those of labels cannot be matched"),
        ((Y, scores.set_axis(list("bcd"), axis=1), labels), "those of scores cannot be matched"),
    ]:
        with pytest.raises(InputError, match=message):
            evaluate(*tables)


def test_a_series_is_matched_like_a_frame():
    X = pd.DataFrame({"x": [1, 2, 3]}, index=list("pqr"))
    groups = pd.Series([30, 10, 20], index=list("rpq"))
    _, matched, absent = match_rows({"X": X, "groups": groups, "weights": None})
    assert (matched.tolist(), absent) == ([10, 20, 30], None)
