import csv
import pickle
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import sence_bench as sb
from sence_bench._utils.errors import InputError
from sence_bench.cli import main
from sence_bench.model import trained
from sence_bench.model.calibration import fit_sigmoids
from sence_bench.results.records import Store
from tests.algorithms.configs import METHODS, build

TAGS = ["=1+1", "cold", "wet"]


def table(n_rows=90, seed=0):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": [f"r{seed}-{row:03}" for row in range(n_rows)],
            "heat": generator.normal(10, 8, n_rows).round(1),
            "rain": pd.array(generator.integers(0, 9, n_rows), dtype="Int64"),
            "soil": pd.Categorical(generator.choice(["clay", "sand", "peat"], n_rows)),
            "shade": generator.random(n_rows) < 0.5,
        }
    )
    noise = generator.normal(size=(n_rows, 3))
    Y = np.column_stack([frame.soil == "peat", frame.heat < 8, frame.rain > 4]) + 0.4 * noise > 0.5
    frame["tags"] = [[tag for tag, has in zip(TAGS, row, strict=True) if has] for row in Y]
    frame.loc[::11, "rain"] = pd.NA
    return frame


@pytest.fixture(scope="module")
def data():
    with warnings.catch_warnings(record=True):
        return sb.load_dataset(table(), labels="tags", drop=["id"])


@pytest.fixture
def new():
    return table(12, seed=1).drop(columns="tags").set_index(np.arange(100, 112)).fillna({"rain": 2})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        ("lift", {}),
        ("wrap", {"scaling": "standard"}),
        ("mlknn", {"algorithm.tuning.grid.n_neighbors": [3, 9]}),
        (RandomForestClassifier(5), {}),
    ],
)
def test_training_on_a_folds_rows_gives_its_stored_scores(workspace, data, algorithm, settings):
    folds = sb.benchmark(data, [algorithm], settings={"cv.folds": 2, **settings}).folds
    for fold, key in enumerate(folds["record"]):
        record = Store(workspace.path / "out/records").read(key)
        rows = np.delete(np.arange(90), record.test_rows)
        seed = {"random_state": record.meta["random_state"]} if fold else {}
        part = replace(data, X=data.X[rows], Y=data.Y[rows])
        model = sb.train(part, algorithm, settings=settings, **seed)
        with pytest.warns(UserWarning, match="missing|ignored"):  # noqa: PT031
            scores = model.decision_function(table().iloc[record.test_rows])
            labels = model.predict(table().iloc[record.test_rows])
        np.testing.assert_array_equal(scores, record.scores)
        np.testing.assert_array_equal(labels, record.predictions)
        assert model.best_params_ == record.meta["tuned"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [name for name in METHODS if not build(name)._extra])
def test_with_every_method_a_row_alone_gets_what_it_gets_among_others(data, new, name):
    model = sb.train(data, name)
    for method in (model.decision_function, model.predict_proba):
        together = method(new)
        alone = pd.concat([method(new.iloc[[row]]) for row in (7, 2)])
        pd.testing.assert_frame_equal(alone, together.iloc[[7, 2]], atol=1e-3)
    assert together.stack().between(0, 1).all()


def test_columns_are_matched_by_name(data, new):
    model = sb.train(data, "lift")
    expected = model.predict_proba(new)
    assert (list(expected.columns), list(expected.index)) == (TAGS, list(new.index))
    pd.testing.assert_frame_equal(model.predict_proba(new[new.columns[::-1]]), expected)
    fewer = new[new.soil != "clay"].astype({"soil": str})
    pd.testing.assert_frame_equal(model.predict_proba(fewer), expected.loc[fewer.index], atol=1e-4)
    odd = new.astype({"soil": str, "heat": float}).assign(extra=1)
    odd.loc[100, "soil"], odd.loc[101, "heat"] = "rock", np.nan
    with pytest.warns(UserWarning, match="extra|rock|missing") as notes:
        pd.testing.assert_frame_equal(model.predict_proba(odd)[2:], expected[2:])
    assert len(notes) == 3
    with pytest.raises(InputError, match="'rain'"):
        model.predict(new.drop(columns="rain"))


def test_blocks_change_nothing_and_repeat_no_note(data, monkeypatch):
    model, rows = sb.train(data, "kernel_ridge"), table(2500, seed=2).drop(columns="tags")
    with pytest.warns(UserWarning, match="missing"):
        expected = model.predict_proba(rows)
    monkeypatch.setattr(trained, "_BLOCK_CELLS", 1)
    with pytest.warns(UserWarning, match="in rows 0 to 1,023, and perhaps later: missing") as notes:
        pd.testing.assert_frame_equal(model.predict_proba(rows), expected, atol=1e-4)
    assert len(notes) == 1


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:missing|ignored")
def test_it_is_an_ordinary_estimator(data, new):
    np.random.seed(5)  # noqa: NPY002
    model = sb.train(data, "llsf")
    assert np.random.random() == np.random.RandomState(5).random()  # noqa: NPY002
    expected = model.predict_proba(new)
    for copy in (pickle.loads(pickle.dumps(model)), clone(model).fit(table(), data.Y)):
        pd.testing.assert_frame_equal(copy.predict_proba(new), expected)
    for scoring in ("roc_auc", "f1_micro", "average_precision"):
        assert cross_val_score(model, table(), data.Y, scoring=scoring, cv=2).min() > 0.5


@pytest.mark.filterwarnings("ignore:missing|ignored")
def test_score_and_fit_match_the_labels_by_name(data):
    model, y = sb.train(data, "llsf"), pd.DataFrame(data.Y, columns=TAGS)
    expected = model.score(table(), data.Y)
    assert model.score(table(), y[TAGS[::-1]]) == expected
    sparse_y = y[TAGS[::-1]].astype(pd.SparseDtype(int, 0))
    assert clone(model).fit(table(), sparse_y).score(table(), sparse.csr_matrix(y)) == expected


@pytest.mark.filterwarnings("error")
def test_scikit_learns_pandas_output_changes_nothing(data, new):
    rows, model = new.drop(columns="id"), sb.train(data, "llsf")
    with config_context(transform_output="pandas"):
        found, later = model.predict_proba(rows), sb.train(data, "llsf")
    pd.testing.assert_frame_equal(found, later.predict_proba(rows))


def test_a_sigmoid_never_reverses_the_scores_and_ignores_labels_left_out_of_a_fit():
    y = np.arange(200) % 4 == 0
    noisy = y + np.random.default_rng(0).normal(size=200)
    scores = np.column_stack([noisy, -noisy, np.ones(200), np.r_[-1e30, 1e6 * noisy[1:]]])
    slopes, offsets = fit_sigmoids(scores, np.tile(y[:, None], 4))
    assert slopes[0] == pytest.approx(1, abs=0.4)
    assert 0 < slopes[1] < 0.01
    assert slopes[2:].tolist() == [0, pytest.approx(slopes[0] / 1e6, rel=0.05)]
    assert offsets[1:3] == pytest.approx(np.log(1 / 3), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["sence", "wrap"])
@pytest.mark.parametrize("name", ["emotions", "scene", "yeast"])
def test_probabilities_beat_the_frequencies_and_have_the_right_mean(real_data, name, algorithm):
    data = sb.load_dataset(name)
    test, rows = np.split(np.random.default_rng(0).permutation(len(data.Y)), [len(data.Y) // 3])
    model = sb.train(replace(data, X=data.X[rows], Y=data.Y[rows]), algorithm)
    chances, truth = model.predict_proba(data.X[test]).to_numpy(), data.Y[test]
    assert ((chances - truth) ** 2).mean() < ((data.Y[rows].mean(axis=0) - truth) ** 2).mean()
    assert abs(chances.mean() - truth.mean()) < 0.02


@pytest.mark.slow
def test_thresholds_raise_macro_f1_on_new_rows(real_data):
    data = sb.load_dataset("yeast")
    part = replace(data, X=data.X[:800], Y=data.Y[:800])
    plain, tuned = (
        f1_score(
            data.Y[800:],
            sb.train(part, "wrap", thresholds=how).predict(data.X[800:]),
            average="macro",
        )
        for how in (None, "f1")
    )
    assert tuned > plain + 0.05


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"thresholds": "auc"}, "thresholds must be one of"),
        ({"settings": {"cv.folds": 3}}, "no effect on one model"),
        ({"settings": {"seed": [0, 1]}}, "one value for each setting"),
    ],
)
def test_a_mistake_is_named(data, options, message):
    with pytest.raises(InputError, match=message):
        sb.train(data, "llsf", **options)


def predict(workspace, new, *words):
    table().assign(tags=table().tags.str.join(";")).to_csv("my.csv", index=False)
    new.to_csv("new.csv", index=False)
    data = ["dataset=file", "dataset.path=my.csv", "dataset.labels=tags", "dataset.drop=[id]"]
    return main(["predict", *data, "algorithm=lift", "rows=new.csv", *words])


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_the_command_keeps_identifiers_as_text_and_agrees_with_python(workspace, new):
    assert predict(workspace, new.assign(id=["=1+1", "007", *new.id[2:]]), "thresholds=f1") == 0
    with (workspace.path / "out/predictions.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["id", "'=1+1", "cold", "wet", "P(=1+1)", "P(cold)", "P(wet)"]
    assert [row[0] for row in rows[:3]] == ["'=1+1", "007", "r1-002"]
    model = sb.train(sb.load_dataset("my.csv", "tags", drop=["id"]), "lift", thresholds="f1")
    expected = np.hstack([model.predict("new.csv"), model.predict_proba("new.csv")])
    np.testing.assert_allclose(np.array(rows)[:, 1:].astype(float), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rows=absent.csv", "no such file"),
        ("rows=", "rows=new.csv"),
        ("rows=toy.arff", "'heat'"),
        ("rows.encoding=nonsense", "encoding"),
        ("algorithm=lift,llsf", "one method"),
        ("n_jobs=2", "no effect on one model"),
    ],
)
def test_the_command_names_a_mistake_in_one_line(workspace, new, capsys, words, message):
    assert predict(workspace, new, words) == 2
    error = capsys.readouterr().err
    assert (error.count("\n"), message in error) == (1, True)
    assert not (workspace.path / "out").exists()


@pytest.mark.parametrize("key", ["rows", "dataset.path", "dataset.labels"])
def test_the_command_writes_over_none_of_its_inputs(workspace, capsys, key):
    features = "x,z\n" + "".join(f"{row % 7}.5,{row % 3}\n" for row in range(20))
    labels = "a,b\n" + "0,1\n1,0\n" * 10
    files = {"rows": "new.csv", "dataset.path": "x.csv", "dataset.labels": "y.csv"}
    files[key] = "out/predictions.csv"
    for name, text in zip(files.values(), [features, features, labels], strict=True):
        workspace.write(name, text)
    before = (workspace.path / files[key]).read_text()
    words = [f"{key}={name}" for key, name in files.items()]
    assert main(["predict", "dataset=file", "algorithm=llsf", *words]) == 2
    assert "would be overwritten" in capsys.readouterr().err
    assert (workspace.path / files[key]).read_text() == before


@pytest.mark.filterwarnings("ignore:missing|ignored")
def test_fit_leaves_out_labels_that_are_nan_or_outside_the_mask(data, new):
    known = np.random.default_rng(0).random(data.Y.shape) < 0.6
    model = sb.train(replace(data, known=known), "logistic")
    expected = model.predict_proba(new)
    with_gaps = pd.DataFrame(data.Y, columns=TAGS).where(known)
    for y, mask in [(with_gaps, None), (with_gaps.astype("boolean"), None), (data.Y, known)]:
        refitted = clone(model).fit(table(), y, known=mask)
        pd.testing.assert_frame_equal(refitted.predict_proba(new), expected)
    assert model.score(table(), model.predict(table()).where(known)) == 1
    with pytest.raises(InputError, match="cannot leave out; train it on them as 0 with unknown="):
        sb.train(data, "llsf").fit(table(), with_gaps)


@pytest.mark.filterwarnings("ignore:missing|ignored")
def test_fit_and_score_match_the_rows_by_index(data, new):
    model = sb.train(data, "llsf")
    frame = table().set_index(np.arange(100, 190))
    y = pd.DataFrame(data.Y, frame.index, TAGS)
    assert model.score(frame, y[::-1]) == model.score(frame, y)
    refitted = clone(model).fit(frame, y[::-1])
    pd.testing.assert_frame_equal(refitted.predict_proba(new), model.predict_proba(new))


@pytest.mark.filterwarnings("ignore")
def test_a_pipeline_or_a_search_gets_the_scaling_of_its_first_method(real_data, workspace):
    workspace.write(
        "conf/algorithm/piped.yaml",
        "_target_: sklearn.pipeline.make_pipeline\n_args_: [{_target_: sence_bench.LLSF}]\n",
    )
    search = GridSearchCV(make_pipeline(sb.LLSF()), {"llsf__alpha": [0.5]}, cv=2)
    methods = {
        "bare": sb.LLSF(),
        "pipe": make_pipeline(sb.LLSF()),
        "search": search,
        "file": "piped",
    }
    settings = {"cv.first_folds": 1, "recheck": False}
    folds = sb.benchmark("yeast", methods, settings=settings, config_dir="conf").folds
    assert folds["scaling"].tolist() == ["minmax"] * 4
    assert folds["average_precision"].nunique() == 1
