"""scikit-learn's own conformance checks, on every config in conf/algorithm."""

import pytest
import sklearn
from packaging.version import Version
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
    "check_decision_proba_consistency": SINGLE_OUTPUT,
    "check_estimators_dtypes": SINGLE_OUTPUT,
    "check_fit2d_1feature": SINGLE_OUTPUT,
    "check_classifier_multioutput": "wants the threshold at 0, where each paper has its own",
}
TWO_COLUMNS = "fits one label and wants two columns of probabilities, where we give one a label"
EXEMPT_WITH_PROBABILITIES = {
    "check_estimator_sparse_array": TWO_COLUMNS,
    "check_estimator_sparse_matrix": TWO_COLUMNS,
    "check_classifiers_multilabel_output_format_predict_proba": "forbids exactly 0 and 1",
}


@pytest.mark.slow
@pytest.mark.skipif(
    Version(sklearn.__version__) < Version("1.7"),
    reason="its checks give classes 1 and 2 to an estimator that declares it takes only 0 and 1",
)
@pytest.mark.usefixtures("few_trees")
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", METHODS)
def test_passes_the_checks_that_apply(name):
    estimator = build(name)
    if "n_neighbors" in estimator.get_params():
        estimator.set_params(n_neighbors=5)  # some checks have only ten rows
    exempt = EXEMPT | (EXEMPT_WITH_PROBABILITIES if hasattr(estimator, "predict_proba") else {})
    results = check_estimator(estimator, expected_failed_checks=exempt, on_fail=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
