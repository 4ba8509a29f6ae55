"""scikit-learn's own conformance checks, on every config in conf/algorithm."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

from tests.algorithms.configs import METHODS, build

SINGLE_OUTPUT = "needs one column of classes, where we take only a matrix of 0 and 1"
EXEMPT = {
    "check_classifier_data_not_an_array": SINGLE_OUTPUT,
    "check_classifier_not_supporting_multiclass": SINGLE_OUTPUT,
    "check_classifiers_classes": SINGLE_OUTPUT,
    "check_classifiers_one_label": SINGLE_OUTPUT,
    "check_classifiers_regression_target": SINGLE_OUTPUT,
    "check_classifiers_train": SINGLE_OUTPUT,
    "check_estimators_dtypes": SINGLE_OUTPUT,
    "check_fit2d_1feature": SINGLE_OUTPUT,
    "check_classifier_multioutput": "wants the threshold at 0, where each paper has its own",
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", METHODS)
def test_passes_the_checks_that_apply(name):
    estimator = build(name)
    if "n_neighbors" in estimator.get_params():
        estimator.set_params(n_neighbors=5)  # some checks have only ten rows
    results = check_estimator(estimator, expected_failed_checks=EXEMPT, on_fail=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
