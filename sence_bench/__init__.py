"""Multi-label classifiers as scikit-learn estimators, with their data sets and metrics.

The names in ``__all__`` are the public interface; every submodule is private. They are imported
on first use, so that the command line starts without loading the numerical libraries.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "SENCE": "algorithms.sence",
    "SENCEG": "algorithms.sence_ablations",
    "SENCEK": "algorithms.sence_ablations",
    "LIFT": "algorithms.lift",
    "LIFTACE": "algorithms.liftace",
    "LLSF": "algorithms.llsf",
    "MLSF": "algorithms.mlsf",
    "LPLC": "algorithms.lplc",
    "WRAP": "algorithms.wrap",
    "LLRD": "algorithms.llrd",
    "MLFE": "algorithms.mlfe",
    "ML2": "algorithms.ml2",
    "MSVR": "algorithms.msvr",
    "RELIAB": "algorithms.reliab",
    "RAkEL": "algorithms.rakel",
    "CLR": "algorithms.clr",
    "MLkNN": "algorithms.mlknn",
    "KernelRidge": "algorithms.kernel_ridge",
    "ScikitMultilearn": "algorithms.scikit_multilearn",
    "LinearSVM": "algorithms.linear_svm",
    "Dataset": "data.dataset",
    "load_dataset": "data.loading",
    "evaluate": "metrics",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
