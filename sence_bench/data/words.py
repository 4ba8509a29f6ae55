"""Users' words: what they mean, their usual spelling, and how a message lists them."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any

MISSING = frozenset(("", "?", "na", "n/a", "#n/a", "nan", "null"))
MISSING_NUMBER = MISSING | {"-", ".", "none"}  # among words, these are categories
INDEX_NAME = re.compile(r"(?i:index|idx|row(name)?s?|unnamed: ?0)")
IDENTIFIER_NAME = re.compile(
    rf"{INDEX_NAME.pattern}|(?i:(.*[\W_])?(gu|uu)?id|.*[\W_]n[or]\.?)|.*[a-z]I[dD]"
)
_SWAP_MARKS = str.maketrans(",.", ".,")
_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "t", "positive", "pos"), 1.0),
    **dict.fromkeys(("no", "n", "false", "f", "negative", "neg"), 0.0),
}


def truth(value: str) -> float:
    """1, 0 or -1 for the usual spellings of yes and no; otherwise NaN."""
    try:
        number = float(value)
    except ValueError:
        return _WORDS.get(value.strip().lower(), math.nan)
    return number if number in (1, 0, -1) else math.nan


def number_or_nan(text: str, decimal_comma: bool = False) -> float:
    if "_" in text:  # float() would read the code 1_2 as twelve
        return math.nan
    try:
        return float((text.translate(_SWAP_MARKS) if decimal_comma else text).replace("−", "-"))
    except ValueError:
        return math.nan


def is_number_or_gap(text: str, decimal_comma: bool) -> bool:
    return text.lower() in MISSING_NUMBER or not math.isnan(number_or_nan(text, decimal_comma))


def find_name(names: list[str], reserved: Collection[str] = ()) -> Callable[[str], str | None]:
    """A function that looks a name up in ``names``, and gives None if it is not there.

    Without an exact match, it takes the only name that differs just in letter case, outer spaces
    or undecoded accents. The ``reserved`` names match only exactly.
    """
    exact = set(names)

    @cache
    def near() -> dict[str, set[str]]:
        found = defaultdict(set)
        for name in exact.difference(reserved):
            for form in _loose_forms(name):
                found[form].add(name)
        return found

    def find(name: str) -> str | None:
        if name in exact:
            return name
        alike = {found for form in _loose_forms(name) for found in near().get(form, ())}
        return alike.pop() if len(alike) == 1 else None

    return find


def _loose_forms(name: str) -> set[str]:
    """The name in lower case, and as a Latin-1 file shows it when it is read as UTF-8."""
    return {name.strip().lower(), name.strip().encode("ascii", "backslashreplace").decode().lower()}


def spelling_key(text: str) -> str:
    """The same for texts that differ only in letter case, spacing or a final full stop.

    Single letters keep their case, because they are often codes.
    """
    key = " ".join(unicodedata.normalize("NFKC", text).split())
    return key.casefold().removesuffix(".") if len(key) > 1 else key


def sort_key(text: str) -> str:
    r"""Sorts an undecoded letter such as ``\xe9`` after z, where the decoded letter sorts."""
    return text.replace("\\x", "\uffff")


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each text to the commonest of the texts that have its `spelling_key`."""
    usual: dict[str, str] = {}
    spellings = {}
    for text, _ in Counter(dict(sorted(counts.items()))).most_common():
        spellings[text] = usual.setdefault(spelling_key(text), text)
    return spellings


def respelling_notes(spellings: Mapping[str, str], column: str) -> list[str]:
    changed = [text for text, usual in spellings.items() if text != usual]
    usual = quoted(spellings[text] for text in changed)
    return [f"in {quoted([column])}, read {quoted(changed)} as {usual}"] if changed else []


def quoted(values: Any, most: int = 6) -> str:
    """The first few values, quoted, for a one-line message."""
    values = list(values)
    shown = ", ".join(repr(str(value)[:40]) for value in values[:most])
    return shown + (f" and {len(values) - most:,} more" if len(values) > most else "")
