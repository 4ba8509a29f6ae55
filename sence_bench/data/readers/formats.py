"""Which reader a file goes to."""

from collections.abc import Collection
from pathlib import Path

from sence_bench._utils.errors import InputError
from sence_bench.data.file_kinds import check_options, format_of
from sence_bench.data.readers import libsvm, matrices
from sence_bench.data.readers.arff import read_arff
from sence_bench.data.readers.delimited import read_table
from sence_bench.data.readers.frame import read_parquet
from sence_bench.data.readers.json_records import read_json
from sence_bench.data.readers.matlab import open_matlab
from sence_bench.data.readers.numpy_arrays import open_numpy
from sence_bench.data.readers.source import ReadOptions, Source, TextChoice

_OPENERS = {"matlab": open_matlab, "numpy": open_numpy}


def read_labelled(path: Path, options: ReadOptions, choose_text: TextChoice) -> Source:
    """A file that holds both features and labels."""
    kind = _checked_format(path, options)
    if kind in _OPENERS:
        return matrices.read_pairs(_OPENERS[kind](path), options)
    if kind == "libsvm":
        return libsvm.read_libsvm([path], options.encoding)
    return _read_columns(path, kind, options, choose_text)


def read_features(
    path: Path, options: ReadOptions, choose_text: TextChoice, widths: Collection[int] = ()
) -> Source:
    """A file without labels. For new rows, ``widths`` are the numbers of columns to expect."""
    kind = _checked_format(path, options)
    if kind in _OPENERS:
        return matrices.read_features(_OPENERS[kind](path), options, widths)
    if kind == "libsvm":
        if not widths:
            raise InputError(f"{path}: LIBSVM text holds its own labels; leave dataset.labels out")
        return libsvm.read_features(path, options, max(widths))
    may_be_one_column = min(widths, default=1) == 1
    return _read_columns(path, kind, options, choose_text, may_be_one_column, is_new=bool(widths))


def read_labels(path: Path, options: ReadOptions, n_rows: int) -> Source:
    """A file that holds only labels, and perhaps an identifier."""
    kind = _checked_format(path, options)
    if kind in _OPENERS:
        return matrices.read_labels(_OPENERS[kind](path), n_rows)
    if kind == "libsvm":
        raise InputError(f"{path}: a file of labels must be a table or a matrix, not LIBSVM text")
    return _read_columns(path, kind, options, _possible_tags, may_be_one_column=True)


def _checked_format(path: Path, options: ReadOptions) -> str:
    """The other options may be meant for another of the data set's files, so they pass here."""
    kind = format_of(path, options.encoding)
    check_options({"sheet": options.sheet, "variables": options.variables}, [path])
    return kind


def _possible_tags(names: list[str]) -> range:
    """One or two columns of a file of labels may be tags, with an identifier."""
    return range(len(names) if len(names) <= 2 else 0)


def _read_columns(
    path: Path,
    kind: str,
    options: ReadOptions,
    choose_text: TextChoice,
    may_be_one_column: bool = False,
    is_new: bool = False,
) -> Source:
    if kind == "arff":
        return read_arff(path, options.encoding, choose_text)
    if kind == "json":
        return read_json(path, options.encoding)
    if kind == "parquet":
        return read_parquet(path)
    return read_table(path, options, choose_text, may_be_one_column, is_new)
