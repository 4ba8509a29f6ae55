"""Which columns are labels: as the user says, else an XML file beside the data, else the file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from sence_bench.data.raw import RawData, counted_labels
from sence_bench.data.words import listed
from sence_bench.errors import InputError
from sence_bench.text_file import plain_path

LabelChoice = int | Path | list[str] | None

_VARIANT = re.compile(r"[-_.](train(ing)?|test(ing)?|sparse|dense)\d*$")


def xml_beside(path: Path) -> Path | None:
    """``x.xml`` for ``x.arff``, ``x-train.arff.gz``, ``x-sparse-test.arff`` and the like."""
    found = {file.name.lower(): file for file in sorted(path.parent.glob("*.[xX][mM][lL]"))}
    stem, n_cut = plain_path(path).stem.lower(), 1
    if (same := plain_path(path).with_suffix(".xml")).is_file() and same != path:
        return same
    while n_cut:
        if f"{stem}.xml" in found:
            return found[f"{stem}.xml"]
        stem, n_cut = _VARIANT.subn("", stem)
    return None


def choose_labels(raw: RawData, choice: LabelChoice) -> tuple[dict[int, str], list[str]]:
    """The labels' columns with their names, and a note if the file itself says otherwise."""
    if isinstance(choice, Path):
        chosen = dict(sorted(find_columns(raw, _xml_names(choice), choice.name).items()))
    elif isinstance(choice, list):
        chosen = find_columns(raw, choice, "labels")
    else:
        indices = raw.declared_labels
        if choice is not None:
            indices = counted_labels(choice, len(raw.columns), raw.path)
        if indices is None:
            raise InputError(
                f"{raw.path}: nothing says which columns are labels"
                + "".join(f" ({note})" for note in raw.notes)
                + "; give dataset.labels (--labels; labels= in Python) as 6 for the first six "
                "columns, -6 for the last six, a list of names such as [rock,pop], or a Mulan "
                "XML file"
            )
        chosen = {index: raw.columns[index].name for index in indices}
    if raw.declared_labels in (None, sorted(chosen)):
        return chosen, []
    source = choice.name if isinstance(choice, Path) else "the labels argument"
    return chosen, [f"took the labels from {source}; the header of {raw.path.name} names others"]


def find_columns(raw: RawData, names: Sequence[str], source: str) -> dict[int, str]:
    """Each name's column: the one spelled so, else the only one that is spelled nearly so."""
    exact = {column.name: index for index, column in enumerate(raw.columns)}
    near = defaultdict(list)
    if not all(name in exact for name in names):
        for name, index in exact.items():
            for outline in _outlines(name):
                near[outline].append(index)
    found, unknown = {}, []
    for name in names:
        alike = {index for outline in _outlines(name) for index in near[outline]}
        matches = [exact[name]] if name in exact else list(alike)
        if len(matches) != 1:
            unknown.append(name)
        elif matches[0] in found:
            raise InputError(f"{raw.path}: {source} names {name!r} twice")
        else:
            found[matches[0]] = name
    if unknown:
        raise InputError(
            f"{raw.path}: {source} names {listed(unknown)}, but there is no such column; "
            f"the columns are {listed(exact, 12)}"
        )
    return found


def _outlines(name: str) -> set[str]:
    """The name in lower case, and as a Latin-1 file shows it when it is read as UTF-8."""
    return {name.strip().lower(), name.strip().encode("ascii", "backslashreplace").decode().lower()}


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
