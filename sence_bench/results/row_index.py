"""A data set's index, kept beside its records so that predictions can be joined to the input."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from sence_bench._utils.hashing import digest
from sence_bench.results.records import Store

if TYPE_CHECKING:
    import pandas as pd


def remember_index(store: Store, data_hash: str, index: "pd.Index | None") -> None:
    """None, for rows that are numbered from 0, is stored too: it replaces an earlier index."""
    store.remember(_key(data_hash), {} if index is None else _as_plain(index))


def recall_index(stores: list[Store], data_hash: str) -> "pd.Index | None":
    for store in stores:
        stored = store.recall(_key(data_hash))
        if stored is not None:
            return _from_plain(stored) if stored else None
    return None


def _key(data_hash: str) -> str:
    return digest("index", data_hash)


def _as_plain(index: "pd.Index") -> dict[str, Any]:
    """Values that JSON cannot hold, such as dates, go as text, and come back by their type."""
    levels = []
    for level in range(index.nlevels):
        values = index.get_level_values(level)
        levels.append(
            {
                "name": _plain(values.name),
                "dtype": str(values.dtype),
                "values": [_plain(value) for value in values.tolist()],
            }
        )
    return {"levels": levels}


def _plain(value: Any) -> Any:
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _from_plain(stored: dict[str, Any]) -> "pd.Index":
    import pandas as pd  # slow to import, and a run on matrices does not need it

    levels = []
    for level in stored["levels"]:
        values = pd.Index(level["values"], dtype=object, name=level["name"])
        with suppress(TypeError, ValueError):  # a type that cannot be read from text stays text
            values = values.astype(level["dtype"])
        levels.append(values)
    return levels[0] if len(levels) == 1 else pd.MultiIndex.from_arrays(levels)
