import joblib
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from sence_bench.cli import main
from sence_bench.model import trained

TRAIN = "train", "--config-dir", "conf", "dataset=toy", "algorithm=toy"


@pytest.fixture
def saved(workspace):
    assert main([*TRAIN, "thresholds=f1", "model=models/my.joblib"]) == 0
    return workspace.path / "models/my.joblib"


@pytest.mark.slow
def test_a_saved_model_predicts_without_a_fit_what_a_fresh_one_does(workspace, saved, capsys):
    main(["predict", *TRAIN[1:], "thresholds=f1", "rows=toy.arff", "output=fresh"])
    n_fits = len(workspace.fit_pids())
    assert main(["predict", f"model={saved}", "rows=toy.arff"]) == 0
    assert len(workspace.fit_pids()) == n_fits
    assert pd.read_csv("out/predictions.csv").equals(pd.read_csv("fresh/predictions.csv"))
    predicted = pd.read_csv("out/predictions.csv")[["y0", "y1", "y2"]].sum(axis=1).mean()
    assert f"Labels per row: {predicted:.2f} predicted, 1." in capsys.readouterr().out
    assert joblib.load(saved).format_version == 2


def test_a_fit_that_fails_leaves_the_earlier_model(workspace, saved):
    before = saved.read_bytes()
    assert main([*TRAIN, "algorithm.fault=1/0", f"model={saved}"]) == 2
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([*TRAIN], "model=my.joblib"),
        ([*TRAIN, "model=toy.arff"], "would be overwritten"),
        ([*TRAIN, "model=conf"], "is a directory"),
        (["predict", "model=absent", "rows=toy.arff"], "no such file"),
        (["predict", "model=toy.arff", "rows=toy.arff"], "not a saved model"),
        (["predict", "model=tree.joblib", "rows=toy.arff"], "holds a DecisionTreeClassifier"),
        (["predict", "model=tree.joblib", "rows=toy.arff", "scaling=none"], "used as it is"),
    ],
)
def test_a_mistake_is_named_in_one_line(workspace, capsys, words, message):
    joblib.dump(DecisionTreeClassifier(), "tree.joblib")
    assert main(words) == 2
    error = capsys.readouterr().err
    assert (error.count("\n"), message in error, workspace.fit_pids()) == (1, True, [])


def test_a_model_of_a_later_format_is_refused(saved, monkeypatch, capsys):
    monkeypatch.setattr(trained, "FORMAT_VERSION", 0)
    assert main(["predict", f"model={saved}", "rows=toy.arff"]) == 2
    assert "has format 2, and this release reads up to 0" in capsys.readouterr().err
