"""What every config in conf/algorithm must do. A new file there is tested without an edit here."""

import pickle
import warnings
from copy import deepcopy
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score, get_scorer, make_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler

import sence_bench
from sence_bench._utils.errors import InputError, TooLarge
from sence_bench.metrics import METRICS
from tests.algorithms import configs
from tests.algorithms.configs import build, config, constructor
from tests.algorithms.toy import toy_problem

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.usefixtures("few_trees"),
]
# One method of each family. Together, the others take half a minute over these tests.
QUICK = ("sence", "llsf", "mlknn", "llrd", "loo_stack", "binary_relevance")
every_method = pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n in QUICK else pytest.mark.slow) for n in configs.METHODS]
)
every_pairing = pytest.mark.parametrize(
    ("name", "base_learner"),
    [
        (name, learner)
        for name in configs.METHODS
        for learner in (configs.BASE_LEARNERS if "base_learner" in constructor(name) else [None])
    ],
)

_X, _Y = toy_problem(80, 8, 4)
_X[_X < 0.3] = 0
X, Y, QUERIES = _X[:60], _Y[:60], _X[60:]


@cache
def fitted(name):
    return build(name).fit(X, Y)


def assert_same_outputs(model, queries, name, rows=slice(None), atol=0.0):
    expected = fitted(name).decision_function(QUERIES)[rows]
    assert_allclose(model.decision_function(queries), expected, rtol=0, atol=atol)
    assert_array_equal(model.predict(queries), fitted(name).predict(QUERIES)[rows])


def assert_well_formed(model, queries, n_labels):
    scores, labels = model.decision_function(queries), model.predict(queries)
    assert type(scores) is type(labels) is np.ndarray
    assert scores.shape == labels.shape == (len(queries), n_labels)
    assert (scores.dtype.kind, labels.dtype.kind) == ("f", "i")
    assert np.isfinite(scores).all()
    assert np.isin(labels, [0, 1]).all()
    if hasattr(model, "predict_proba"):
        assert_agree(model.predict_proba(queries), scores, labels)


def assert_agree(probabilities, scores, labels):
    assert (type(probabilities), probabilities.shape) == (np.ndarray, scores.shape)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    by_score = probabilities.ravel()[np.argsort(scores, axis=None)]
    assert (np.diff(by_score) >= 0).all()
    decided = probabilities != 0.5
    assert_array_equal((probabilities > 0.5)[decided], labels[decided])


@pytest.mark.parametrize("name", configs.NAMES)
def test_the_config_lists_the_defaults_of_a_public_class(name):
    listed = configs.arguments(name)
    assert listed.pop("_target_").removeprefix("sence_bench.") in sence_bench.__all__
    defaults = {
        key: list(parameter.default) if isinstance(parameter.default, tuple) else parameter.default
        for key, parameter in constructor(name).items()
        if key not in ("random_state", "base_learner")
    }
    if "n_jobs" not in listed:  # it changes no result, so a config need not record it
        defaults.pop("n_jobs", None)
    if defaults.get("sigmoid") == "rising":  # only the papers' studies set it, to "libsvm"
        del defaults["sigmoid"]
    if config(name)["_target_"] == "sence_bench.ScikitMultilearn":
        defaults["method"] = listed["method"]
    assert listed == defaults
    assert config(name).get("default_base_learner", "svm") in configs.BASE_LEARNERS


@pytest.mark.parametrize("name", configs.TUNED)
def test_a_grid_holds_valid_parameters_of_a_tested_method(name):
    tuning, estimator = config(name)["tuning"], build(name)
    assert configs.arguments(name) in map(configs.arguments, configs.METHODS)
    assert tuning["metric"] in METRICS
    assert tuning["folds"] >= 2
    assert tuning.get("grid") or tuning["settings"]
    for setting in tuning.get("settings", ()):
        clone(estimator).set_params(**setting)._check_parameters()
    for parameter, values in tuning.get("grid", {}).items():
        assert len(set(values)) == len(values) > 1
        for value in values:
            clone(estimator).set_params(**{parameter: value})._check_parameters()


def test_ten_tuned_entries_have_one_budget_and_try_the_default_first():
    names = [name for name in configs.TUNED if "settings" in config(name)["tuning"]]
    assert len(names) == 10
    for name in names:
        tuning = config(name)["tuning"]
        assert (tuning["metric"], tuning["folds"]) == ("average_precision", 3)
        assert len(set(map(str, tuning["settings"]))) == 6
        defaults = {key: parameter.default for key, parameter in constructor(name).items()}
        assert tuning["settings"][0].items() <= defaults.items()


@pytest.mark.slow
@every_pairing
def test_a_clone_with_the_same_seed_repeats_exactly(name, base_learner):
    first = build(name, base_learner).fit(X[:30], Y[:30])
    second = clone(first).fit(X[:30], Y[:30])
    assert_array_equal(first.decision_function(QUERIES), second.decision_function(QUERIES))


@pytest.mark.slow
@every_method
def test_a_second_fit_forgets_the_first(name):
    model = build(name).fit(*toy_problem(20, 3, 3))
    assert_same_outputs(model.fit(X, Y), QUERIES, name)


@every_method
def test_survives_pickling(name):
    assert_same_outputs(pickle.loads(pickle.dumps(fitted(name))), QUERIES, name, atol=1e-12)


@pytest.mark.slow
@every_method
@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.coo_array, pd.DataFrame])
def test_the_container_does_not_matter(name, container):
    model = build(name).fit(container(X), container(Y))
    # Sparse products round differently, which the SVM's tolerance can magnify.
    atol = 0.02 if model._takes_sparse and container is not pd.DataFrame else 1e-12
    assert_same_outputs(model, container(QUERIES), name, atol=atol)
    assert_same_outputs(model, QUERIES, name, atol=atol)
    assert_same_outputs(fitted(name), container(QUERIES), name, atol=atol)


@pytest.mark.slow
@every_method
@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_input_is_neither_changed_nor_relied_on_after_the_fit(name, container):
    given = container(X), Y.astype(bool), container(QUERIES)
    before = pickle.dumps(deepcopy(given))
    features, labels, queries = given
    model = build(name).fit(features, labels)
    scores, _ = model.decision_function(queries), model.predict(queries)
    assert pickle.dumps(deepcopy(given)) == before
    features *= 0
    labels[:] = False
    assert_array_equal(model.decision_function(queries), scores)


@every_method
def test_a_row_is_scored_alike_in_any_batch(name):
    for rows in ([7], [3, 3, 0], list(range(19, -1, -1))):
        assert_same_outputs(fitted(name), QUERIES[rows], name, rows, atol=1e-6)


def rare_labels():
    index = np.arange(24)
    extremes = [index < 0, index == 3, index != 5, index >= 0]
    return X[:24], np.column_stack([Y[:24, 0], *extremes])


def degenerate_features():
    features, labels = np.vstack([X[:8]] * 3), Y[:24, :3]  # duplicates, with other labels too
    features[:, 2], features[5] = 0.5, 0
    return np.column_stack([features, np.zeros(24)]), labels


HARD_CASES = {
    "no, one, all but one and all positives": rare_labels(),
    "duplicate rows, a constant feature, a zero row": degenerate_features(),
    "one label": (X[:24], Y[:24, :1]),
    "one feature": (X[:24, :1], Y[:24, :2]),
    "more features than rows": toy_problem(14, 50, 3),
    "no positive at all": (X[:14], 0 * Y[:14]),
    "all rows equal": (0 * X[:14], Y[:14, :3]),
}


def assert_copes(model, features, labels):
    queries = np.vstack([features[:3], 0 * features[:1], features[:1] + 2])
    assert_well_formed(model.fit(features, labels), queries, labels.shape[1])


@pytest.mark.slow
@every_method
@pytest.mark.parametrize("case", HARD_CASES)
def test_hard_training_sets_give_finite_scores(name, case):
    assert_copes(build(name), *HARD_CASES[case])


@pytest.mark.parametrize("base_learner", configs.BASE_LEARNERS)
@pytest.mark.parametrize("case", HARD_CASES)
def test_every_base_learner_copes_with_hard_training_sets(base_learner, case):
    assert_copes(build("lift", base_learner), *HARD_CASES[case])


@pytest.mark.slow
@every_pairing
def test_every_pairing_copes_with_rare_labels(name, base_learner):
    assert_copes(build(name, base_learner), *rare_labels())


@pytest.mark.slow
@every_method
def test_learns_real_labels_and_nothing_from_shuffled_ones(name):
    features, labels = toy_problem(1120, 8, 4)

    def held_out_auc(labels):
        model = build(name).fit(features[:120], labels[:120])
        return roc_auc_score(labels[120:], model.decision_function(features[120:]))

    assert held_out_auc(labels) > 0.8
    # On 1,000 rows the AUC of noise has a standard deviation below 0.02.
    shuffled = np.random.default_rng(0).permutation(labels)
    assert held_out_auc(shuffled) == pytest.approx(0.5, abs=0.06)


BAD_SCALES = {
    "shifted": lambda X: X + 1e4,
    "large": lambda X: X * 1e3,
    "small": lambda X: X / 1e4,
    "one wide column": lambda X: X * np.append(1e4, np.ones(X.shape[1] - 1)),
}


@pytest.mark.slow
@every_method
@pytest.mark.parametrize("change", BAD_SCALES.values(), ids=BAD_SCALES)
def test_badly_scaled_features_change_little_or_get_a_warning(name, change):
    """A method that fails this should say in ``_sensitive_to`` what affects it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".* scale the features first")
        expected = roc_auc_score(_Y[60:], fitted(name).decision_function(QUERIES))
        try:
            scores = build(name).fit(change(X), Y).decision_function(change(QUERIES))
        except UserWarning:
            return
    assert roc_auc_score(_Y[60:], scores) == pytest.approx(expected, abs=0.01)


@pytest.mark.slow
@every_method
def test_works_in_a_pipeline_and_a_grid_search(name):
    pipeline = Pipeline([("scale", MinMaxScaler()), ("model", build(name))])
    parameter, value = next(iter(pipeline["model"].get_params(deep=False).items()))
    train, test = split = next(KFold(2).split(X))
    search = GridSearchCV(
        pipeline,
        {f"model__{parameter}": [value]},
        scoring=["roc_auc", "f1_micro"],
        refit=False,
        cv=[split],
        error_score="raise",
    )
    results = search.fit(X, Y).cv_results_
    pipeline.fit(X[train], Y[train])
    scores, labels = pipeline.decision_function(X[test]), pipeline.predict(X[test])
    assert results["mean_test_roc_auc"] == [roc_auc_score(Y[test], scores)]
    assert results["mean_test_f1_micro"] == [f1_score(Y[test], labels, average="micro")]


@pytest.mark.slow
@every_method
@pytest.mark.parametrize("n_labels", [1, 2, 3])
def test_scorers_get_every_label_the_right_way_up(name, n_labels):
    model, truth = build(name).fit(X, y=Y[:, :n_labels]), _Y[60:, :n_labels]
    expected = roc_auc_score(truth, model.decision_function(QUERIES))
    assert get_scorer("roc_auc")(model, QUERIES, truth) == expected
    if hasattr(model, "predict_proba"):
        as_given = make_scorer(lambda _, given: given, response_method="predict_proba")
        assert_array_equal(as_given(model, QUERIES, truth), model.predict_proba(QUERIES))


@every_method
def test_probabilities_agree_with_the_other_outputs_and_beat_a_coin(name):
    model = fitted(name)
    assert hasattr(model, "predict_proba") == hasattr(build(name), "_probabilities")
    assert_well_formed(model, QUERIES, 4)
    if hasattr(model, "predict_proba"):
        assert np.mean((model.predict_proba(QUERIES) - _Y[60:]) ** 2) < 0.25


@pytest.mark.slow
@every_method
def test_misuse_is_refused(name):
    with pytest.raises(NotFittedError):
        build(name).predict(X)
    with pytest.raises(ValueError, match="7 features"):
        fitted(name).decision_function(X[:, :7])
    with pytest.raises(InputError, match="only 0 and 1"):
        build(name).fit(X, 2 * Y - 1)
    with pytest.raises(TooLarge):
        build(name)._check_size(10**10, 10**5, 4)
    for parameter in constructor(name).keys() - {"random_state"}:
        with pytest.raises(InputError, match=parameter):
            build(name).set_params(**{parameter: "nonsense"}).fit(X, Y)


@every_method
def test_diagnostics_are_plain_numbers(name):
    assert all(type(value) in (int, float, bool) for value in fitted(name).diagnostics_.values())
