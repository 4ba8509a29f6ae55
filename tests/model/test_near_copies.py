"""Near copies are grouped, and rows that are merely alike are not."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import minmax_scale

from sence_bench import LOOStack, load_dataset, train
from sence_bench._utils.arrays import dense
from sence_bench.model import neighbours
from sence_bench.model.groups import row_groups, with_near_copies
from sence_bench.model.near_copies import near_copies

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(params=["exact", "approximate"])
def search(request, monkeypatch):
    if request.param == "approximate":
        monkeypatch.setattr(neighbours, "_MOST_EXACT_ROWS", 32)
        monkeypatch.setattr(neighbours, "_BLOCK_ROWS", 32)
    return request.param


def groups_of(X, declared=None, table=None, encoder=None):
    exact = row_groups(X, declared, "together")
    groups = with_near_copies(exact, X if table is None else table, encoder)
    return np.arange(X.shape[0]) if groups is None else pd.factorize(groups)[0]


def groups_of_frame(frame, text="note"):
    data = load_dataset(frame.assign(y=1), "y", text=text)
    return groups_of(data.X, table=data.table, encoder=data.encoder)


def sentences(rng, count, n_words):
    words = ["".join(letters) for letters in rng.choice(list("abcdeiklmnoprstu"), (400, 5))]
    return pd.Series([" ".join(row) for row in rng.choice(words, (count, n_words))])


def slow_pairs(points, share):
    """The definition, from all distances."""
    distances = cdist(points, points)
    tenth = np.sort(distances, axis=1)[:, 10]
    is_near = distances < share * np.minimum.outer(tenth, tenth)
    return {(row, other) for row, other in np.argwhere(is_near).tolist() if row < other}


def as_set(pairs):
    return {tuple(sorted(pair)) for pair in pairs.tolist()}


def auc_on_random_labels(rng, X, groups):
    """Of the nearest neighbour, where the second half of the rows has the first half's labels."""
    Y = np.tile(rng.integers(2, size=(X.shape[0] // 2, 6)), (2, 1))
    folds = GroupKFold(5, shuffle=True, random_state=0)
    scores = cross_val_predict(KNeighborsClassifier(1), X, Y, groups=groups, cv=folds)
    return roc_auc_score(Y, scores)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("width", [2, 12, 200])
def test_close_numbers_are_the_pairs_of_the_definition(rng, search, width, form):
    X = rng.normal(size=(300, width))
    noise = np.geomspace(1e-4, 1, 200)[:, None] * rng.normal(size=(200, width))
    X = np.vstack([X, X[:200] + noise]) * rng.uniform(1, 1000, width)
    expected = slow_pairs(minmax_scale(X), 0.1)
    found = as_set(near_copies(form(X)))
    assert len(expected) > 100
    assert len(found ^ expected) <= (0 if search == "exact" else 0.05 * len(expected))


def test_close_texts_are_the_pairs_of_the_definition(rng, search):
    texts = sentences(rng, 200, 10)
    edited = [text[rng.integers(1, 5) * 6 :] for text in texts]
    data = load_dataset(pd.DataFrame({"note": [*texts, *edited], "y": 1}), "y")
    trigrams = TfidfVectorizer(analyzer="char", ngram_range=(3, 3), sublinear_tf=True)
    points = trigrams.fit_transform(" " + data.table["note"] + " ").toarray()
    expected = slow_pairs(points, 0.5)
    found = as_set(near_copies(data.table, data.encoder))
    assert 50 < len(expected) < 200
    assert len(expected - found) <= 0.02 * len(expected)  # the trigrams are hashed
    # The approximate search overrates the distance to the tenth row, so it takes borderline pairs.
    assert found <= slow_pairs(points, 0.51 if search == "exact" else 0.6)


def test_nearest_rows_differ_and_come_with_their_true_distances(rng, search):
    X = rng.normal(size=(333, 3))
    rows, distances = neighbours.nearest_rows(X, 10)
    every_distance = cdist(X, X)
    assert_allclose(distances, np.take_along_axis(every_distance, rows, axis=1))
    assert all(len({row, *others}) == 11 for row, others in enumerate(rows))
    assert np.mean(distances.max(axis=1) / np.sort(every_distance)[:, 10]) < 1.05


@pytest.mark.parametrize(("width", "scale", "decimals"), [(2, 1, 1), (20, 1, 0), (20, 0.02, 2)])
def test_every_row_twice_and_once_rounded_scores_as_chance(rng, width, scale, decimals):
    X = scale * rng.normal(size=(200, width))
    X = np.vstack([X, X.round(decimals)])
    assert auc_on_random_labels(rng, X, np.arange(400)) > 0.7
    assert auc_on_random_labels(rng, X, groups_of(X)) < 0.6


@pytest.mark.parametrize("n_words", [2, 12])
@pytest.mark.parametrize("form", ["RT {}", "RT @user12: {}", "{}.", "{}"])
def test_every_text_twice_beside_another_number_scores_as_chance(rng, form, n_words):
    texts = sentences(rng, 120, n_words)
    frame = pd.DataFrame({"note": [*texts, *map(form.format, texts)], "x": rng.random(240) / 10})
    data = load_dataset(frame.assign(y=1), "y", text="note")
    groups = groups_of(data.X, table=data.table, encoder=data.encoder)
    assert_array_equal(groups[:120], groups[120:])
    assert auc_on_random_labels(rng, data.X, np.arange(240)) > 0.7
    assert auc_on_random_labels(rng, data.X, groups) < 0.6


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("n_rows", [3, 6, 100])
def test_several_exact_and_near_copies_with_gaps_are_one_group(rng, n_rows, form):
    X = rng.normal(size=(n_rows, 12))
    X[rng.random(X.shape) < 0.2] = np.nan
    X[:, 0] = np.nan
    copies = form(np.vstack([X, X, X.round(2), X.round(2), X + 1e-3]))
    before = dense(copies).copy()
    assert_array_equal(groups_of(copies), np.tile(np.arange(n_rows), 5))
    assert_array_equal(dense(copies), before)


def test_empty_texts_and_stock_phrases_join_rows_only_if_the_numbers_do(rng):
    notes = [*sentences(rng, 20, 6), *[""] * 5, *["nothing to report here"] * 15]
    frame = pd.DataFrame(rng.normal(size=(40, 8))).add_prefix("x").assign(note=notes)
    assert_array_equal(groups_of_frame(frame), np.arange(40))
    other_text = frame[-1:].round(3).assign(note="")
    groups = groups_of_frame(pd.concat([frame, frame.round(2), other_text], ignore_index=True))
    assert_array_equal(groups, [*range(40), *range(40), 40])


def test_all_columns_of_text_count(rng):
    titles = sentences(rng, 20, 2)
    frame = pd.DataFrame({"title": [*titles] * 2, "note": sentences(rng, 40, 12)})
    assert_array_equal(groups_of_frame(frame, ["title", "note"]), np.arange(40))


@pytest.mark.parametrize("notes", [["a"], ["", ""], ["a", "b"], ["?", "!", "@me", "😀"]])
def test_a_few_tiny_texts_stand_alone(notes):
    frame = pd.DataFrame({"note": notes, "x": np.linspace(0.1, 0.7, len(notes))})
    assert_array_equal(groups_of_frame(frame), np.arange(len(notes)))


ORDINARY = {
    "one measurement": lambda rng: rng.normal(size=(2000, 1)),
    "two skewed measurements": lambda rng: rng.lognormal(0, 2, size=(2000, 2)).round(2),
    "a checklist": lambda rng: rng.random((2000, 14)) < 0.3,
    "integer codes": lambda rng: rng.integers([3, 40, 1000], size=(2000, 3)),
    "an age and categories": lambda rng: rng.integers([80, *[2] * 8], size=(2000, 9)),
}


@pytest.mark.parametrize("table", ORDINARY.values(), ids=ORDINARY)
def test_an_ordinary_table_is_not_chained_into_large_groups(rng, table):
    X = np.unique(table(rng), axis=0).astype(float)
    pairs = near_copies(X)
    links = sparse.coo_matrix((np.ones(len(pairs)), tuple(pairs.T)), (len(X), len(X)))
    assert np.bincount(connected_components(links)[1]).max() <= 10
    assert_array_equal(near_copies(X), pairs)


@pytest.mark.slow
@pytest.mark.usefixtures("real_data")
@pytest.mark.parametrize("name", ["yeast", "scene", "emotions"])
def test_no_group_of_a_real_table_has_over_ten_rows(name):
    X = load_dataset(name).X
    assert np.bincount(groups_of(X)).max() <= 10


def test_near_copies_join_small_declared_groups_but_not_large_ones(rng):
    X = rng.normal(size=(100, 8))
    X = np.vstack([X, X.round(2)])
    assert_array_equal(groups_of(X, np.arange(200) // 2), np.tile(np.arange(100) // 2, 2))
    sites = np.arange(200) // 40
    assert_array_equal(groups_of(X, sites), sites)


class KeepsGroups:
    def fit(self, X, Y, groups=None):
        self.n_groups = len(X) if groups is None else len(set(groups))

    def predict_proba(self, X):
        return np.zeros((len(X), 1))


def test_a_method_is_told_of_near_copies_unless_they_may_be_apart(rng):
    frame = pd.DataFrame(rng.normal(size=(30, 8)), columns=[*"stuvwxyz"]).assign(a=[0, 1] * 15)
    data = load_dataset(pd.concat([frame, frame.round(2)], ignore_index=True), "a")
    for copies, n_groups in [("together", 30), ("apart", 60)]:
        model = train(data, KeepsGroups(), settings={"cv.copies": copies})
        assert model.estimator_.n_groups == n_groups


def test_loo_stack_leaves_near_copies_out_together(rng):
    X = rng.normal(size=(650, 8))
    Y = X[:, :3] + rng.logistic(size=(650, 3)) > 0

    def loss(features, labels, groups=None):
        model = LOOStack().fit(features, labels, groups)
        return log_loss(Y[150:].ravel(), model.predict_proba(X[150:]).ravel())

    doubled = np.vstack([X[:150], X[:150].round(2)])
    labels = np.tile(Y[:150], (2, 1))
    clean = loss(X[:150], Y[:150])
    assert loss(doubled, labels) > 1.3 * clean
    assert loss(doubled, labels, groups_of(doubled)) < 1.02 * clean
