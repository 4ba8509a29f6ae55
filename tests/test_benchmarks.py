"""The ablation builds LOOStack from its private parts, so it can fall behind the method."""

import numpy as np
import pytest
from scipy import sparse

from benchmarks.loo_ablation import _variants
from sence_bench import LOOStack, LOOStackForest
from sence_bench.model.inner_folds import FoldData


@pytest.mark.slow
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
def test_the_ablation_starts_from_the_methods_themselves(container):
    rng = np.random.default_rng(0)
    X = rng.random((120, 12)) * (rng.random((120, 12)) < 0.6)
    Y = (X[:, :3] + 0.3 * rng.random((120, 3)) > 0.5).astype(int)
    data = FoldData(container(X[:100]), Y[:100], container(X[100:]))

    variants = dict(_variants(data, with_forest=True))

    methods = {"LOOStack": LOOStack, "With both: `loo_stack_forest`": LOOStackForest}
    for name, method in methods.items():
        model = method(random_state=0).fit(data.X_train, data.Y_train)
        np.testing.assert_allclose(variants[name], model.decision_function(data.X_test), atol=1e-6)
