"""The labels: which columns or which second file they are, and their values as 0 and 1."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import as_texts, distinct, is_declared, look_up
from sence_bench.data.limits import check_shape
from sence_bench.data.readers.formats import read_labels
from sence_bench.data.readers.source import ReadOptions, Source, join
from sence_bench.data.recipe import LabelChoice, Recipe
from sence_bench.data.tags import Labels, blanks_error, holds_tags, tag_labels
from sence_bench.data.words import (
    MISSING,
    find_name,
    number_or_nan,
    quoted,
    sort_key,
    spelling_key,
    truth,
    usual_spellings,
)


def label_matrix(source: Source, chosen: dict[str, str], recipe: Recipe) -> Labels:
    """A label for each column, unless a lone column holds tags, as in ``rock|live``.

    ``chosen`` has the name of each column's label. A dropped column's values are not looked at.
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
    known = np.broadcast_to(labels.known | (recipe.blanks == "negative"), labels.Y.shape).copy()
    if n_unknown := np.count_nonzero(~known):
        labels.notes.append(
            f"unknown labels: {n_unknown:,} of {known.size:,}; no metric counts them"
        )
    return labels._replace(known=known)


def _labels_in(source: Source, chosen: dict[str, str], recipe: Recipe) -> Labels:
    if len(chosen) == 1 and not recipe.negative:
        (name,) = chosen
        _, texts = distinct(source.column(name))
        words = [text for text in texts if np.isnan(_meaning(text))]
        if recipe.tag_separator or recipe.tag_names or holds_tags(words):
            return tag_labels(source, name, recipe)
    elif recipe.tag_separator or recipe.tag_names:
        raise InputError(
            f"{source.path}: tag_separator and tag_names need one column of tags, and no "
            f"dataset.negative; the labels are in {quoted(chosen)}"
        )
    if recipe.negative:
        values = {_key(text) for name in chosen for text in distinct(source.column(name))[1]}
        if absent := [value for value in recipe.negative if _key(value) not in values]:
            raise InputError(f"{source.path}: no label column has the negative {quoted(absent)}")
    check_shape(source.path, source.n_rows, len(chosen), dense=True)
    relevant: list[np.ndarray] = []
    names, known = [], []
    for column, name in chosen.items():
        found, is_gap = _column_labels(source, column, recipe, is_alone=len(chosen) == 1)
        is_yes_or_blank = any(y.any() and (y | is_gap).all() for y in found.values())
        if is_gap.any() and is_yes_or_blank and not recipe.blanks:
            raise blanks_error(source, column, is_gap)
        names += [f"{name}={value}" if value else name for value in found]
        relevant += found.values()
        known += [~is_gap] * len(found)
    origin = "the columns" if len(chosen) > 1 else "the column"
    return Labels(np.array(relevant).T.astype(int, order="C"), names, origin, [], np.array(known).T)


def _meaning(text: str) -> float:
    return truth(text.replace(",", ".").replace("−", "-"))


def _key(text: str) -> float | str:
    """What the spellings of a label's value share."""
    number = number_or_nan(text)
    return spelling_key(text) if np.isnan(number) else number


def _column_labels(
    source: Source, name: str, recipe: Recipe, is_alone: bool
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The rows that have each value, or under "" those that say yes; and the rows with a gap."""
    column = source.column(name)
    if column.dtype in (int, float) and not recipe.negative:  # 0 and 1 need no look at spelling
        cells = column.to_numpy()
        if ((cells == 1) | (cells == 0)).all():
            return {"": cells == 1}, np.zeros(len(cells), bool)
    codes, texts = distinct(column)
    negative = set(map(_key, recipe.negative))
    gaps = {""} if is_declared(column) else MISSING - negative
    is_gap = look_up([text.lower() in gaps for text in texts], codes, missing=True)
    counts = np.bincount(codes[~is_gap], minlength=len(texts))
    values = {text: count for text, count in zip(texts, counts, strict=True) if count}
    meanings = {text: _meaning(text) for text in values}

    def rows_of(wanted: Collection[str]) -> np.ndarray:
        return look_up([text in wanted for text in texts], codes, missing=False)

    # Beside 0, -1 may well mean "unknown".
    is_yes_no = {*meanings.values()} <= {0, 1} or {*meanings.values()} <= {-1, 1}
    if negative and (not is_yes_no or negative & set(map(_key, values))):
        return {"": rows_of({text for text in values if _key(text) not in negative})}, is_gap
    if is_yes_no:
        return {"": rows_of({text for text in values if meanings[text] == 1})}, is_gap
    is_mark = len(set(map(str.casefold, values))) == 1 and is_gap.any()
    if is_mark and np.isnan(number_or_nan(min(values))):  # such as x, beside blanks
        return {"": ~is_gap}, is_gap
    if fault := _why_not_words(values, is_alone):
        is_odd = rows_of({text for text in values if meanings[text] not in (0, 1)})
        where = source.where(int(is_odd.argmax()))
        raise InputError(f"{where}: the label {name!r} has the values {quoted(values)}; {fault}")
    spellings = usual_spellings(values)
    usual = sorted(set(spellings.values()), key=sort_key)
    check_shape(source.path, len(codes), len(usual), dense=True)
    positions = look_up(
        pd.Index(usual).get_indexer([spellings.get(text) for text in texts]), codes, -1
    )
    return {value: positions == position for position, value in enumerate(usual)}, is_gap


def _why_not_words(counts: dict[str, int], is_alone: bool) -> str:
    """Why these values do not each give a label, if they do not."""
    meanings = {text: _meaning(text) for text in counts}
    others = [text for text in counts if np.isnan(meanings[text])]
    is_mostly_yes_no = 2 * sum(counts[text] for text in others) < sum(counts.values())
    has_yes_and_no = {1, 0} <= {*meanings.values()} and (len(others) < 2 or is_mostly_yes_no)
    if has_yes_and_no or len(counts) < 2 or not np.isnan([*map(number_or_nan, counts)]).all():
        return "write 0/1, -1/1, no/yes or false/true, or say in dataset.negative which mean no"
    # In "oak elm" beside "oak", a word recurs.
    words = Counter(word for text in counts for word in set(re.split(r"[\s/+]+", text)))
    if (is_alone and max(words.values()) > 1) or any(re.search(r"[|;[]", text) for text in counts):
        return "if this one column holds tags, give dataset.tag_separator, such as space or '|'"
    if len(counts) > max(10, sum(counts.values()) / 2):
        return "most rows have a value of their own, so check dataset.labels"
    return ""


def lone_label(names: list[str], choice: LabelChoice) -> str | None:
    """The label column if there is only one. It may hold tags, so it is to be read as text."""
    if isinstance(choice, list) and len(choice) == 1:
        return find_name(names)(choice[0])
    if choice == 1:
        return names[0]
    return names[-1] if choice == -1 else None


def choose_labels(source: Source, choice: LabelChoice) -> tuple[dict[str, str], list[str]]:
    """Each label's column with its name, and a note if the file itself says otherwise.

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


def labels_of_files(
    paths: list[Path], features: list[Source], options: ReadOptions, recipe: Recipe
) -> tuple[Labels, list[str]]:
    """The labels, and the identifier that matched them to the features' rows, if there is one."""
    found = [_read_label_file(*pair, options) for pair in zip(paths, features, strict=True)]
    source = reduce(join, (source for source, _ in found))
    keys = sorted({key for _, key in found if key})
    if not source.names:
        raise InputError(f"{source.path}: expected labels beside {quoted(keys)}")
    labels = label_matrix(source, {name: name for name in source.names}, recipe)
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
        return labels.renamed([f"label_{index + 1}" for index in range(len(labels.names))]), ""
    ours = {name.casefold(): name for name in features.names}
    shared = [name for name in labels.names if name.casefold() in ours]
    if not shared:
        return labels, ""
    key = ours[shared[0].casefold()]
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


def _keys(source: Source, name: str) -> list[str | float]:
    """A number is compared as a number, since either file may have been read as numbers."""
    texts = as_texts(source.column(name)).tolist()
    numbers = map(number_or_nan, texts)
    return [
        text if np.isnan(number) else number for text, number in zip(texts, numbers, strict=True)
    ]
