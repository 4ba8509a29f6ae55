"""Options that a source of rows has no use for are refused, so that none is silently ignored.

The options that say how to read a file, such as ``header``, are checked in `file_kinds`.
"""

from sence_bench._utils.errors import InputError
from sence_bench.data.catalogue import catalogue_names
from sence_bench.data.file_kinds import format_of
from sence_bench.data.files import Files
from sence_bench.data.recipe import Recipe, given_options

_STEPS = ("drop_labels", "min_positives", "drop_unlabelled", "sample", "pca_variance")
_NOT_FOR_FRAMES = ("path", "url", "files", "own_copy", "built_in", "sheet", "variables")


def check_source(recipe: Recipe, has_frame: bool) -> None:
    """Refuse a second source of rows, and options for reading a built-in data set."""
    given = given_options(recipe)
    if has_frame and (unfit := [key for key in given if key in _NOT_FOR_FRAMES]):
        raise InputError(f"dataset.{unfit[0]} does not go with a DataFrame")
    if recipe.built_in and (unfit := [key for key in given if key not in ("built_in", *_STEPS)]):
        keys = ", ".join(f"dataset.{key}" for key in unfit)
        raise InputError(
            f"{recipe.built_in} is built in (dataset.built_in), so leave out {keys}; "
            f"it takes only {', '.join(_STEPS)}"
        )
    if recipe.cut and not recipe.files:
        raise InputError("dataset.cut is only for the catalogue's own sets; see dataset.sample")
    if recipe.url and not recipe.files:
        raise InputError("dataset.url needs dataset.files, the files to fetch and their checksums")
    # For the catalogue's sets that need the user's own copy, dataset.path says where it is.
    has_other_path = recipe.path and recipe.own_copy and recipe.own_copy not in catalogue_names()
    if has_other_path or (recipe.own_copy and recipe.files):
        raise InputError("dataset.own_copy does not go with dataset.path or dataset.files")


def check_formats(recipe: Recipe, files: Files) -> None:
    """Refuse an option for cells of a kind that these files cannot hold."""

    def all_are(*formats: str) -> bool:
        return all(format_of(path, recipe.encoding) in formats for path in files.paths)

    if recipe.nominal != "one_hot" and all_are("matlab", "numpy", "libsvm"):
        raise InputError(f"{files.paths[0]} holds only numbers, so leave dataset.nominal out")
    if recipe.blanks and all_are("libsvm"):
        raise InputError(
            f"{files.paths[0]}: LIBSVM text has no blanks, so leave dataset.blanks out"
        )
