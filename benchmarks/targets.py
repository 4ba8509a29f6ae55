"""How well thresholds that meet a precision or a recall on the training rows hold on test rows."""

import tempfile
import warnings
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO

from sklearn.metrics import precision_score, recall_score

from benchmarks.measuring import print_row
from sence_bench import benchmark, load_dataset

_DATASETS = ("scene", "yeast", "semeval2018_dev")
_RULES = ("precision@0.9", "recall@0.9")


def targets() -> None:
    """LOOStack's micro precision and recall on test rows, by five folds or the given split"""
    print_row("Data set", "thresholds", "Precision", "Recall", "Labels predicted", header=True)
    with tempfile.TemporaryDirectory() as output, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in _DATASETS:
            Y = load_dataset(name).Y
            for rule in _RULES:
                settings = {"cv.folds": 5, "thresholds": rule, "n_jobs": 1}
                with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
                    results = benchmark(name, "loo_stack", settings=settings, output=output)
                labels = results.predictions(kind="labels").to_numpy()
                is_tested = labels[:, 0] >= 0  # and so not NaN
                predicted = labels[is_tested]
                precision = precision_score(Y[is_tested], predicted, average="micro")
                recall = recall_score(Y[is_tested], predicted, average="micro")
                n_labels = f"{predicted.any(axis=0).sum()} of {Y.shape[1]}"
                print_row(name, rule, f"{precision:.3f}", f"{recall:.3f}", n_labels)
