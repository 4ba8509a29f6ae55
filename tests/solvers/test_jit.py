import pkgutil
from importlib import import_module

from numba.core.dispatcher import Dispatcher

from sence_bench import solvers


def test_no_kernel_calls_one_in_another_file():
    """numba's cache would go on running the callee's old code after an edit."""
    modules = [
        import_module(f"{solvers.__name__}.{m.name}")
        for m in pkgutil.iter_modules(solvers.__path__)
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
