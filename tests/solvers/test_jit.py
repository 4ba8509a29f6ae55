import re
import runpy
from importlib import import_module
from pathlib import Path

import numba
import pytest
from numba.core.dispatcher import Dispatcher

from sence_bench import solvers
from sence_bench.experiment.workers.warm_up import on_compiling
from sence_bench.solvers.jit import kernel


def test_no_kernel_calls_one_in_another_file():
    """numba's cache would go on running the callee's old code after an edit."""
    files = sorted(Path(solvers.__file__).parent.glob("*.py"))
    modules = [
        import_module(f"{solvers.__name__}.{file.stem}")
        for file in files
        if re.search("numba|solvers.jit", file.read_text("utf-8"))  # others may need an extra
    ]
    kernels = [v.py_func for m in modules for v in vars(m).values() if isinstance(v, Dispatcher)]
    assert kernels
    for caller in kernels:
        for name in caller.__code__.co_names:
            used = caller.__globals__.get(name)
            home = (
                used.py_func.__module__
                if isinstance(used, Dispatcher)
                else getattr(used, "__name__", "")
            )
            assert home == caller.__module__ or not home.startswith("sence_bench"), (caller, name)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_compiled_again(tmp_path, suffix):
    (tmp_path / "tiny.py").write_text("def double(x):\n    return 2 * x\n")
    function = runpy.run_path(str(tmp_path / "tiny.py"), run_name="builtins")["double"]
    assert kernel(function)(2) == 4
    (file,) = tmp_path.glob(f"__pycache__/*.{suffix}")
    file.write_bytes(b"")
    for n_compilations in (1, 0):
        double = kernel(function)
        assert (double(3), len(double.stats.cache_misses)) == (6, n_compilations)


def test_the_start_of_compiling_is_announced_once():
    calls, function = [], lambda x: x + 1
    function.__module__ = "sence_bench.solvers.jit"
    with on_compiling(lambda: calls.append(1)):
        assert (numba.njit(function)(1), numba.njit(function)(1.5)) == (2, 2.5)
    assert calls == [1]
