"""What a reader is told about a file before it reads it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

# Given a file's column names, the positions of those to keep as text, whatever they look like.
TextChoice = Callable[[list[str]], Collection[int]]


@dataclass(frozen=True)
class Dialect:
    """How a file turned out to be written."""

    has_header: bool | None = True  # None for a format that never names its columns
    decimal_comma: bool = False
    sheet: str | None = None
    variables: tuple[str, ...] = ()
    is_transposed: bool = False  # a matrix held features by rows
    first_index: int | None = None  # of the features in LIBSVM text


@dataclass(frozen=True)
class ReadOptions:
    """The user's options. docs/data.md explains them."""

    encoding: str = "utf-8-sig"
    header: bool | None = None
    decimal: str | None = None
    sheet: str | None = None
    variables: tuple[str, ...] = ()
    # For a file of test rows, of labels or of new rows: the training file's dialect, which
    # settles what this file leaves in doubt.
    like: Dialect | None = None
