"""The decorator for compiled inner loops.

numba's disk cache notices edits to a kernel's own file only. So a kernel may call only kernels
of the same module, or it would go on running their old code.
"""

from collections.abc import Callable
from typing import Any

import numba

# Enough freedom to vectorise sums, while infinities keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile ``function`` on first use, and keep the result on disk where that is possible."""
    options: dict[str, Any] = {"fastmath": _FAST_MATH, "error_model": "numpy", "nogil": True}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package nor the user's cache directory is writable
        return numba.njit(**options)(function)
