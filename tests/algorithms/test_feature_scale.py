import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.preprocessing import normalize, scale

from sence_bench import LIFT, LLSF, MLSF, RELIAB, KernelRidge
from sence_bench.algorithms.feature_scale import Scale, warn_of_scale
from tests.algorithms.toy import toy_problem

pytestmark = pytest.mark.filterwarnings("error")
X, Y = toy_problem(60, 5, 3)
TIMESTAMPS = 1.7e9 + 3600 * np.arange(60)


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize(
    ("method", "features", "cause"),
    [
        (LIFT, np.column_stack([X, TIMESTAMPS]), "column 5 has over 100 times the typical range"),
        (LIFT, np.column_stack([TIMESTAMPS, X[:, 0]]), "column 0 has over"),
        (MLSF, X * 1000, "far above 1"),
        (LIFT, X / 1000, "far below 1"),
        (LLSF, X - np.array([0, 0, 50, 0, 0]), "column 2 lies far from 0"),
    ],
)
def test_the_warning_comes_before_the_fit_and_gives_the_cause(method, features, cause, container):
    model = method()
    with pytest.raises(UserWarning, match=f"^{method.__name__} .*{cause}.*scaling=minmax"):
        model.fit(container(features), Y)
    assert not hasattr(model, "n_labels_")


@pytest.mark.parametrize(
    "features", [X, scale(X), normalize(X), X > 0.9, 0 * X, np.column_stack([X, np.ones(60)])]
)
def test_the_usual_scalings_get_no_warning(features):
    assert warn_of_scale("Any", features.astype(float), Scale.ALL) is None


@pytest.mark.parametrize(
    ("model", "features"),
    [(RELIAB(max_iter=20), X + 1e4), (LIFT(random_state=0), X + 1e4), (KernelRidge(), X * 1000)],
)
def test_a_change_that_a_method_is_invariant_to_changes_nothing(model, features):
    expected = model.fit(X, Y).decision_function(X)
    assert_allclose(model.fit(features, Y).decision_function(features), expected, atol=1e-3)
