import numpy as np
import pandas as pd
import pytest
from scipy import sparse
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


@pytest.mark.parametrize("seed", range(40))
def test_the_further_metrics_equal_loops_with_ties_and_empty_rows(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 9), rng.integers(1, 7)
    Y, labels = (rng.random((2, *shape)) < rng.random()).astype(int)
    scores = rng.integers(-1, 3, shape)
    expected = reference.further(Y.tolist(), scores.tolist(), labels.tolist())
    assert evaluate(Y, scores, labels, metrics=expected) == pytest.approx(expected, nan_ok=True)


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
    found = evaluate(np.where(known, Y, np.nan), scores, labels, ties, expected, known=known)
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


@pytest.mark.parametrize("seed", range(30))
def test_top_places_probabilities_and_halves_equal_loops_with_ties_and_unknown_labels(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 7), rng.integers(1, 7)
    Y = (rng.random(shape) < rng.random()).astype(int)
    scores = rng.integers(0, 4, shape)
    known = rng.random(shape) < rng.uniform(0.6, 1.4)
    known[0, 0] = True
    Y_train = rng.choice([0, 1, np.nan], (rng.integers(2, 9), shape[1]))
    lists = [array.tolist() for array in (Y, scores, known, Y_train)]
    expected = reference.at_the_top(*lists) | reference.head_and_tail(*lists)
    expected |= reference.of_probabilities(Y.tolist(), (scores / 3).tolist(), known.tolist())
    found = evaluate(
        Y, scores, Y, metrics=expected, known=known, probabilities=scores / 3, Y_train=Y_train
    )
    assert found == pytest.approx(expected, nan_ok=True)


def long_tailed(seed):
    """Y, probabilities and Y_train, with 12 labels of which no two are as common in training."""
    rng = np.random.default_rng(seed)
    counts = rng.permutation(np.arange(12) ** 2)
    Y_train = rng.permuted(np.arange(400)[:, None] < counts, axis=0).astype(int)
    Y = (rng.random((150, 12)) < 0.05 + counts / 400).astype(int)
    probabilities = (0.3 * Y + rng.random(Y.shape)) / 1.3
    assert not Y.any(axis=1).all()
    return Y, probabilities, Y_train


@pytest.mark.parametrize("decimals", [1, 15])  # with one, there are ties and sure mistakes
@pytest.mark.parametrize("seed", range(2))
def test_ndcg_losses_and_halves_equal_scikit_learns(seed, decimals):
    Y, P, Y_train = long_tailed(seed)
    P = P.round(decimals)
    rows = Y.any(axis=1)
    tail, head = np.split(Y_train.sum(axis=0).argsort(), 2)
    expected = {
        "ndcg_at_3": sk.ndcg_score(Y[rows], P[rows], k=3),
        "ndcg_at_5": sk.ndcg_score(Y[rows], P[rows], k=5),
        "log_loss": sk.log_loss(Y.ravel(), P.ravel()),
        "brier": sk.brier_score_loss(Y.ravel(), P.ravel()),
        "head_ap": sk.average_precision_score(Y[:, head], P[:, head]),
        "tail_ap": sk.average_precision_score(Y[:, tail], P[:, tail]),
    }
    found = evaluate(Y, P, P > 0.5, metrics=expected, probabilities=P, Y_train=Y_train)
    assert found == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_precision_and_propensity_scores_equal_napkinxcs(seed):
    napkin = pytest.importorskip("napkinxc.metrics")
    Y, scores, Y_train = long_tailed(seed)
    relevant = [np.flatnonzero(row).tolist() for row in Y]
    rankings = np.argsort(-scores).tolist()
    weights = napkin.Jain_et_al_inverse_propensity(Y_train)
    plain = napkin.precision_at_k(relevant, rankings, k=5)
    weighted = napkin.psprecision_at_k(relevant, rankings, weights, k=5)
    expected = {f"precision_at_{k}": plain[k - 1] for k in (1, 3, 5)}
    expected |= {f"psp_at_{k}": weighted[k - 1] for k in (1, 3, 5)}
    found = evaluate(Y, scores, Y, metrics=expected, Y_train=sparse.csr_array(Y_train))
    assert found == pytest.approx(expected, rel=1e-12)


def test_a_tie_an_empty_row_and_an_unknown_label_worked_by_hand():
    Y = np.array([[1, 0, 0], [0, 0, 0], [np.nan, 0, 1]])
    P = np.array([[0.5, 0.5, 0.0], [0.5, 0.0, 0.0], [1.0, 0.0, 0.5]])
    Y_train = [[1, 1, 0], [1, 0, 0], [1, np.nan, 0], [0, 0, np.nan], [np.nan] * 3]
    common, rare = (1 + (np.log(4) - 1) * (2.5 / (n + 1.5)) ** 0.55 for n in (3, 0))
    expected = {
        "precision_at_1": (1 / 2 + 0 + 1) / 3,
        "ndcg_at_3": ((1 + 1 / np.log2(3)) / 2 + 1) / 2,
        "psp_at_1": (common / 2 + rare) / (common + rare),
        "psp_at_3": 1,  # the last row has only two known labels
        "psp_at_5": np.nan,
        "log_loss": 4 * np.log(2) / 8,
        "brier": 4 * 0.25 / 8,
        "head_ap": 1 / 2,  # of the first two labels, only the first has a positive
        "tail_ap": 1,
    }
    found = evaluate(
        Y, P, P > 0.5, metrics=expected, known=~np.isnan(Y), probabilities=P, Y_train=Y_train
    )
    assert found == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metrics": ["brier"]}, "brier needs the argument probabilities="),
        ({"metrics": "tail_ap", "probabilities": [[0, 1]]}, "tail_ap needs the argument Y_train="),
        ({"probabilities": [[0.5, 1.5]]}, "from 0 to 1, but one is 1.5"),
        ({"probabilities": [[0.5, np.nan]]}, "from 0 to 1, but one is nan"),
        ({"probabilities": [0.5, 0.5]}, "probabilities must have Y's shape"),
        ({"Y_train": [[0, 1, 1]]}, "by Y's 2 labels"),
        ({"Y_train": np.zeros((0, 2))}, "by Y's 2 labels"),
        ({"Y_train": [[-1, 1]]}, "only 0, 1 and NaN"),
        ({"Y_train": pd.DataFrame([["yes", "no"]])}, "Y_train must be a table of numbers"),
    ],
)
def test_absent_or_bad_probabilities_and_training_labels_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate([[0, 1]], [[0, 1]], [[0, 1]], **arguments)


def test_probabilities_are_matched_by_index_and_name_and_training_labels_by_name():
    Y, P, Y_train = (pd.DataFrame(array).rename(index=str) for array in long_tailed(0))
    Y_train = Y_train.astype("boolean")
    Y_train.iloc[:50, 0] = pd.NA
    arrays = {"probabilities": P.to_numpy(), "Y_train": Y_train.to_numpy(float, na_value=np.nan)}
    reordered = {"probabilities": shuffled(P).iloc[:, ::-1], "Y_train": Y_train.iloc[:, ::-1]}
    expected = evaluate(Y, P, Y, metrics=METRICS, **arrays)
    assert evaluate(Y, P, Y, metrics=METRICS, **reordered) == expected
    assert list(evaluate(Y, P, Y, **reordered)) == list(USUAL_METRICS)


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
    others = {"probabilities": arrays[1], "Y_train": arrays[0]}
    strict = evaluate(*arrays, "strict", METRICS, **others)
    matlab = evaluate(*arrays, "matlab", METRICS, **others)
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
