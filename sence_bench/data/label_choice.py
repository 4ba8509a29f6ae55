"""Which columns are labels: as the user says, else an XML file beside the data, else the file."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from sence_bench._utils.errors import InputError
from sence_bench.data.raw import RawData, counted_labels, find_name
from sence_bench.data.recipe import LabelChoice
from sence_bench.data.words import listed


def lone_label(names: list[str], choice: LabelChoice) -> list[int]:
    """The label column if there is only one. It may hold tags, so it is to be read as text."""
    if isinstance(choice, list) and len(choice) == 1:
        index = find_name(names)(choice[0])
        return [] if index is None else [index]
    return {1: [0], -1: [len(names) - 1]}.get(choice, []) if isinstance(choice, int) else []


def choose_labels(raw: RawData, choice: LabelChoice) -> tuple[dict[int, str], list[str]]:
    """The labels' columns with their names, and a note if the file itself says otherwise."""
    if isinstance(choice, Path):
        chosen = dict(sorted(find_columns(raw, _xml_names(choice), choice.name).items()))
    elif isinstance(choice, list):
        chosen = find_columns(raw, choice, "labels")
    else:
        indices = raw.declared_labels
        if choice is not None:
            first = raw.n_index_columns
            counted = counted_labels(choice, len(raw.columns) - first, raw.path)
            indices = [first + index for index in counted]
        if indices is None:
            raise InputError(
                f"{raw.path}: nothing says which columns are labels"
                + "".join(f" ({note})" for note in raw.notes)
                + "; give dataset.labels (--labels; labels= in Python) as 6 for the first six "
                "columns, -6 for the last six, a list of names such as [rock,pop], a Mulan "
                "XML file, or a second file that holds the labels"
            )
        chosen = {index: raw.columns[index].name for index in indices}
    if raw.declared_labels in (None, sorted(chosen)):
        return chosen, []
    source = choice.name if isinstance(choice, Path) else "the labels argument"
    return chosen, [f"took the labels from {source}; the header of {raw.path.name} names others"]


def find_columns(raw: RawData, names: Sequence[str], source: str) -> dict[int, str]:
    """Each name's column: the one spelled so, else the only one that is spelled nearly so."""
    find, found, unknown = find_name(raw.names), {}, []
    for name in names:
        if (index := find(name)) is None:
            unknown.append(name)
        elif index in found:
            raise InputError(f"{raw.path}: {source} names {name!r} twice")
        else:
            found[index] = name
    if unknown:
        raise InputError(
            f"{raw.path}: {source} names {listed(unknown)}, but there is no such column; "
            f"the columns are {listed(raw.names, 12)}"
        )
    return found


def _xml_names(path: Path) -> list[str]:
    """Every ``<label>``, however deeply it is nested."""
    try:
        elements = ElementTree.parse(path).iter()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not well-formed XML: {error}") from error
    names = [e.get("name", "") for e in elements if e.tag.rpartition("}")[2].lower() == "label"]
    if not names or not all(names):
        raise InputError(f'{path}: expected a <label name="..."> for each label')
    return list(dict.fromkeys(names))
