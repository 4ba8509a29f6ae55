"""In a grid search, compute a costly step once for all the grid points that do not change it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

import joblib

T = TypeVar("T")

_results: ContextVar[dict[Any, Any] | None] = ContextVar("results", default=None)


@contextmanager
def reusing() -> Iterator[None]:
    """Within this block, a ``reusable`` function runs once for equal arguments.

    Outside it nothing is kept, so a fit's recorded time never depends on the fits before it.
    """
    token = _results.set({})
    try:
        yield
    finally:
        _results.reset(token)


def reusable(function: Callable[..., T]) -> Callable[..., T]:
    """Mark a pure function whose result is small and is not changed by its callers."""

    @wraps(function)
    def recalled(*arguments: Any) -> T:
        results = _results.get()
        if results is None:
            return function(*arguments)
        key = function, joblib.hash(arguments)
        if key not in results:
            results[key] = function(*arguments)
        return results[key]

    return recalled
