"""The decorator for compiled inner loops.

numba's disk cache notices edits to a kernel's own file only. So a kernel may call only kernels
of the same module, or it would go on running their old code.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache

# Enough freedom to vectorise sums, while infinities keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile ``function`` on first use, and keep the result on disk where that is possible."""
    options: dict[str, Any] = {"fastmath": _FAST_MATH, "error_model": "numpy", "nogil": True}
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # neither the package nor the user's cache directory is writable
        compiled._cache = _Cache(function)
    return compiled


class _Cache(FunctionCache):
    """numba's disk cache, which starts afresh if its files are damaged, as by a power loss."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling damaged bytes may raise anything
            self.flush()
            return None
