"""Which format a file has, and which options go with that format."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.text_file import DEFAULT_ENCODING, plain_path, read_lines
from sence_bench.data.recipe import FORMATS

_UNSUPPORTED = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "save it as .xlsx or CSV"),
    **dict.fromkeys((".pkl", ".pickle", ".feather"), "save it as CSV"),
    **dict.fromkeys((".zip", ".rar", ".7z", ".tar", ".tgz"), "unpack it first"),
    ".xml": "give the ARFF file that it describes",
}
_TEXT_FORMATS = ("delimited", "arff", "libsvm", "json")
# Each option's formats, and how a message names them.
_OPTIONS = {
    "encoding": (_TEXT_FORMATS, "text files"),
    "header": (("delimited", "workbook"), "CSV files and workbooks"),
    "decimal": (("delimited", "workbook"), "CSV files and workbooks"),
    "multiline": (("delimited",), "CSV files"),
    "sheet": (("workbook",), "workbooks"),
    "variables": (("matlab", "numpy"), "MATLAB and NumPy files"),
}
_FIRST_FILE_ONLY = ("sheet", "variables")
_LIBSVM_ROW = re.compile(r"[-+\d,.\s]*?(?<!\S)\d+:[-+.\d][^\s:]*(\s|$)")


def format_of(path: Path, encoding: str) -> str:
    """By the suffix, or by the first lines where the suffix could be anything, as ``.dat`` can."""
    suffix = plain_path(path).suffix.lower()
    if suffix in _UNSUPPORTED:
        raise InputError(f"{path}: {suffix} files cannot be read as data; {_UNSUPPORTED[suffix]}")
    if suffix not in FORMATS:
        return _format_by_content(path, encoding)
    if FORMATS[suffix] not in _TEXT_FORMATS and path != plain_path(path):
        raise InputError(f"{path}: only text is read compressed; decompress it first")
    return FORMATS[suffix]


def check_options(options: Mapping[str, Any], paths: Sequence[Path]) -> None:
    """Refuse an option for reading files that none of these files has a use for.

    ``paths`` are the files that are read together. It is empty for a DataFrame or an array.
    """
    encoding = options.get("encoding") or DEFAULT_ENCODING
    for name, (formats, description) in _OPTIONS.items():
        if options.get(name) in (None, (), [], DEFAULT_ENCODING):
            continue
        readers = paths[:1] if name in _FIRST_FILE_ONLY else paths
        if not any(format_of(path, encoding) in formats for path in readers):
            source = readers[0] if readers else "a table in memory"
            raise InputError(
                f"{source} has no {name} to choose: the option {name} is for {description}; "
                "leave it out"
            )


def _format_by_content(path: Path, encoding: str) -> str:
    lines = (line for line in read_lines(path, encoding) if line.strip()[:1] not in "%#")
    for line in islice(lines, 100):
        if line.lstrip().lower().startswith(("@relation", "@attribute")):
            return "arff"
        if _LIBSVM_ROW.match(line[:10_000]):
            return "libsvm"
    return "delimited"
