"""What a fold of each core data set costs the forests, the chains, boosting and the networks."""

import hashlib
import time
import warnings
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import psutil
from sklearn.base import clone
from threadpoolctl import threadpool_limits

import sence_bench
from benchmarks.measuring import MIB, first_fold, memory_rises, print_row
from sence_bench import BOOMER, CLIF, DELA, ECC, MLP, ForestPerLabel, LightGBM, RandomForest
from sence_bench.algorithms.base import is_installed

_METHODS = {
    "random_forest": RandomForest,
    "forest_per_label": ForestPerLabel,
    "ecc": ECC,
    "lightgbm": LightGBM,
    "boomer": BOOMER,
    "mlp": MLP,
    "dela": DELA,
    "clif": CLIF,
}
CORE = (
    *("flags", "emotions", "birds", "cal500", "genbase", "medical", "enron", "llog_raw"),
    *("image", "scene", "yeast", "water_quality", "plant", "gpositive"),
)
FINISHED = joblib.Memory("out/bench", verbose=0)


def rivals() -> None:
    """Today's rivals on a fold of each core set: CPU seconds, and the process's peak memory"""
    print_row("Data set", *_METHODS, header=True)
    for name in CORE:
        print_row(name, *(cell(algorithm, name) for algorithm in _METHODS))


def cell(algorithm: str, name: str) -> str:
    """One method's cost on one set. It is measured once, until a method or a solver is edited."""
    model = _METHODS[algorithm](random_state=0)
    if model._extra and not is_installed(model._extra[1]):
        return f"needs [{model._extra[0]}]"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _cost(model, first_fold(name, algorithm), sources_hash())


@FINISHED.cache
def _cost(model: Any, data: Any, sources: str) -> str:
    # A toy fit imports the library, so that the limit on threads reaches it and the clock does not.
    clone(model).fit(np.eye(20), np.tri(20)[:, 9:11])
    before = psutil.Process().memory_info().rss / MIB
    with threadpool_limits(1), memory_rises() as rises:
        started = time.process_time()
        fitted = clone(model).fit(data.X_train, data.Y_train)
        fitted.decision_function(data.X_test)
        seconds = time.process_time() - started
    epochs = f", {fitted.n_iter_} epochs" if hasattr(fitted, "n_iter_") else ""
    return f"{seconds:.1f} s, {before + max(rises):.0f} MiB{epochs}"


def sources_hash() -> str:
    package = Path(sence_bench.__file__).parent
    files = sorted([*package.glob("algorithms/*.py"), *package.glob("solvers/*.py")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
