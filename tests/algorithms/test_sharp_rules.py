"""The rivals made of trees, at their defaults, on a narrow table whose labels are sharp rules."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import f1_score

from sence_bench import ExtraTrees, LightGBM, RandomForest
from tests.algorithms.configs import require_extra


def sharp_table(n_rows, seed):
    generator = np.random.default_rng(seed)
    X = generator.random((n_rows, 8))
    X[:, 7] = generator.integers(3, size=n_rows) / 2
    rules = {
        "a feature's top 3%": X[:, 0] > 0.97,
        "a narrow band": np.abs(X[:, 1] - 0.5) < 0.04,
        "two conditions": (X[:, 2] > 0.6) & (X[:, 3] < 0.3),
        "the highest of three codes": X[:, 7] == 1,
    }
    return X, np.column_stack(list(rules.values()))


@pytest.mark.parametrize("kind", [LightGBM, RandomForest])
def test_every_rule_is_learnt(kind):
    if kind._extra:
        require_extra(*kind._extra)
    model = kind(random_state=0).fit(*sharp_table(1000, seed=0))
    X, Y = sharp_table(2000, seed=1)
    assert f1_score(Y, model.predict(X), average=None).min() > 0.9


def test_extra_trees_learn_every_rule_as_well_as_at_the_librarys_defaults():
    """Random cuts blur a rule's edge at any setting, so the library sets the bar."""
    training = sharp_table(1000, seed=0)
    X, Y = sharp_table(2000, seed=1)
    ours = ExtraTrees(random_state=0).fit(*training).predict(X)
    plain = ExtraTreesClassifier(random_state=0).fit(*training).predict(X)
    assert (f1_score(Y, ours, average=None) >= f1_score(Y, plain, average=None)).all()
