"""What the metrics that need probabilities, training labels or the top places add to a fold."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measuring import print_row
from sence_bench.config.files import Configs
from sence_bench.config.request import Request
from sence_bench.config.resolution import resolve
from sence_bench.data.loading import load_from_config
from sence_bench.experiment.splits import outer_folds
from sence_bench.experiment.workers.warm_up import warm_up
from sence_bench.metrics import METRICS
from sence_bench.model.fitting import fit_model
from sence_bench.model.probabilities import checked_probabilities
from sence_bench.model.rows import Rows
from sence_bench.results.record_outputs import outputs_of
from sence_bench.results.records import Record, Store

_MEASURED = (
    *("precision_at_1", "ndcg_at_3", "ndcg_at_5", "psp_at_1", "psp_at_3", "psp_at_5"),
    *("log_loss", "brier", "head_ap", "tail_ap"),
)


def metrics_cost(dataset: str = "bibtex") -> None:
    """What P@1, nDCG, PSP, log-loss, Brier, head and tail AP add to a fold of loo_stack"""
    request = Request(sweep={"dataset": [dataset], "algorithm": ["loo_stack"]})
    (job,) = resolve(request, Configs()).jobs
    rows = Rows.of(load_from_config(job.dataset_config))
    fold = outer_folds(job.protocol, rows)[0][0]
    training = rows.take(fold.train)
    test = rows.take(fold.test)
    warm_up(job.method.config)

    with threadpool_limits(1), tempfile.TemporaryDirectory() as directory:
        model = fit_model(job.model_config, training, seed=0)
        X_test = model.preprocessor.transform(test.features)
        started = time.perf_counter()
        scores = model.scores(X_test)
        fold_seconds = model.seconds + time.perf_counter() - started

        def new_arrays() -> dict[str, Any]:
            probabilities = checked_probabilities(model.method, X_test, scores)
            return {"probabilities": probabilities, "Y_train": training.Y.astype(bool)}

        bare = Record(fold.test, test.Y.astype(bool), scores, scores > 0, {})
        whole = replace(bare, **new_arrays())
        store = Store(Path(directory))
        storing_bare = _seconds(lambda: _write_and_read(store, bare))
        storing_whole = _seconds(lambda: _write_and_read(store, whole))
        added = {
            "Probabilities and training labels": _seconds(new_arrays),
            "Writing and reading them": storing_whole - storing_bare,
            "The ten metrics, with all their sorting": _seconds(lambda: _measure(whole)),
        }

    added["In all"] = sum(added.values())
    print_row("Step", "Time", f"Share of fitting and scoring on {dataset}", header=True)
    print_row("Fitting and scoring", f"{fold_seconds:.2f} s", "")
    for step, seconds in added.items():
        print_row(step, f"{1000 * seconds:.0f} ms", f"{seconds / fold_seconds:.1%}")


def _measure(record: Record) -> None:
    outputs = outputs_of(record)
    assert np.isfinite([METRICS[name].measure(outputs) for name in _MEASURED]).all()


def _write_and_read(store: Store, record: Record) -> None:
    store.write("key", record)
    store.read("key")


def _seconds(step: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        step()
        times.append(time.perf_counter() - started)
    return median(times)
