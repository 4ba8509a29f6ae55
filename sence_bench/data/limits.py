"""Sizes past which a file is refused before it can exhaust time or memory."""

from sence_bench._utils.errors import InputError
from sence_bench._utils.memory import memory_limit
from sence_bench._utils.text_file import MAX_LINES

MAX_COLUMNS = 2_000_000
MAX_CELLS = 1_000_000_000
_FEW_CELLS = 100_000  # these fit anywhere, and asking the system for its memory takes a millisecond


def check_shape(where: object, n_rows: int, n_columns: int, dense: bool, n_stored: int = 0) -> None:
    """Refuse a matrix before it is allocated."""
    if n_rows > MAX_LINES:
        raise InputError(f"{where}: {n_rows:,} rows are past the limit of {MAX_LINES:,}")
    if n_columns > MAX_COLUMNS:
        raise InputError(f"{where}: {n_columns:,} columns are past the limit of {MAX_COLUMNS:,}")
    n_dense = n_rows * n_columns if dense else 0
    limit = max_cells() if max(n_dense, n_stored) > _FEW_CELLS else MAX_CELLS
    if n_dense > limit:
        raise InputError(
            f"{where}: a dense matrix of {n_rows:,} by {n_columns:,} is past the limit of "
            f"{limit:,} values"
        )
    if n_stored > limit:
        raise InputError(f"{where}: {n_stored:,} values are past the limit of {limit:,}")


def max_cells() -> int:
    """Loading holds up to three copies of a matrix, at 8 bytes a value."""
    return min(MAX_CELLS, memory_limit() // 24)
