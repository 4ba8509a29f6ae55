"""Users' words: their usual spelling, their order, and how a message lists them."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Any


def sort_key(text: str) -> str:
    r"""Puts an accent after z, even where it was not decoded and reads ``\xe9``."""
    return text.replace("\\x", "\uffff")


def usual_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """Each text's commonest spelling, where letter case and a full stop make no difference.

    Single letters keep their case, because they are often codes.
    """
    usual: dict[str, str] = {}
    spellings = {}
    for text, _ in Counter(dict(sorted(counts.items()))).most_common():
        key = " ".join(unicodedata.normalize("NFKC", text).split())
        key = key.casefold().removesuffix(".") if len(key) > 1 else key
        spellings[text] = usual.setdefault(key, text)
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
