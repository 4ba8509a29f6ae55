"""Users' words: what they mean, their usual spelling, and how a message lists them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

MISSING = frozenset(("", "?", "na", "n/a", "#n/a", "nan", "null"))
MISSING_NUMBER = MISSING | {"-", ".", "none"}  # among words, these are categories
IDENTIFIER_NAME = re.compile(r"(?i:(.*[\W_])?id|index|idx|row(name)?s?|unnamed: ?0)|.*[a-z]I[dD]")
_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "t", "positive", "pos"), 1.0),
    **dict.fromkeys(("no", "n", "false", "f", "negative", "neg"), 0.0),
}


def truth(value: str) -> float:
    """1, 0 or -1 for the usual spellings of yes and no; otherwise NaN."""
    try:
        return number if (number := float(value)) in (1, 0, -1) else math.nan
    except ValueError:
        return _WORDS.get(value.strip().lower(), math.nan)


def number_or_nan(text: str, parse: Callable[[str], float] = float) -> float:
    try:
        # float() would read the code 1_2 as twelve.
        return math.nan if "_" in text else parse(text.replace("−", "-"))
    except ValueError:
        return math.nan


def spelling_key(text: str) -> str:
    """What a text's spellings share: letter case, spacing and a full stop make no difference.

    Single letters keep their case, because they are often codes.
    """
    key = " ".join(unicodedata.normalize("NFKC", text).split())
    return key.casefold().removesuffix(".") if len(key) > 1 else key


def sort_key(text: str) -> str:
    r"""Puts an accent after z, even where it was not decoded and reads ``\xe9``."""
    return text.replace("\\x", "\uffff")


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Each text's commonest spelling."""
    usual: dict[str, str] = {}
    spellings = {}
    for text, _ in Counter(dict(sorted(counts.items()))).most_common():
        spellings[text] = usual.setdefault(spelling_key(text), text)
    return spellings


def respelling_notes(spellings: Mapping[str, str], column: str) -> list[str]:
    changed = [text for text, usual in spellings.items() if text != usual]
    usual = listed(spellings[text] for text in changed)
    return [f"in {listed([column])}, read {listed(changed)} as {usual}"] if changed else []


def listed(values: Any, most: int = 6) -> str:
    """The first few values, quoted, for a one-line message."""
    values = list(values)
    shown = ", ".join(repr(str(value)[:40]) for value in values[:most])
    return shown + (f" and {len(values) - most:,} more" if len(values) > most else "")
