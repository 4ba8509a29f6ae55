"""The files that a recipe stands for."""

import re
from dataclasses import dataclass
from pathlib import Path

from sence_bench._utils.errors import InputError
from sence_bench._utils.text_file import plain_path
from sence_bench.data.catalogue import data_directory, fetch, own_directory, sha256
from sence_bench.data.dataset import DatasetUnavailable
from sence_bench.data.file_kinds import check_options
from sence_bench.data.recipe import FORMATS, InMemory, LabelChoice, Recipe, is_data_file

_VARIANT = re.compile(r"[-_.](train(ing)?|test(ing)?|sparse|dense)\d*$")


@dataclass(frozen=True)
class Files:
    paths: list[Path]  # their rows are joined in this order
    labels: LabelChoice
    notes: list[str]
    label_files: list[Path]  # if the labels have their own files: one for each source of features


def find_files(recipe: Recipe, has_frame: bool = False) -> Files:
    """Find the files, downloading them if need be. With ``has_frame``, a DataFrame is ``path``."""
    xml = None
    notes = []
    if recipe.files and recipe.path:
        raise InputError("dataset.path does not go with a catalogue set; use dataset=file")
    if has_frame:
        paths = []
    elif recipe.path:
        paths = [recipe.path]
    elif recipe.files:
        paths = [fetch(recipe.url, entry["file"], entry["sha256"]) for entry in recipe.files]
        notes = [
            f"{path} is not the published file (its checksum differs), so results may differ too"
            for path, entry in zip(paths, recipe.files, strict=True)
            if sha256(path) != entry["sha256"]
        ]
        xml = next((path for path in paths if path.suffix == ".xml"), None)
        paths = [path for path in paths if path != xml]
    elif recipe.own_copy:
        paths = own_copies(recipe)
        if not paths:
            raise DatasetUnavailable(
                f"{recipe.own_copy} cannot be downloaded; put your copy's ARFF and XML files in "
                f"{data_directory() / recipe.own_copy}, or give dataset.path"
            )
    else:
        raise InputError("say which file to read: dataset=file dataset.path=my.arff")
    if isinstance(recipe.test_path, Path):
        paths.append(recipe.test_path)
    for path in [*paths, recipe.labels, recipe.test_labels]:
        if isinstance(path, Path) and not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
    n_frames = has_frame + isinstance(recipe.test_path, InMemory)
    label_files = _label_files(recipe, len(paths) + n_frames)
    check_options(vars(recipe), [*paths, *label_files])
    if label_files:
        return Files(paths, None, notes, label_files)
    if recipe.labels is not None or has_frame:
        return Files(paths, recipe.labels, notes, [])
    # These formats have no column names for an XML file to refer to.
    if FORMATS.get(plain_path(paths[0]).suffix.lower()) not in ("matlab", "numpy", "libsvm"):
        xml = xml or _xml_beside(paths[0])
    return Files(paths, xml, notes, [])


def _label_files(recipe: Recipe, n_parts: int) -> list[Path]:
    files = [recipe.labels] if isinstance(recipe.labels, Path) else []
    files = [path for path in files if is_data_file(path)]
    if recipe.test_labels and not (files and recipe.test_path):
        raise InputError("dataset.test_labels goes with test_path, and with a file as labels")
    files += [recipe.test_labels] if recipe.test_labels else []
    if files and len(files) != n_parts:
        raise InputError(
            f"{files[0]} has the labels of the first file; give the test file's as "
            "dataset.test_labels"
        )
    return files


def _xml_beside(path: Path) -> Path | None:
    """``x.xml`` for ``x.arff``, ``x-train.arff.gz``, ``x-sparse-test.arff`` and the like."""
    found = {file.name.lower(): file for file in sorted(path.parent.glob("*.[xX][mM][lL]"))}
    stem = plain_path(path).stem.lower()
    n_cut = 1
    same = plain_path(path).with_suffix(".xml")
    if same.is_file() and same != path:
        return same
    while n_cut:
        if f"{stem}.xml" in found:
            return found[f"{stem}.xml"]
        stem, n_cut = _VARIANT.subn("", stem)
    return None


def own_copies(recipe: Recipe) -> list[Path]:
    """The ARFF files that the user has supplied for a set which cannot be downloaded."""
    found = sorted((data_directory() / recipe.own_copy).glob("*"))
    return [path for path in found if plain_path(path).suffix.lower() == ".arff"]


def availability(recipe: Recipe) -> str:
    """A few words on whether a catalogue set's files are at hand. Nothing is downloaded."""
    if recipe.built_in:
        return "built in"
    if recipe.own_copy:
        return "your copy" if own_copies(recipe) else "needs your copy"
    is_present = all((data_directory() / entry["file"]).is_file() for entry in recipe.files)
    if own_directory():
        return "present" if is_present else "missing"
    return "cached" if is_present else "downloads on first use"
