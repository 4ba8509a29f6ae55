"""Keep the compiling and loading of numba's kernels out of a fold's recorded time."""

import sys
import warnings
from contextlib import suppress

import numpy as np

from sence_bench.experiment.fold.building import Config, build, is_ours
from sence_bench.experiment.fold.recording import run_fold


def warm_up(config: Config) -> None:
    """Throw-away fits of one of our methods."""
    generator = np.random.default_rng(0)
    # Whatever goes wrong here will go wrong again, and be reported, in the real fit.
    with warnings.catch_warnings(), suppress(Exception):
        warnings.simplefilter("ignore")
        if is_ours(build(config, seed=0)):
            for n_features in (4, 80):
                X, Y = generator.random((60, n_features)), generator.integers(2, size=(60, 4))
                run_fold(config, None, X, Y, np.arange(5), "none", seed=0)


def n_compiled() -> int:
    """How many of our kernels this process has compiled rather than loaded from the disk cache."""
    modules = [m for name, m in list(sys.modules.items()) if name.startswith("sence_bench.solvers")]
    kernels = {id(v): v for m in modules for v in vars(m).values() if hasattr(v, "py_func")}
    return sum(len(kernel.stats.cache_misses) for kernel in kernels.values())
