"""Which columns are labels: as the user says, else an XML file beside the data, else the file."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from sence_bench._utils.errors import InputError
from sence_bench.data.readers.source import Source
from sence_bench.data.recipe import LabelChoice
from sence_bench.data.words import find_name, quoted


def lone_label(names: list[str], choice: LabelChoice) -> str | None:
    """The label column if there is only one. It may hold tags, so it is to be read as text."""
    if isinstance(choice, list) and len(choice) == 1:
        return find_name(names)(choice[0])
    if choice == 1:
        return names[0]
    return names[-1] if choice == -1 else None


def choose_labels(source: Source, choice: LabelChoice) -> tuple[dict[str, str], list[str]]:
    """Each label's column with its name, and a note if the file itself says otherwise."""
    if isinstance(choice, Path):
        found = find_columns(source, _xml_names(choice), choice.name)
        chosen = {column: found[column] for column in source.names if column in found}
    elif isinstance(choice, list):
        chosen = find_columns(source, choice, "labels")
    else:
        columns = source.declared_labels if choice is None else _counted_labels(source, choice)
        if columns is None:
            raise InputError(
                f"{source.path}: nothing says which columns are labels"
                + "".join(f" ({note})" for note in source.notes)
                + "; give dataset.labels (--labels; labels= in Python) as 6 for the first six "
                "columns, -6 for the last six, a list of names such as [rock,pop], a Mulan "
                "XML file, or a second file that holds the labels"
            )
        chosen = {column: column for column in columns}
    if source.declared_labels is None or set(source.declared_labels) == set(chosen):
        return chosen, []
    told = choice.name if isinstance(choice, Path) else "the labels argument"
    return chosen, [f"took the labels from {told}; the header of {source.path.name} names others"]


def find_columns(source: Source, names: Sequence[str], told_by: str) -> dict[str, str]:
    """Each name under its column: the one spelled so, else the only one spelled nearly so."""
    find, found, unknown = find_name(source.names), {}, []
    for name in names:
        column = find(name)
        if column is None:
            unknown.append(name)
        elif column in found:
            raise InputError(f"{source.path}: {told_by} names {name!r} twice")
        else:
            found[column] = name
    if unknown:
        raise InputError(
            f"{source.path}: {told_by} names {quoted(unknown)}, but there is no such column; "
            f"the columns are {quoted(source.names, 12)}"
        )
    return found


def _counted_labels(source: Source, count: int) -> list[str]:
    """MEKA's convention: 6 means the first six columns, and -6 the last six."""
    names = source.names[source.n_index_columns :]
    if not 0 < abs(count) < len(names):
        raise InputError(
            f"{source.path}: the number of labels must be from 1 to {len(names) - 1}, as there "
            f"are {len(names)} columns, but is given as {count}"
        )
    return names[:count] if count > 0 else names[count:]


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
