"""Putting tables that describe the same rows and labels into one order.

Both functions take the tables by the names that an error should call them, and return them in
that order. A table may be None. pandas is not imported here, since it would slow every start.
"""

from collections.abc import Mapping
from typing import Any

from sence_bench._utils.errors import InputError


def match_rows(tables: Mapping[str, Any]) -> list[Any]:
    """The tables with their rows matched by index, in the order of the first one.

    - Arrays, lists and pandas' default index (an unnamed ``RangeIndex`` from 0) go by position.
    - Equal indexes are in order already, so they may have duplicates.
    - Other indexes must hold the same values, each once.
    - If two indexes are in different orders, nothing may go by position, since it could follow
      either. This includes a default index beside a shuffled 0, 1, ..., n − 1: it may be that of
      the frame before it was shuffled, or one that pandas made up for a new frame.
      ``sort_index()`` gives no ``RangeIndex``, and so is matched by its values.

    The caller checks the lengths of the tables that go by position.
    """
    given = {name: table for name, table in tables.items() if table is not None}
    indexes = {name: table.index for name, table in given.items() if hasattr(table, "iloc")}
    defaults = {name: index for name, index in indexes.items() if _is_default(index)}
    labelled = {name: index for name, index in indexes.items() if name not in defaults}
    if not labelled:
        return list(tables.values())

    first, *others = labelled
    reference = labelled[first]
    differing = [name for name in others if not labelled[name].equals(reference)]
    for name in differing:
        _check_same_rows(first, reference, name, labelled[name])
    by_position = [name for name in given if name not in labelled]
    if differing and by_position:
        raise InputError(
            f"{first} and {differing[0]} have their rows in different orders, and {by_position[0]} "
            "has no index that says which it follows; give all of them an index, or one order"
        )
    for name, default in defaults.items():
        if _is_shuffled(reference, default):
            raise InputError(
                f"{name} has the default index, and {first} has the same numbers in another order; "
                "use .sort_index() to match the rows by index, or .to_numpy() to go by position"
            )

    matched = dict(tables)
    for name in differing:
        matched[name] = tables[name].iloc[labelled[name].get_indexer(reference)]
    return list(matched.values())


def match_columns(tables: Mapping[str, Any]) -> list[Any]:
    """The tables with their columns matched by name, in the order of the first one.

    Arrays go by position, and so do columns with other names, such as ``p_cat`` beside ``cat``.
    """
    given = {name: table for name, table in tables.items() if table is not None}
    headings = {name: list(t.columns) for name, t in given.items() if hasattr(t, "columns")}
    if _share_their_places(list(headings.values())):
        return list(tables.values())

    reference = next(iter(headings.values()))
    for name in given:
        own = headings.get(name, [])
        if set(own) != set(reference) or len(set(own)) < len(own):
            raise InputError(
                f"the columns are in different orders, and those of {name} cannot be matched by "
                f"name; give {', '.join(given)} the same column names, each once"
            )
    return [None if table is None else table[reference] for table in tables.values()]


def _is_default(index: Any) -> bool:
    is_range = type(index).__name__ == "RangeIndex"
    return is_range and index.start == 0 and index.step == 1 and index.name is None


def _is_shuffled(index: Any, default: Any) -> bool:
    return not index.equals(default) and len(index) == len(default) and set(index) == set(default)


def _check_same_rows(first: str, reference: Any, name: str, index: Any) -> None:
    advice = "give them the same index, or use .to_numpy() to go by position"
    for owner, own, other, others in (
        (first, reference, name, index),
        (name, index, first, reference),
    ):
        if not own.is_unique:
            repeated = own[own.duplicated()].tolist()[0]
            raise InputError(
                f"{first} and {name} have different indexes, and that of {owner} has {repeated!r} "
                f"more than once; {advice}"
            )
        unmatched = own[others.unique().get_indexer(own) < 0].tolist()
        if unmatched:
            raise InputError(f"{owner} has the row {unmatched[0]!r}, which {other} lacks; {advice}")


def _share_their_places(headings: list[list[Any]]) -> bool:
    """Whether each name that two tables share is at the same position in both."""
    for own in headings:
        for other in headings:
            shared = set(own) & set(other)
            if any(a != b and a in shared for a, b in zip(own, other, strict=False)):
                return False
    return True
