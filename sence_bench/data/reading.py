"""From files to a Dataset: pick the reader, join the files, part the labels from the features."""

import re
from functools import reduce
from itertools import islice
from pathlib import Path

from sence_bench.data.dataset import Dataset
from sence_bench.data.features import feature_matrix
from sence_bench.data.label_choice import choose_labels, find_columns
from sence_bench.data.labels import label_matrix
from sence_bench.data.raw import RawData, join
from sence_bench.data.readers.arff import read_arff
from sence_bench.data.readers.delimited import read_csv
from sence_bench.data.readers.libsvm import read_libsvm
from sence_bench.data.readers.matlab import read_mat
from sence_bench.data.recipe import Recipe
from sence_bench.data.sources import Sources
from sence_bench.errors import InputError
from sence_bench.text_file import check_expansion, plain_path, read_lines

_FORMATS = {
    ".arff": "arff",
    ".mat": "mat",
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".svm", ".libsvm", ".svmlight"), "libsvm"),
}
_UNSUPPORTED = {
    **dict.fromkeys(
        (".xls", ".xlsx", ".ods", ".parquet", ".json", ".npy", ".npz"), "save it as CSV"
    ),
    **dict.fromkeys((".zip", ".rar", ".7z", ".tar", ".tgz"), "unpack it first"),
    ".xml": "give the ARFF file that it describes",
}
_LIBSVM_ROW = re.compile(r"[-+\d,.\s]*?(?<!\S)\d+:[-+.\d][^\s:]*(\s|$)")


def read_dataset(name: str, sources: Sources, recipe: Recipe) -> Dataset:
    raw = _read_raw(sources.paths, recipe)
    chosen, choice_notes = choose_labels(raw, sources.labels)
    Y, label_names, label_notes = label_matrix(raw, chosen)
    dropped = find_columns(raw, recipe.drop, "drop")
    if both := [column for index, column in dropped.items() if index in chosen]:
        raise InputError(f"{raw.path}: {both[0]!r} is a label; leave it out with drop_labels")
    X, feature_names, feature_notes = feature_matrix(raw, {*chosen, *dropped}, recipe.nominal)
    notes = [*sources.notes, *raw.notes, *choice_notes, *label_notes, *feature_notes]
    if any("\\x" in text for text in (*feature_names, *label_names)):
        notes.append("some names are not UTF-8 text; dataset.encoding=latin-1 may mend them")
    return Dataset(
        name,
        X,
        Y,
        feature_names,
        label_names,
        tuple(dict.fromkeys(notes)),
        _n_train(raw, recipe),
    )


def _read_raw(paths: list[Path], recipe: Recipe) -> RawData:
    for path in paths:
        check_expansion(path)
    formats = [_format(path, recipe.encoding) for path in paths]
    if set(formats) == {"libsvm"}:
        return read_libsvm(paths, recipe.encoding)
    raws = [_read_file(*pair, recipe) for pair in zip(paths, formats, strict=True)]
    for raw in raws:
        if not raw.cells.shape[0]:
            raise InputError(f"{raw.path}: there are no rows of data")
    return reduce(join, raws)


def _read_file(path: Path, kind: str, recipe: Recipe) -> RawData:
    if kind == "mat":
        return read_mat(path)
    if kind == "arff":
        return read_arff(path, recipe.encoding)
    if kind == "libsvm":
        return read_libsvm([path], recipe.encoding)
    return read_csv(path, recipe.encoding, recipe.header, recipe.decimal)


def _format(path: Path, encoding: str) -> str:
    """By the suffix, or by the first lines where the suffix could be anything, as ``.dat`` can."""
    suffix = plain_path(path).suffix.lower()
    if suffix in _UNSUPPORTED:
        raise InputError(f"{path}: {suffix} files cannot be read as data; {_UNSUPPORTED[suffix]}")
    if suffix in _FORMATS:
        return _FORMATS[suffix]
    lines = (line for line in read_lines(path, encoding) if line.strip()[:1] not in "%#")
    for line in islice(lines, 100):
        if line.lstrip().lower().startswith(("@relation", "@attribute")):
            return "arff"
        if _LIBSVM_ROW.match(line[:10_000]):
            return "libsvm"
    return "csv"


def _n_train(raw: RawData, recipe: Recipe) -> int | None:
    if not recipe.test_path and not recipe.given_split:
        return None
    if len(raw.parts) != 2:
        raise InputError(
            f"{raw.path}: a given split needs one training and one test part, but there "
            + ("is no test part; give dataset.test_path" if len(raw.parts) < 2 else "are more")
        )
    return len(raw.parts[0].positions)
