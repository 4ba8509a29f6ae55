"""Small pieces of English that messages share."""

from collections.abc import Iterable


def listed(items: Iterable[str], limit: int = 8) -> str:
    """``a, b and c``, with a count in place of whatever goes past the limit."""
    names = list(items)
    if len(names) > limit:
        names = [*names[: limit - 1], f"{len(names) - limit + 1} others"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"


def counted(number: int, noun: str) -> str:
    """``1 fold`` or ``4,200 folds``."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
