import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

from sence_bench import LIFT, LinearSVM, load_dataset
from sence_bench.solvers import svm
from sence_bench.solvers.platt import fit_sigmoid
from sence_bench.solvers.svm import Problem


def problem(kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 12))
    y = X[:, 0] + X[:, 1] ** 2 + rng.normal(size=400) > 1.5
    return {
        "noisy": (X, y),
        "separable": (X, X[:, 0] > 0),
        "collinear distances": (3 * cdist(X, X[:90]), y),
        "rare and unrelated": (X[:, :2], np.arange(400) < 30),
        "one positive": (X, np.arange(400) < 1),
        "conflicting duplicates": (np.tile(X[:40], (10, 1)), y),
        "constant": (np.ones((400, 3)), y),
        "wide": (rng.normal(size=(60, 500)), y[:60]),
        "unscaled": (X * np.logspace(-2, 3, 12), y),
    }[kind]


def assert_optimal(X, y, C, solution):
    """Feasible, and the primal objective within a hair of the dual."""
    signs, X = np.where(y, 1, -1), np.asarray(X)
    alpha = signs * solution.beta
    assert solution.converged
    assert 0 <= alpha.min() <= alpha.max() <= C
    assert abs(solution.beta.sum()) < 1e-8 * C
    hinge = np.maximum(1 - signs * (X @ solution.w + solution.bias), 0)
    primal = solution.w @ solution.w / 2 + C * hinge.sum()
    dual = alpha.sum() - np.sum((solution.beta @ (X - X.mean(axis=0))) ** 2) / 2
    assert -1e-6 * primal <= primal - dual <= 2e-4 * max(primal, C)


@pytest.mark.parametrize("C", [0.05, 1.0])
@pytest.mark.parametrize(
    "kind",
    [
        "noisy",
        "separable",
        "collinear distances",
        "rare and unrelated",
        "one positive",
        "conflicting duplicates",
        "constant",
        "wide",
        "unscaled",
    ],
)
def test_the_duality_gap_closes_for_the_fit_and_a_warm_refit(kind, C):
    X, y = problem(kind)
    solver = Problem(X, y, C, 1e-5)
    assert_optimal(X, y, C, whole := solver.solve())
    kept = np.arange(len(y)) % 5 != 2
    refit = solver.solve_without(~kept, whole)
    assert not refit.beta[~kept].any()
    rest = svm.Solution(**{**vars(refit), "beta": refit.beta[kept]})
    assert_optimal(X[kept], y[kept], C, rest)
    np.testing.assert_allclose(refit.margins, X @ refit.w + refit.bias, atol=1e-4)


@pytest.mark.parametrize("kind", ["noisy", "separable", "collinear distances", "wide"])
def test_margins_equal_libsvms(kind):
    X, y = problem(kind)
    centred = X - X.mean(axis=0)
    expected = SVC(kernel="linear", tol=1e-7).fit(centred, y).decision_function(centred)
    np.testing.assert_allclose(Problem(X, y, 1.0, 1e-6).solve().margins, expected, atol=2e-3)


def test_the_sigmoid_minimises_platts_loss():
    rng = np.random.default_rng(0)
    y = rng.random(200) < 0.2
    margins = 2 * y + rng.normal(size=200) - 1
    targets = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2))

    def loss(line):
        p = 1 / (1 + np.exp(-line[0] * margins - line[1]))
        return -(targets * np.log(p) + (1 - targets) * np.log(1 - p)).sum()

    np.testing.assert_allclose(fit_sigmoid(margins, y), minimize(loss, [0, 0]).x, atol=1e-4)
    assert fit_sigmoid(np.full(200, -1.0), y)[0] == 0


def test_an_unconverged_fit_warns(monkeypatch):
    monkeypatch.setattr(svm, "_MAX_ROUNDS", 1)
    with pytest.warns(ConvergenceWarning, match="scale the features"):
        assert not LinearSVM().fit(*problem("noisy")).converged_


@pytest.mark.slow
def test_no_label_of_arts_stalls(real_data):
    """Many of these labels have the optimum w = 0, where thousands of rows lie on the margin."""
    data = load_dataset("arts")
    model = LIFT(ratio=0.1, random_state=0).fit(data.X[:4500], data.Y[:4500])
    assert [binary.learner.converged_ for _, binary in model._models] == [True] * 26


def flat_problem():
    X = np.random.default_rng(0).normal(size=(400, 12))
    return 0.3 * cdist(X, X[-4:]), np.arange(400) < 30


def test_a_flat_optimum_is_the_rounded_hinges_and_within_libsvms_tolerance():
    X, y = flat_problem()
    solution, signs, width = Problem(X, y, 1.0, 1e-3).solve(), np.where(y, 1, -1), 5e-4

    def rounded_hinge(line):  # in units of the width, around w = 0 and b = −1
        z = (1 + signs) / width - signs * (X @ line[:-1] + line[-1])
        losses = np.where(z > 1, z - 0.5 - (1 + signs) / width, np.maximum(z, 0) ** 2 / 2)
        return width * line[:-1] @ line[:-1] / 2 + losses.sum()

    line = minimize(rounded_hinge, np.zeros(5), tol=1e-9).x
    np.testing.assert_allclose((solution.margins + 1) / width, X @ line[:-1] + line[-1], atol=1e-3)
    gradient = signs - solution.margins
    can_rise, can_fall = solution.beta < y, solution.beta > y - 1
    assert gradient[can_rise].max() - gradient[can_fall].min() < 1e-3


def test_a_flat_optimum_does_not_depend_on_the_solvers_path():
    X, y = flat_problem()
    kept, solver = np.arange(400) % 5 != 0, Problem(X, y, 1.0, 1e-3)
    warm = solver.solve_without(~kept, solver.solve())
    cold = Problem(X[kept][::-1], y[kept][::-1], 1.0, 1e-3).solve()
    np.testing.assert_allclose(warm.w, cold.w, rtol=1e-3)


def test_the_sigmoid_does_not_stretch_differences_below_the_margins_error():
    """A slope of 100,000 once made a label of 8 rows the first for most of cal500's test rows."""
    rng = np.random.default_rng(0)
    y = np.arange(450) < 8
    margins = 2 * y + rng.normal(size=450)
    assert fit_sigmoid(1e-5 * margins - 1, y)[0] > 1e5
    assert 0 < fit_sigmoid(1e-5 * margins - 1, y, 5e-4)[0] < 2000
    np.testing.assert_allclose(fit_sigmoid(margins, y, 5e-4), fit_sigmoid(margins, y), rtol=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_near_duplicates_that_float32_cannot_tell_apart_do_not_stall(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(150, 20)) * rng.lognormal(0, 0.5, (150, 1))
    X = np.vstack([X, X[:60] + 1e-4 * rng.normal(size=(60, 20))])
    y = np.resize(rng.random(150) < 0.4, 210)
    solution = Problem(20 * cdist(X, X[:100]), y, 1.0, 1e-3).solve()
    gradient = np.where(y, 1, -1) - solution.margins
    can_rise, can_fall = solution.beta < y, solution.beta > y - 1
    assert gradient[can_rise].max() - gradient[can_fall].min() < 1e-3
