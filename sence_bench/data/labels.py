"""Where a data set's labels are: in which columns, or in which second file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import as_texts, distinct
from sence_bench.data.label_values import Labels, column_labels, meaning, value_key, value_keys
from sence_bench.data.readers.formats import read_labels
from sence_bench.data.readers.source import ReadOptions, Source, join
from sence_bench.data.recipe import LabelChoice, Recipe
from sence_bench.data.tags import holds_tags, mapping_labels, tag_labels
from sence_bench.data.words import find_name, number_or_nan, quoted


def label_matrix(source: Source, chosen: dict[str, str], recipe: Recipe) -> Labels:
    """The labels in the ``chosen`` columns, which map to their labels' names.

    A dropped column's values are not looked at.
    """
    unwanted = [*recipe.drop, *recipe.drop_labels] if len(chosen) > 1 else recipe.drop
    dropped = set(map(find_name(source.names), unwanted)) & set(chosen) if unwanted else set()
    kept = {column: name for column, name in chosen.items() if column not in dropped}
    if not kept:
        raise InputError(f"{source.path}: drop and drop_labels leave no label")
    labels = _labels_in(source, kept, recipe)
    if dropped:
        labels.notes.append(
            f"dropped {len(dropped)} of {len(chosen)} labels: {quoted(sorted(dropped), 10)}"
        )
    known = np.ascontiguousarray(labels.known)
    if n_unknown := np.count_nonzero(~known):
        labels.notes.append(
            f"unknown labels: {n_unknown:,} of {known.size:,}; no metric counts them"
        )
    return labels._replace(known=known)


def _labels_in(source: Source, chosen: dict[str, str], recipe: Recipe) -> Labels:
    """Each column holds a label's values, unless a lone column holds tags or mappings."""
    has_tag_options = bool(recipe.tag_separator or recipe.tag_names)
    if has_tag_options and (len(chosen) > 1 or recipe.negative):
        raise InputError(
            f"{source.path}: tag_separator and tag_names need one column of tags, and no "
            f"dataset.negative; the labels are in {quoted(chosen)}"
        )
    if len(chosen) > 1:
        return column_labels(source, chosen, recipe)
    (name,) = chosen
    if has_tag_options:
        return tag_labels(source, name, recipe)
    if labels := mapping_labels(source, name, recipe):
        return labels
    unknown = value_keys(recipe.unknown)
    _, texts = distinct(source.column(name))
    words = [text for text in texts if np.isnan(meaning(text)) and value_key(text) not in unknown]
    if holds_tags(words) and not recipe.negative:
        return tag_labels(source, name, recipe)
    return column_labels(source, chosen, recipe)


def lone_label(names: list[str], choice: LabelChoice) -> str | None:
    """The label column if there is only one. It may hold tags, so it is to be read as text."""
    if isinstance(choice, list) and len(choice) == 1:
        return find_name(names)(choice[0])
    if choice == 1:
        return names[0]
    return names[-1] if choice == -1 else None


def choose_labels(source: Source, choice: LabelChoice) -> tuple[dict[str, str], list[str]]:
    """The label columns, mapped to their labels' names, and a note if the file names others.

    The user's choice comes first, then an XML file beside the data, then the file's own header.
    """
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
    """Map the column that each of ``names`` refers to, in any letter case, to that name.

    ``told_by`` is the option or file that gave the names, for an error's message.
    """
    find = find_name(source.names)
    found, unknown = {}, []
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


def labels_of_files(
    paths: list[Path], features: list[Source], options: ReadOptions, recipe: Recipe
) -> tuple[Labels, list[str]]:
    """The labels, and the identifier that matched them to the features' rows, if there is one."""
    found = [_read_label_file(*pair, options) for pair in zip(paths, features, strict=True)]
    source = reduce(join, (source for source, _ in found))
    keys = sorted({key for _, key in found if key})
    if not source.names:
        raise InputError(f"{source.path}: expected labels beside {quoted(keys)}")
    # Labels are dropped in a later step, which checks their names. `drop` is for the other file.
    whole = replace(recipe, drop=[], drop_labels=[])
    labels = label_matrix(source, {name: name for name in source.names}, whole)
    matched = f"by {quoted(keys)}" if keys else "row by row"
    origin = f"{labels.origin} of {source.path.name}, matched {matched}"
    return labels._replace(origin=origin, notes=source.notes + labels.notes), keys


def _read_label_file(path: Path, features: Source, options: ReadOptions) -> tuple[Source, str]:
    """The labels in the order of the features' rows, and the column that matched them, if any."""
    labels = read_labels(path, options, features.n_rows)
    if labels.n_rows != features.n_rows:
        raise InputError(
            f"{path} has {labels.n_rows:,} rows of labels, but {features.path} has "
            f"{features.n_rows:,} of features; each row needs its labels, and if either file has "
            "a header, so should the other"
        )
    if not labels.is_named:
        _check_same_empty_rows(labels, features)
        return labels.renamed([f"label_{index + 1}" for index in range(len(labels.names))]), ""
    feature_columns = {name.casefold(): name for name in features.names}
    shared = [name for name in labels.names if name.casefold() in feature_columns]
    if not shared:
        _check_same_empty_rows(labels, features)
        return labels, ""
    key = feature_columns[shared[0].casefold()]
    row_of = {text: row for row, text in enumerate(_keys(labels, shared[0]))}
    wanted = _keys(features, key)
    if len(shared) > 1 or min(len(row_of), len(set(wanted))) < labels.n_rows:
        raise InputError(
            f"{path} and {features.path} both have {quoted(shared)}; "
            "they may share only one column, an identifier that differs in every row"
        )
    for row, text in enumerate(wanted):
        if text not in row_of:
            raise InputError(f"{features.where(row)}: {path} has no labels for {text!r}")
    order = [row_of[text] for text in wanted]
    names = [name for name in labels.names if name not in shared]
    (part,) = labels.parts
    part = replace(part, positions=np.asarray(part.positions)[order])
    table = labels.frame(names).iloc[order].reset_index(drop=True)
    return Source(names, [part], table, notes=labels.notes), key


def _check_same_empty_rows(labels: Source, features: Source) -> None:
    """Empty rows are skipped. If each file has them in other places, the labels would shift."""
    both_skip = all(source.row_numbers[-1] > source.n_rows for source in (labels, features))
    differs = labels.row_numbers != features.row_numbers
    if both_skip and differs.any():
        row = int(differs.argmax())
        raise InputError(
            f"{labels.where(row)} may not belong to {features.where(row)}, since the files have "
            "empty rows in different places; delete them, or give both files a column such as id"
        )


def _keys(source: Source, name: str) -> list[str | float]:
    """Each row's identifier. 01 matches 1, since either file may have been read as numbers."""
    texts = as_texts(source.column(name)).tolist()
    numbers = map(number_or_nan, texts)
    return [
        text if np.isnan(number) else number for text, number in zip(texts, numbers, strict=True)
    ]
