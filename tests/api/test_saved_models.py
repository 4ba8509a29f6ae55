"""No command writes over a user's file, and a model notices another scikit-learn."""

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn

import sence_bench as sb
from sence_bench._utils.errors import InputError
from sence_bench.cli import main

pytestmark = pytest.mark.filterwarnings("ignore")
TOY = ["dataset=file", "dataset.path=toy.arff"]
TRAIN = ["train", *TOY, "algorithm=llsf"]
PREDICT = ["predict", "model=my.joblib", "rows=toy.arff"]
RELEASE = sklearn.__version__
EARLIER = "0" + RELEASE[1:]


@pytest.mark.parametrize(
    ("words", "file"),
    [
        ([*TRAIN, "model=precious.csv"], "precious.csv"),
        (["predict", *TOY, "algorithm=llsf", "rows=toy.arff"], "out/predictions.csv"),
        (["export", *TOY, "format=csv"], "out/toy.csv"),
        (["export", *TOY, "format=mat"], "out/toy.mat"),
        (["export", *TOY, "format=npz"], "out/toy.npz"),
    ],
)
def test_a_command_replaces_only_a_file_of_its_own_kind(workspace, capsys, words, file):
    assert main(words) == main(words) == 0
    workspace.write(file, "fold,score\n1,2\n")
    capsys.readouterr()
    assert main(words) == 2
    error = capsys.readouterr().err
    assert (error.count("\n"), "so it is not replaced" in error) == (1, True)
    assert (workspace.path / file).read_text() == "fold,score\n1,2\n"


def test_another_pickle_is_not_taken_for_a_model(workspace):
    joblib.dump({"best": sb.train("toy.arff", "llsf")}, "mine.joblib")
    assert main([*TRAIN, "model=mine.joblib"]) == 2


def save_as_of_an_earlier_release(model, path, *replacements):
    joblib.dump(model, path)
    content = path.read_bytes().replace(RELEASE.encode(), EARLIER.encode())
    for old, new in replacements:
        assert old in content
        content = content.replace(old, new)
    path.write_bytes(content)


def test_under_another_scikit_learn_a_model_that_gives_its_scores_is_used(workspace):
    model = sb.train("toy.arff", "llsf")
    save_as_of_an_earlier_release(model, workspace.path / "my.joblib")
    assert main(PREDICT) == 0
    found = pd.read_csv("out/predictions.csv").filter(like="P(")
    np.testing.assert_allclose(found, model.predict_proba("toy.arff"), atol=1e-5)


@pytest.mark.parametrize("fault", ["does not open", "fails", "scores have changed"])
def test_otherwise_the_error_names_both_releases(workspace, capsys, monkeypatch, fault):
    broken = {"does not open": [(b"MinMaxScaler", b"MinMaxScalex")], "fails": [(b"min_", b"mix_")]}
    model = sb.train("toy.arff", "llsf")
    save_as_of_an_earlier_release(model, workspace.path / "my.joblib", *broken.get(fault, []))
    if fault == "scores have changed":
        monkeypatch.setattr(sklearn.preprocessing.MinMaxScaler, "transform", lambda self, X: X)
        with pytest.raises(InputError, match=fault):
            joblib.load("my.joblib").predict("toy.arff")
    assert main(PREDICT) == 2
    error = capsys.readouterr().err.splitlines()[-1]
    assert all(part in error for part in (fault, RELEASE, f"pip install scikit-learn=={EARLIER}"))
    assert not (workspace.path / "out").exists()


@pytest.mark.parametrize("code", ["", "a"], ids=["no identifier", "one that repeats"])
def test_each_prediction_can_be_joined_to_its_row(workspace, code):
    frame = pd.DataFrame({"x": np.arange(40) % 7 + 0.5, "z": np.arange(40) % 3, "batch": "a"})
    frame = frame.assign(u=frame.x > 3, v=frame.z == 0)
    joblib.dump(sb.train(sb.load_dataset(frame, ["u", "v"], drop=["batch"]), "mlknn"), "my.joblib")
    workspace.write("new.csv", f"x,z,batch\n0.5,0,{code}\n,,\n6.5,1,{code}\n")
    assert main(["predict", "model=my.joblib", "rows=new.csv"]) == 0
    found = pd.read_csv("out/predictions.csv", index_col="row")
    assert found.loc[[1, 3], "u"].tolist() == [0, 1]
    assert joblib.load("my.joblib").predict("new.csv").loc[[0, 2], "u"].tolist() == [0, 1]
