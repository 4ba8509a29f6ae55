"""Which reader a file goes to."""

import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from sence_bench._utils.errors import InputError
from sence_bench._utils.text_file import plain_path, read_lines
from sence_bench.data.readers import libsvm, matrices
from sence_bench.data.readers.arff import read_arff
from sence_bench.data.readers.delimited import read_table
from sence_bench.data.readers.frame import read_parquet
from sence_bench.data.readers.matlab import open_matlab
from sence_bench.data.readers.numpy_arrays import open_numpy
from sence_bench.data.readers.source import ReadOptions, Source, TextChoice
from sence_bench.data.recipe import FORMATS

_OPENERS = {"matlab": open_matlab, "numpy": open_numpy}
_UNSUPPORTED = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "save it as .xlsx or CSV"),
    **dict.fromkeys((".json", ".jsonl", ".pkl", ".pickle", ".feather"), "save it as CSV"),
    **dict.fromkeys((".zip", ".rar", ".7z", ".tar", ".tgz"), "unpack it first"),
    ".xml": "give the ARFF file that it describes",
}
_LIBSVM_ROW = re.compile(r"[-+\d,.\s]*?(?<!\S)\d+:[-+.\d][^\s:]*(\s|$)")


def format_of(path: Path, encoding: str) -> str:
    """By the suffix, or by the first lines where the suffix could be anything, as ``.dat`` can."""
    suffix = plain_path(path).suffix.lower()
    if suffix in _UNSUPPORTED:
        raise InputError(f"{path}: {suffix} files cannot be read as data; {_UNSUPPORTED[suffix]}")
    kind = FORMATS.get(suffix)
    if kind in ("matlab", "numpy", "parquet", "workbook") and path != plain_path(path):
        raise InputError(f"{path}: only text is read compressed; decompress it first")
    if kind:
        return kind
    lines = (line for line in read_lines(path, encoding) if line.strip()[:1] not in "%#")
    for line in islice(lines, 100):
        if line.lstrip().lower().startswith(("@relation", "@attribute")):
            return "arff"
        if _LIBSVM_ROW.match(line[:10_000]):
            return "libsvm"
    return "delimited"


def read_labelled(path: Path, options: ReadOptions, choose_text: TextChoice) -> Source:
    """A file that holds both features and labels."""
    kind = format_of(path, options.encoding)
    if kind in _OPENERS:
        return matrices.read_pairs(_OPENERS[kind](path), options)
    if kind == "libsvm":
        return libsvm.read_libsvm([path], options.encoding)
    return _read_columns(path, kind, options, choose_text)


def read_features(
    path: Path, options: ReadOptions, choose_text: TextChoice, widths: Collection[int] = ()
) -> Source:
    """A file without labels. For new rows, ``widths`` are the numbers of columns to expect."""
    kind = format_of(path, options.encoding)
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
    kind = format_of(path, options.encoding)
    if kind in _OPENERS:
        return matrices.read_labels(_OPENERS[kind](path), n_rows)
    if kind == "libsvm":
        raise InputError(f"{path}: a file of labels must be a table or a matrix, not LIBSVM text")
    return _read_columns(path, kind, options, _possible_tags, may_be_one_column=True)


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
    if options.variables:
        raise InputError(f"{path} has no variables; that option is for MATLAB and NumPy files")
    if options.sheet is not None and kind != "workbook":
        raise InputError(f"{path} is not a workbook, so it has no sheet {options.sheet!r}")
    if kind == "arff":
        return read_arff(path, options.encoding, choose_text)
    if kind == "parquet":
        return read_parquet(path)
    return read_table(path, options, choose_text, may_be_one_column, is_new)
