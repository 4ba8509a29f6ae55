"""Every option with every kind of source: it changes the result as it should, or is refused."""

import hashlib
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from sence_bench import load_dataset
from sence_bench._utils.errors import InputError
from sence_bench.data.loading import load_from_config
from sence_bench.data.recipe import Recipe

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

X = pd.DataFrame(
    {
        "feature_1": [0.5, 2.25, 1.75, 3.5, 0.25, 2.75],
        "feature_2": [1.5, 0.25, 4.75, 2.5, 3.25, 0.75],
        "feature_3": [2, 0, 1, 0, 2, 1],
        "feature_4": [1, 0, 0, 1, 1, 0],
    }
)
Y = pd.DataFrame({"label_1": [1, 0, 1, 1, 0, 1], "label_2": [0, 1, 1, 0, 0, 0]})
OTHER_X = X.assign(feature_1=X.feature_1 + 100, feature_2=X.feature_2 - 100)

TABLES = {"csv", "xlsx", "parquet", "jsonl", "arff", "frame", "catalogue"}
MATRICES = {"mat", "npz"}
FILES = (TABLES | MATRICES | {"svm"}) - {"frame", "catalogue"}
READ = FILES | {"frame", "catalogue"}
# The sources for each layout of the labels: as columns, as tags, or in a second file.
LAYOUTS = {
    "columns": READ | {"built_in"},
    "tags": {"csv", "jsonl", "frame"},
    "file": {"csv", "npz", "frame"},
}
# Where a refusal names the option in other words.
WORDING = {
    "test_path": "test_(path|labels)",
    "files": "catalogue|files",
    "given_split": "given.split",
}


@dataclass
class Source:
    """Saves features and labels in one way, and loads them."""

    kind: str
    layout: str
    folder: Path
    fetched_from: str = ""

    @cached_property
    def plain(self):
        return self.load()

    def fetch(self, url, name, sha256):
        self.fetched_from = url
        return self.folder / name

    def load(self, X=X, Y=Y, style=None, **options):
        if self.kind == "built_in":
            return load_dataset("digits", **options)
        labels = {"columns": list(Y), "tags": "tags"}.get(self.layout) or self.labels_file(Y)
        options = {"labels": labels} | options
        if self.kind == "frame":
            return load_dataset(self.table(X, Y, **(style or {})), **options)
        path = self.save(X, Y, **(style or {}))
        config = {"files": [entry(path)]} if self.kind == "catalogue" else {"path": path}
        return load_from_config(config | options)

    def labels_file(self, Y):
        """In NumPy's format, which takes no option, so that each must act on the main file."""
        path = self.folder / f"{digest(Y)}.npy"
        if not path.exists():
            np.save(path, Y.to_numpy(float))
        return path

    def table(self, X, Y, tags=None, **_):
        if self.layout == "tags":
            joined = ["|".join(Y.columns[row == 1]) for row in Y.to_numpy()]
            return X.assign(tags=tags or joined)
        return X if self.layout == "file" else pd.concat([X, Y], axis=1)

    def save(self, X=X, Y=Y, **style):
        suffix = "csv" if self.kind in ("frame", "catalogue", "built_in") else self.kind
        path = self.folder / f"{digest(self.layout, X, Y, style)}.{suffix}"
        if path.exists():
            return path
        if suffix in TABLES:
            save_table(self.table(X, Y, **style), path, **style)
        else:  # a matrix has no room for words
            numbers = X.select_dtypes("number").to_numpy(float)
            save_matrices(numbers, None if self.layout == "file" else Y.to_numpy(), path, **style)
        return path


def digest(*values):
    plain = [v.to_dict("list") if isinstance(v, pd.DataFrame) else v for v in values]
    return hashlib.sha256(repr(plain).encode()).hexdigest()[:12]


def entry(path):
    return {"file": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


def save_table(table, path, encoding="utf-8", second_sheet=False, **_):
    if path.suffix == ".csv":
        table.to_csv(path, index=False, encoding=encoding)
    elif path.suffix == ".xlsx":
        with pd.ExcelWriter(path) as workbook:
            table.to_excel(workbook, index=False)
            if second_sheet:
                table.assign(**OTHER_X).to_excel(workbook, sheet_name="other", index=False)
    elif path.suffix == ".parquet":
        table.to_parquet(path)
    elif path.suffix == ".jsonl":
        path.write_text(table.to_json(orient="records", lines=True), encoding=encoding)
    else:
        lines = ["@relation rows"]
        for name, column in table.items():
            kind = "real"
            if column.dtype.kind not in "if":
                kind = "{" + ",".join(map(repr, column.unique())) + "}"
            lines.append(f"@attribute {name} {kind}")
        lines.append("@data")
        for row in table.astype(object).to_numpy():
            lines.append(",".join("?" if pd.isna(cell) else repr(cell) for cell in row))
        path.write_text("\n".join(lines), encoding=encoding)


def save_matrices(X, Y, path, encoding="utf-8", other=None, **_):
    if path.suffix == ".svm":
        lines = []
        for features, flags in zip(X, Y, strict=True):
            labels = ",".join(map(str, np.flatnonzero(flags == 1) + 1))
            pairs = [f"{index}:{value}" for index, value in enumerate(features, 1)]
            lines.append(" ".join([labels, *pairs]))
        path.write_text("\n".join(lines), encoding=encoding)
        return
    variables = {"X": X} if Y is None else {"X": X, "Y": Y}
    if other:
        variables |= {f"{name}{other}": matrix for name, matrix in variables.items()}
        variables[f"X{other}"] = OTHER_X.to_numpy()
    if path.suffix == ".mat":
        savemat(path, variables)
    else:
        np.savez(path, **variables)


def embed_as_ones(texts, model):
    return np.ones((len(texts), 2))


def first_feature(data):
    return sparse.csr_matrix(data.X)[:, 0].toarray().ravel().tolist()


# For each option: a function that loads a source with it and checks the effect, and the kinds of
# source and layouts of labels that take it. All others must refuse it.
CASES = {}


def taken_by(kinds, layouts=LAYOUTS):
    def register(check):
        CASES[check.__name__.removeprefix("check_")] = check, kinds, layouts
        return check

    return register


@taken_by(FILES)
def check_path(source):
    assert first_feature(source.load(path=source.save(OTHER_X))) == list(OTHER_X.feature_1)


@taken_by(READ, ["columns", "tags"])
def check_test_path(source):
    data = source.load(test_path=source.save(OTHER_X))
    assert (data.n_train, first_feature(data)[6:]) == (6, list(OTHER_X.feature_1))


@taken_by(READ, ["file"])
def check_test_labels(source):
    data = source.load(test_path=source.save(OTHER_X), test_labels=source.labels_file(1 - Y))
    assert data.Y[6:].tolist() == (1 - Y).to_numpy().tolist()


@taken_by({"catalogue"})
def check_url(source):
    source.load(url="https://mirror.example")
    assert source.fetched_from == "https://mirror.example"


@taken_by({"catalogue"})
def check_files(source):
    data = source.load(files=[entry(source.save(OTHER_X))])
    assert first_feature(data) == list(OTHER_X.feature_1)


@taken_by(set())
def check_own_copy(source):
    source.load(own_copy="mine")


@taken_by(set())
def check_prepared_by(source):
    source.load(prepared_by="mine")


@taken_by({"catalogue"})
def check_cut(source):
    rare = source.save(X.assign(feature_4=[0, 0, 1, 0, 1, 0]))
    options = {"files": [entry(rare)]} if source.kind == "catalogue" else {}
    assert "feature_4" not in source.load(cut=True, **options).feature_names


@taken_by({"built_in"})
def check_built_in(source):
    assert source.load(built_in="digits").Y.shape == (899, 10)


@taken_by(READ)
def check_labels(source):
    choice = source.labels_file(Y[["label_2"]]) if source.layout == "file" else ["feature_4"]
    expected = Y.label_2 if source.layout == "file" else X.feature_4
    assert source.load(labels=choice).Y.T.tolist() == [list(expected)]


@taken_by(READ, ["tags"])
def check_tag_separator(source):
    data = source.load(style={"tags": ["a/b", "a", "b"] * 2}, tag_separator="/")
    assert (data.label_names, data.Y[0].tolist()) == (["a", "b"], [1, 1])


@taken_by(READ, ["tags"])
def check_tag_names(source):
    data = source.load(style={"tags": ["0|1", "0", "1"] * 2}, tag_names=["oak", "elm"])
    assert (data.label_names, data.Y[1].tolist()) == (["oak", "elm"], [1, 0])


@taken_by(READ - {"svm"}, ["columns", "file"])
def check_negative(source):
    values = Y.replace(0, 5)
    assert source.load(Y=values, negative=[5]).Y.tolist() == Y.to_numpy().tolist()


@taken_by(READ - {"svm"})
def check_unknown(source):
    values = Y.assign(label_1=[9, 0, 1, 1, 0, 1])
    data = source.load(Y=values, style={"tags": ["9", *["a|b"] * 5]}, unknown=[9])
    assert data.known[:, 0].tolist() == [False, *[True] * 5]


@taken_by(READ - {"svm"})
def check_blanks(source):
    values = Y.assign(label_1=[1, 1, 1, 1, np.nan, 1])
    assert source.load(Y=values, blanks="negative").known is None
    assert np.flatnonzero(~source.load(Y=values, blanks="unknown").known[:, 0]).tolist() == [4]


@taken_by(READ)
def check_features(source):
    assert source.load(features=["feature_2"]).feature_names == ["feature_2"]


@taken_by(READ)
def check_text(source):
    data = source.load(text=["feature_3"])
    assert data.table["feature_3"].tolist() == list(map(str, X.feature_3))
    assert "tfidf" in data.encoder.column_kinds()


@taken_by(READ)
def check_embed(source):
    assert "embedding" in source.load(text=["feature_3"], embed="any").encoder.column_kinds()


@taken_by(READ)
def check_drop(source):
    assert source.load(drop=["feature_1"]).feature_names == list(X)[1:]


@taken_by(READ)
def check_keep(source):
    counted = pd.concat([X, OTHER_X], ignore_index=True).assign(feature_1=range(1, 13))
    twice = pd.concat([Y, Y], ignore_index=True)
    assert first_feature(source.load(counted, twice, keep=["feature_1"])) == list(range(1, 13))


@taken_by(READ)
def check_groups(source):
    data = source.load(groups="feature_3")
    assert pd.factorize(data.groups)[0].tolist() == [0, 1, 2, 1, 0, 2]
    assert "feature_3" not in data.feature_names


@taken_by(READ)
def check_time(source):
    data = source.load(time="feature_2")
    assert data.times.argsort().tolist() == X.feature_2.argsort().tolist()
    assert "feature_2" not in data.feature_names


@taken_by(TABLES)
def check_nominal(source):
    data = source.load(X.assign(tree=["oak", "elm", "ash"] * 2), nominal="codes")
    assert data.feature_names == [*X, "tree"]


@taken_by({"csv", "jsonl", "arff", "svm", "catalogue"})
def check_encoding(source):
    data = source.load(style={"encoding": "utf-16"}, encoding="utf-16")
    assert first_feature(data) == list(X.feature_1)


@taken_by({"csv", "xlsx", "catalogue"})
def check_header(source):
    """A header of numbers is a row of data, unless the option says otherwise."""
    years = [2001, 2002, 2003, 2004]
    data = source.load(X.set_axis(years, axis=1), header=True)
    assert data.feature_names == list(map(str, years))


@taken_by({"csv", "xlsx", "catalogue"})
def check_decimal(source):
    data = source.load(X[["feature_3"]].assign(size=["1,250", "2,500"] * 3), decimal="comma")
    assert data.X[:2, 1].tolist() == [1.25, 2.5]


@taken_by({"csv", "catalogue"})
def check_multiline(source):
    """Each line of the first cell has as many commas as a row."""
    commas = "," * len(source.table(X, Y).columns)
    notes = X.assign(note=["plain"] * 6)[["note", *X]]
    notes.loc[0, "note"] = f"a{commas}\nb"
    assert source.load(notes, text="note", multiline=True).table["note"][0] == f"a{commas}\nb"
    with pytest.raises(InputError, match="multiline=true"):
        source.load(notes, text="note")


@taken_by({"xlsx"})
def check_sheet(source):
    data = source.load(style={"second_sheet": True}, sheet="other")
    assert first_feature(data) == list(OTHER_X.feature_1)


@taken_by(MATRICES)
def check_variables(source):
    names = ["X2"] if source.layout == "file" else ["X2", "Y2"]
    data = source.load(style={"other": "2"}, variables=names)
    assert first_feature(data) == list(OTHER_X.feature_1)


@taken_by(MATRICES | {"catalogue"}, ["columns", "tags"])
def check_given_split(source):
    parts = {}
    if source.kind == "catalogue":
        parts["files"] = [entry(source.save()), entry(source.save(OTHER_X))]
    style = {} if source.layout == "file" else {"other": "t"}  # a second part, Xt and Yt
    assert source.load(style=style, given_split=True, **parts).n_train == 6


@taken_by(READ | {"built_in"})
def check_drop_labels(source):
    first, *others = source.plain.label_names
    assert source.load(drop_labels=[first]).label_names == others


@taken_by(READ | {"built_in"})
def check_min_positives(source):
    most = int(source.plain.Y.sum(axis=0).max())
    assert set(source.load(min_positives=most).Y.sum(axis=0)) == {most}


@taken_by(READ | {"built_in"})
def check_drop_unlabelled(source):
    first, *_ = source.plain.label_names
    data = source.load(drop_labels=[first], drop_unlabelled=True)
    assert len(data.Y) == source.plain.Y[:, 1:].any(axis=1).sum() < len(source.plain.Y)


@taken_by(READ | {"built_in"})
def check_sample(source):
    assert len(source.load(sample=4).Y) == 4


@taken_by(READ | {"built_in"})
def check_pca_variance(source):
    assert source.load(pca_variance=0.01).feature_names == ["pc_1"]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    pytest.importorskip("openpyxl")
    pytest.importorskip("pyarrow")
    folder = tmp_path_factory.mktemp("sources")
    return [Source(kind, layout, folder) for layout in LAYOUTS for kind in sorted(LAYOUTS[layout])]


@pytest.mark.parametrize("key", [option.name for option in fields(Recipe)])
def test_each_source_honours_the_option_or_refuses_it_in_one_line(key, sources, monkeypatch):
    check, kinds, layouts = CASES[key]
    monkeypatch.setattr("sence_bench.data.text.embeddings", embed_as_ones)
    for source in sources:
        monkeypatch.setattr("sence_bench.data.files.fetch", source.fetch)
        print(source.kind, source.layout)  # pytest shows which source failed
        if source.kind in kinds and source.layout in layouts:
            check(source)
        else:
            with pytest.raises(InputError, match=rf"\A.*({WORDING.get(key, key)}).*\Z"):
                check(source)
