"""The preparations of catalogue sets that a config's keys cannot express.

Each function turns a set's published files into a table, which is then read like any DataFrame.
The set's config names the function as ``prepared_by``.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sence_bench._utils.errors import InputError, library_errors
from sence_bench.data.files import Files
from sence_bench.data.recipe import Recipe

_LEAST_GAMES_OF_A_MECHANIC = 100
_LEAST_POSITIVES = 30
_LEAST_SHARE_OF_ROUTES = 0.2
# The loss of susceptibility, as a multiple, from which a virus counts as resistant to each drug.
_RESISTANT_FROM = {"FPV": 3, "ATV": 3, "IDV": 3, "LPV": 9, "NFV": 3, "SQV": 3}


def prepared_table(recipe: Recipe, files: Files) -> tuple[pd.DataFrame, Files]:
    """The table that the published files give, and the files that remain to be read."""
    n_published = len(recipe.files)
    if not n_published or recipe.prepared_by not in _PREPARATIONS:
        raise InputError("dataset.prepared_by is only for the catalogue's own sets; leave it out")
    published = files.paths[:n_published]
    with library_errors(published[0], "the published file"):
        table = _PREPARATIONS[recipe.prepared_by](published)
    return table, replace(files, paths=files.paths[n_published:])


def _read(path: Path, **options: Any) -> pd.DataFrame:
    """Only an empty cell and NA are gaps. pandas would also take the answer "None" for one."""
    return pd.read_csv(
        path, encoding="utf-8-sig", keep_default_na=False, na_values=["", "NA"], **options
    )


def _columns(table: pd.DataFrame, first: str, last: str) -> list[str]:
    return table.loc[:, first:last].columns.tolist()


def _common(labels: pd.DataFrame) -> pd.DataFrame:
    return labels.loc[:, labels.sum() >= _LEAST_POSITIVES]


def _with_groups_of_equal_rows(features: pd.DataFrame) -> pd.DataFrame:
    equal_rows = features.groupby(list(features), dropna=False, observed=True, sort=False)
    return features.assign(group=equal_rows.ngroup())


def _boardgames(paths: list[Path]) -> pd.DataFrame:
    games = pd.read_csv(paths[0], sep=";", decimal=",", encoding="utf-8-sig")
    games = games.dropna(subset="Domains")
    mechanics = games["Mechanics"].str.get_dummies(", ")
    is_common = mechanics.sum() >= _LEAST_GAMES_OF_A_MECHANIC
    return games.drop(columns=["ID", "Name", "Mechanics"]).join(mechanics.loc[:, is_common])


def _h1n1(paths: list[Path]) -> pd.DataFrame:
    people = _read(paths[0], dtype={"census_msa": "category"}).drop(columns="unique_id")
    return people.dropna(subset=_columns(people, "antiviral_medication", "avoid_touch_face"))


def _nhanes(paths: list[Path]) -> pd.DataFrame:
    labels = [
        *("Diabetes", "SleepTrouble", "Depressed"),
        *("LittleInterest", "Smoke100", "Alcohol12PlusYr"),
    ]
    # These questions are put only to those who have a label, or repeat one.
    telling = ["DiabetesAge", "SmokeNow", "Smoke100n", "SmokeAge", "AlcoholDay", "AlcoholYear"]
    people = _read(paths[0]).drop_duplicates("ID")  # the file draws some people several times
    adults = people[people["Age"] >= 20].dropna(subset=labels)
    features = adults.drop(columns=["ID", *telling, *labels]).dropna(axis=1, how="all")
    return features.join(adults[labels].isin(["Yes", "Several", "Most"]))


def _coil2000(paths: list[Path]) -> pd.DataFrame:
    customers = _read(paths[0], dtype={"MOSTYPE": "category", "MOSHOOFD": "category"})
    policies = customers.loc[:, "AWAPART":"ABYSTAND"] > 0
    policies["Purchase"] = customers["Purchase"] == "Yes"
    postcodes = customers.loc[:, "MOSTYPE":"MKOOPKLA"]
    return _with_groups_of_equal_rows(postcodes).join(_common(policies))


def _young_people(paths: list[Path]) -> pd.DataFrame:
    people = _read(paths[0])
    fears = _columns(people, "Flying", "Fear of public speaking")
    people = people.dropna(subset=fears)
    return people.drop(columns=fears).join(people[fears] >= 4)


def _nonvoters(paths: list[Path]) -> pd.DataFrame:
    people = _read(paths[0]).drop(columns=["RespId", "weight"])
    # -1 is a refusal to answer, or in these lists a box that was not ticked.
    boxes = people.filter(regex="^Q(19|28|29)_").columns
    people[boxes] = people[boxes].replace(-1, 0)
    people = people.replace(-1, np.nan)
    obstacles = _columns(people, "Q18_1", "Q18_10")
    people = people.dropna(subset=obstacles)
    return people.drop(columns=obstacles).join(people[obstacles] == 1)


def _hiv_pi(paths: list[Path]) -> pd.DataFrame:
    drugs = list(_RESISTANT_FROM)
    viruses = _read(paths[0], sep="\t").dropna(subset=drugs)
    # "-" is the usual amino acid at that position, and "." one that was not sequenced.
    positions = viruses.loc[:, "P1":"P99"].replace(".", np.nan).astype("category")
    is_resistant = viruses[drugs] >= pd.Series(_RESISTANT_FROM)
    return _with_groups_of_equal_rows(positions).join(is_resistant)


def _bbs_birds(paths: list[Path]) -> pd.DataFrame:
    routes = _read(paths[0])
    species = routes.iloc[:, :-10]
    is_common = species.mean() >= _LEAST_SHARE_OF_ROUTES
    return routes.iloc[:, -10:].join(species.loc[:, is_common])


def _toxcast(paths: list[Path]) -> pd.DataFrame:
    compounds = _read(paths[0])
    assays = compounds.filter(regex="^ATG_.*_CIS_up$").dropna()
    molecules = compounds.loc[assays.index, ["smiles"]]
    return _with_groups_of_equal_rows(molecules).join(_common(assays))


def _nlupp_banking(paths: list[Path]) -> pd.DataFrame:
    requests = pd.concat([pd.read_json(path) for path in paths], ignore_index=True)
    intents = requests["intents"].str.join("|").str.get_dummies("|")
    return requests[["text"]].join(intents)


_PREPARATIONS: dict[str, Callable[[list[Path]], pd.DataFrame]] = {
    "bbs_birds": _bbs_birds,
    "boardgames": _boardgames,
    "coil2000": _coil2000,
    "h1n1": _h1n1,
    "hiv_pi": _hiv_pi,
    "nhanes": _nhanes,
    "nlupp_banking": _nlupp_banking,
    "nonvoters": _nonvoters,
    "toxcast": _toxcast,
    "young_people": _young_people,
}
