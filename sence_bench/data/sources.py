"""The files that a recipe stands for."""

from dataclasses import dataclass
from pathlib import Path

from sence_bench.data.dataset import DatasetUnavailable
from sence_bench.data.download import data_directory, fetch, own_directory, sha256
from sence_bench.data.label_choice import LabelChoice, xml_beside
from sence_bench.data.recipe import Recipe
from sence_bench.errors import InputError
from sence_bench.text_file import plain_path


@dataclass(frozen=True)
class Sources:
    paths: list[Path]  # their rows are joined in this order
    labels: LabelChoice
    notes: list[str]


def find_sources(recipe: Recipe) -> Sources:
    """Find the files, downloading them if need be."""
    xml, notes = None, []
    if recipe.files and recipe.path:
        raise InputError("dataset.path does not go with a catalogue set; use dataset=file")
    if recipe.path:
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
    if recipe.test_path:
        paths.append(recipe.test_path)
    for path in [*paths, recipe.labels]:
        if isinstance(path, Path) and not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
    if recipe.labels is not None:
        return Sources(paths, recipe.labels, notes)
    # MATLAB and LIBSVM files have no column names for an XML file to refer to.
    if plain_path(paths[0]).suffix.lower() not in (".mat", ".svm", ".libsvm", ".svmlight"):
        xml = xml or xml_beside(paths[0])
    return Sources(paths, xml, notes)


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
