"""The preparations of catalogue sets that a config's keys cannot express.

Each function turns a set's published files into a table, which is then read like any DataFrame.
The set's config names the function as ``prepared_by``.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from sence_bench._utils.errors import InputError, library_errors
from sence_bench.data.files import Files
from sence_bench.data.recipe import Recipe

_LEAST_GAMES_OF_A_MECHANIC = 100


def prepared_table(recipe: Recipe, files: Files) -> tuple[pd.DataFrame, Files]:
    """The table that the published files give, and the files that remain to be read."""
    n_published = len(recipe.files)
    if not n_published or recipe.prepared_by not in _PREPARATIONS:
        raise InputError("dataset.prepared_by is only for the catalogue's own sets; leave it out")
    published = files.paths[:n_published]
    with library_errors(published[0], "the published file"):
        table = _PREPARATIONS[recipe.prepared_by](published)
    return table, replace(files, paths=files.paths[n_published:])


def _boardgames(paths: list[Path]) -> pd.DataFrame:
    games = pd.read_csv(paths[0], sep=";", decimal=",", encoding="utf-8-sig")
    games = games.dropna(subset="Domains")
    mechanics = games["Mechanics"].str.get_dummies(", ")
    is_common = mechanics.sum() >= _LEAST_GAMES_OF_A_MECHANIC
    return games.drop(columns=["ID", "Name", "Mechanics"]).join(mechanics.loc[:, is_common])


_PREPARATIONS: dict[str, Callable[[list[Path]], pd.DataFrame]] = {"boardgames": _boardgames}
