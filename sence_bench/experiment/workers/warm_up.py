"""Keep the compiling and loading of numba's kernels out of a fold's recorded time."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numba.core import event, registry

from sence_bench.algorithms.inputs import is_ours
from sence_bench.model.building import Config, build
from sence_bench.model.method import fit_method


def prepare_numba() -> None:
    """Initialise numba now. It would otherwise do so while it loads its first kernel."""
    registry.cpu_target.target_context.refresh()


def warm_up(config: Config) -> None:
    """If the method is ours, fit it on tiny random data, so that numba loads its kernels."""
    generator = np.random.default_rng(0)
    # Whatever goes wrong here will go wrong again, and be reported, in the real fit.
    with warnings.catch_warnings(), suppress(Exception):
        warnings.simplefilter("ignore")
        if not is_ours(build(config, seed=0)):
            return
        for n_features in (4, 80):  # fewer and more than the rows, which can take other kernels
            X = generator.random((55, n_features))
            Y = generator.integers(2, size=(55, 4))
            method = fit_method(config, 0, X, Y)
            scores = method.scores(X[:5])
            method.labels(X[:5], scores)


def n_compiled() -> int:
    """How many of our kernels this process has compiled rather than loaded from the disk cache."""
    kernels: set[Any] = set()  # a kernel may be imported into several modules
    for name, module in list(sys.modules.items()):
        if name.startswith("sence_bench.solvers"):
            kernels.update(value for value in vars(module).values() if hasattr(value, "py_func"))
    return sum(len(kernel.stats.cache_misses) for kernel in kernels)


@contextmanager
def on_compiling(notify: Callable[[], None]) -> Iterator[None]:
    """Within this block, ``notify`` is called when numba first starts on one of our kernels."""
    with event.install_listener("numba:compile", _FirstCompilation(notify)):
        yield


class _FirstCompilation(event.Listener):
    def __init__(self, notify: Callable[[], None]) -> None:
        self._notify = notify
        self._has_notified = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("sence_bench.") and not self._has_notified:
            self._has_notified = True
            self._notify()

    def on_end(self, compilation: Any) -> None:
        pass
