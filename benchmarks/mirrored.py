"""How often Platt's sigmoid slopes downwards in SENCE and LIFT, and so reverses a label's order."""

import warnings

import numpy as np

from benchmarks.measuring import print_row
from sence_bench import LIFT, SENCE, evaluate
from sence_bench.config.files import Configs
from sence_bench.config.request import Request
from sence_bench.config.resolution import resolve
from sence_bench.data.loading import load_from_config
from sence_bench.experiment.splits import outer_folds
from sence_bench.model.inner_folds import fold_data
from sence_bench.model.rows import Rows

_STUDIES = {"enron": "sence_paper", "chess": "holdout", "bbc": "holdout"}


def mirrored() -> None:
    """Labels with a negative slope under LIBSVM's sigmoid, and macro AUC on the first fold"""
    warnings.simplefilter("ignore")
    print_row("Data set", "Method", "Mirrored labels", "Macro AUC", "By the margins", header=True)
    for name, study in _STUDIES.items():
        request = Request(experiments=[study], sweep={"dataset": [name], "algorithm": ["sence"]})
        (job,) = resolve(request, Configs()).jobs
        rows = Rows.of(load_from_config(job.dataset_config), job.protocol.copies)
        fold = outer_folds(job.protocol, rows)[0][0]
        data = fold_data(rows, fold, job.protocol.scaling)
        for method in (SENCE, LIFT):
            model = method(random_state=0, sigmoid="libsvm")
            scores = model.fit(data.X_train, data.Y_train).decision_function(data.X_test)
            svms = [binary.learner for _, binary in model._models]
            is_mirrored = np.array([svm is not None and svm.sigmoid_[0] < 0 for svm in svms])
            aucs = [
                f"{evaluate(rows.Y[fold.test], own, own > 0)['macro_auc']:.3f}"
                for own in (scores, np.where(is_mirrored, -scores, scores))
            ]
            print_row(name, type(model).__name__, f"{is_mirrored.sum()} of {len(svms)}", *aucs)
