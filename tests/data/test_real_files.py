"""The published files themselves."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.analysis.published import published_table
from sence_bench.data.catalogue import catalogue_names, data_directory, read_config
from sence_bench.data.dataset import table_2
from sence_bench.data.loading import config_for, fingerprint, load_from_config

TABLE_2 = {row["dataset"]: row for row in published_table("table_2")}
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("real_data")]

PAPER = ["arts", "cal500", "emotions", "enron", "flags", "image", "medical", "scene", "yeast"]
REBUILT = {"corel5k": 374, "llog": 74, "slashdot": 14}
OTHER_SHAPES = {
    "bibtex": (7395, 1836, 159),
    "birds": (645, 271, 19),  # 260 attributes, of which one has 12 values
    "business": (5000, 438, 30),
    "computers": (5000, 681, 33),
    "corel16k": (13766, 500, 153),
    "corel5k_raw": (5000, 499, 374),
    "delicious": (16105, 500, 983),
    "education": (5000, 550, 33),
    "entertainment": (5000, 640, 21),
    "genbase": (662, 1185, 27),  # without the row identifier
    "gpositive": (519, 440, 4),
    "health": (5000, 612, 32),
    "llog_raw": (1460, 1004, 75),
    "ohsumed": (13929, 1002, 23),
    "plant": (978, 440, 12),
    "rcv1": (6000, 944, 101),
    "recreation": (5000, 606, 22),
    "reference": (5000, 793, 33),
    "science": (5000, 743, 40),
    "slashdot_raw": (3782, 1079, 22),
    "social": (5000, 1047, 39),
    "society": (5000, 636, 27),
    "tmc2007": (28596, 500, 22),
    "water_quality": (1060, 16, 14),
    # The sets that are held out from design.
    "bbc": (352, 1000, 6),
    "cervical": (858, 32, 4),
    "chess": (1675, 585, 46),
    "drugs": (1885, 12, 18),
    "frogs": (7195, 22, 22),
    "gnegative": (1392, 440, 8),
    "myocardial": (1700, 111, 11),
    "philosophy": (3971, 842, 91),
    "plant_go": (978, 3091, 12),
    "thyroid": (9172, 34, 7),  # 29 attributes, of which one has 6 values
    "virus_go": (207, 749, 6),
    "yelp": (6000, 671, 5),
}
# Rows, columns before encoding, labels and positives.
DEVELOPMENT = {
    "ai4i": (10000, 6, 5, 373),
    "boardgames": (10184, 62, 8, 11689),
    "flare2": (1066, 10, 3, 223),
    "gnegative_go": (1392, 1717, 8, 1456),
    "guardian": (302, 1000, 6, 340),
}
APPLIED = {  # before the cut
    "h1n1": (26146, 26, 7, 79653),
    "nhanes": (4093, 57, 6, 8468),
    "coil2000": (5822, 43, 18, 10566),
    "stackoverflow": (5594, 8, 13, 10915),
    "young_people": (990, 140, 10, 2622),
    "nonvoters": (5716, 107, 10, 3497),
    "nmes": (4406, 13, 6, 8515),
    "hiv_pi": (1509, 99, 6, 4789),
    "bbs_birds": (2752, 10, 90, 96698),
    "mirflickr": (5000, 100, 7, 8853),
    "human_go": (3106, 9844, 14, 3681),
    "chemistry": (6961, 540, 175, 14683),
    "cooking": (10491, 577, 400, 23340),
    "sider": (1427, 1, 27, 21868),
    "toxcast": (3423, 1, 47, 15977),
    "nlupp_banking": (2071, 1, 48, 4662),
}
# Rows, labels and training rows.
TEXT_SHAPES = {
    "goemotions": (43410 + 5427, 28, 43410),
    "goemotions_dev": (43410 + 5426, 28, 43410),
    "semeval2018": (6838 + 886 + 3259, 11, 6838 + 886),
    "semeval2018_dev": (6838 + 886, 11, 6838),
    "tox21": (8014, 12, None),
}


def load(name_or_path, **options):
    data = load_from_config(config_for(name_or_path, **options))
    assert not any("checksum" in note for note in data.notes)
    return data


def shape(data):
    return (*data.X.shape, data.Y.shape[1])


def test_every_set_is_checked_here_and_has_its_standing():
    standing = {name: read_config(name)["standing"] for name in catalogue_names()}
    checked = {*PAPER, *REBUILT, *OTHER_SHAPES, *DEVELOPMENT, *APPLIED, *TEXT_SHAPES}
    assert set(standing) == {*checked, "digits", "nus_wide_c"}
    assert [name for name in standing if standing[name] == "paper"] == PAPER
    assert [name for name in standing if standing[name] == "rebuilt"] == list(REBUILT)
    assert {name for name in standing if standing[name] != "other"} == set(TABLE_2)


@pytest.mark.parametrize("name", PAPER)
def test_table_2_equals_the_published_one(name):
    ours, published = table_2(load(name)), dict(TABLE_2[name])
    if name == "scene":
        published["labels"] = "6"  # printed as 5, though its density is the cardinality over 6
    assert {key: round(ours[key], 3) for key in ours} == {
        key: float(published[key]) for key in ours
    }


@pytest.mark.parametrize("name", REBUILT)
def test_rebuilt_sets_have_the_published_rows_and_features(name):
    published = TABLE_2[name]
    assert shape(load(name)) == (int(published["rows"]), int(published["features"]), REBUILT[name])


@pytest.mark.parametrize("name", OTHER_SHAPES)
def test_other_sets_have_their_shapes(name):
    assert shape(load(name)) == OTHER_SHAPES[name]


@pytest.mark.parametrize("name", DEVELOPMENT)
def test_development_sets_have_their_sizes_and_positives(name):
    data = load(name)
    n_rows, n_labels = data.Y.shape
    assert (n_rows, len(data.encoder.features), n_labels, data.Y.sum()) == DEVELOPMENT[name]
    assert data.known is None
    assert data.n_train is None


@pytest.mark.parametrize("name", APPLIED)
def test_applied_sets_have_their_sizes_and_positives_and_are_cut_alike(name):
    whole = load(name, cut=False)
    n_rows, n_labels = whole.Y.shape
    assert (n_rows, len(whole.encoder.features), n_labels, whole.Y.sum()) == APPLIED[name]
    assert whole.known is None
    assert (whole.groups is not None) == (name in ("coil2000", "hiv_pi", "toxcast"))

    cut = load(name)
    assert cut.Y.shape == (min(n_rows, 4000), min(n_labels, 30))
    sample = np.sort(np.random.RandomState(0).permutation(n_rows)[:4000])
    labels = pd.DataFrame(whole.Y[sample].astype(int), columns=whole.label_names)
    assert set(cut.label_names) == set(labels.sum().nlargest(30).index)
    assert_array_equal(cut.Y, labels[cut.label_names])
    assert (cut.encoder.features == whole.encoder.features) == (name != "human_go")


def test_human_go_keeps_the_features_of_three_or_more_rows():
    whole = load("human_go", cut=False).X
    cut = load("human_go")
    assert (whole[:, whole.getnnz(axis=0) >= 3] != cut.X).nnz == 0
    published = data_directory() / "human_go" / "HumanGO.arff"
    assert (cut.encoder.read(published).X != cut.X).nnz == 0


def test_the_terms_of_a_cut_set_are_the_commonest_of_the_training_rows():
    data = load("nlupp_banking")
    names = data.encoder.fitted_to(data.table.iloc[:1400]).encoded_names()
    assert sum("characters [" in name for name in names) == 2000
    assert sum("word [" in name for name in names) <= 2000
    assert set(names) != set(data.feature_names)


@pytest.mark.parametrize("name", TEXT_SHAPES)
def test_text_sets_have_a_row_for_every_line(name, monkeypatch):
    # Words alone take a fifth of the time.
    monkeypatch.setattr("sence_bench.data.text.term_settings", lambda texts: {"word": {}})
    data = load(name)
    assert (*data.Y.shape, data.n_train) == TEXT_SHAPES[name]


def test_tox21_loads_from_its_file_as_published():
    path = data_directory() / "tox21" / "tox21.csv.gz"
    data, table = load(path, labels=12), pd.read_csv(path)
    assert data.encoder.features == data.encoder.text == ["smiles"]
    assert_array_equal(np.where(data.known, data.Y, np.nan), table.iloc[:, :12])


def test_the_recordings_of_frogs_are_groups_and_no_feature():
    assert len(set(load("frogs").groups)) == 60
    with pytest.raises(InputError, match="'RecordID' is named like an identifier"):
        load(data_directory() / "frogs" / "Frogs_MFCCs.csv", labels="Species")


@pytest.mark.parametrize(("name", "n_train"), [("scene", 1211), ("arts", 2000)])
def test_a_published_split_can_be_used(name, n_train):
    assert load(name, given_split=True).n_train == n_train


@pytest.mark.parametrize(
    ("file", "expected"),
    [("Music.arff", (592, 71, 6)), ("hierarchical-train.arff", (800, 82, 364))],
)
def test_other_dialects(format_samples, file, expected):
    assert shape(load(format_samples / file, nominal="codes")) == expected


def test_targets_that_are_missing_or_numbers(format_samples):
    assert not load(format_samples / "Music_missing_classes.arff").known.all()
    with pytest.raises(InputError, match=r"the label 'c-class' .*dataset\.negative"):
        load(format_samples / "solar_flare.arff")
    assert load(format_samples / "solar_flare.arff", negative=0).Y.shape[1] == 3


@pytest.mark.parametrize("name", ["yeast", "enron"])
def test_meka_and_mulan_give_the_same_data(format_samples, name):
    def sorted_rows(data):
        rows = np.hstack([data.X.toarray() if sparse.issparse(data.X) else data.X, data.Y])
        return rows[np.lexsort(rows.T)]

    meka = load(format_samples / f"{name.capitalize()}.arff.bz2")
    assert_array_equal(sorted_rows(meka), sorted_rows(load(name)))


def test_fingerprints_are_those_of_the_committed_results():
    path = Path(__file__).parents[2] / "results" / "sence_paper" / "folds.csv"
    with path.open(encoding="utf-8", newline="") as file:
        committed = {(row["dataset"], row["data_hash"]) for row in csv.DictReader(file)}
    assert len(committed) >= 12
    assert {(name, fingerprint(config_for(name))) for name, _ in committed} == committed
