"""Find the methods that a user names, in any of the forms in which a table prints them."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import listed

SIGNS = "*‡§‖¶"  # the marks that may follow a method's title
_MOST_PIECES = 6  # of one name, between its commas


def find_entries(wanted: str, entries: pd.DataFrame, purpose: str) -> pd.DataFrame:
    """``matching_entries``, but a name that matches none is refused with the valid ones."""
    found = matching_entries(wanted, entries)
    if found.empty:
        names = listed(entries["short_name"].unique(), 25)
        raise InputError(f"no method {wanted!r} {purpose}; there are {names}")
    return found


def matching_entries(wanted: str, entries: pd.DataFrame) -> pd.DataFrame:
    """An algorithm's entries, by its config or title, or some of them, by a name in a table.

    What a name says in parentheses depends on the other methods in its table. So a name that is
    not among this table's matches the entries of which all that it says is true.
    """
    names = pd.concat([entries["method"], entries["short_name"], entries["aliases"].explode()])
    for spell in (str, _plain):
        for candidates in (entries["algorithm"], names, entries["title"]):
            matches = candidates.index[candidates.map(spell) == spell(wanted)]
            found = entries[entries.index.isin(matches)]
            if found["algorithm"].nunique() == 1:
                return found
    without_owner = re.sub(r"\s*\((ours|yours)\)$", "", wanted)
    if without_owner != wanted:
        return matching_entries(without_owner, entries)
    found = entries[[_is_described(entry, wanted) for entry in entries.itertuples()]]
    return found if found["algorithm"].nunique() == 1 else entries.iloc[:0]


def find_method(wanted: str, names: list[str]) -> str:
    """The name as typed, or else the only one that differs in nothing but case and its mark."""
    matches = [wanted] if wanted in names else [n for n in names if _plain(n) == _plain(wanted)]
    if len(matches) != 1:
        raise InputError(f"no method {wanted!r} to be the control; there are {listed(names, 25)}")
    return matches[0]


def rejoined(pieces: Sequence[str], is_known: Callable[[str], bool]) -> list[str]:
    """A list that was split at commas, with the names that hold a comma put together again."""
    if all(map(is_known, pieces)):
        return list(pieces)
    names = []
    start = 0
    while start < len(pieces):
        name, start = _longest_name(pieces, start, is_known)
        names.append(name)
    return names


def _longest_name(
    pieces: Sequence[str], start: int, is_known: Callable[[str], bool]
) -> tuple[str, int]:
    """The longest known name from this piece on, or else the piece; and where the next starts."""
    for end in range(min(start + _MOST_PIECES, len(pieces)), start + 1, -1):
        for comma in (", ", ","):
            name = comma.join(pieces[start:end])
            if is_known(name):
                return name, end
    return pieces[start], start + 1


def _is_described(entry: Any, name: str) -> bool:
    """Whether the name is the entry's title or config, followed by facts about the entry."""
    titles = (_plain(entry.title), _plain(entry.algorithm))
    if not _plain(name).startswith(titles):
        return False
    title = "|".join(map(re.escape, titles))
    fact = "|".join(re.escape(_plain(text)) for text in entry.facts)
    pattern = rf"({title}) ?[ (]({fact})((,| |\) )({fact}))*\)?"
    return bool(re.fullmatch(pattern, _plain(name)))


def _plain(name: str) -> str:
    """A name without its capitals, marks and spaces after commas, which a user may leave out."""
    unmarked = re.sub(f"[{SIGNS}]", "", name)
    return re.sub(r",\s+", ",", unmarked).strip().casefold()
