"""A user's program, written for this release. Run as a script, it wrote the files beside it."""

import json
from importlib.metadata import version
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier

import sence_bench as sb

HERE = Path(__file__).parent
X, Y = np.hsplit(np.loadtxt(HERE / "headless.csv", delimiter=","), [5])
X_NEW = np.loadtxt(HERE / "headless_new.csv", delimiter=",")
NAMES = {"feature_names": list("vwxyz"), "label_names": list("abc")}


def frame(name):
    return pd.read_csv(HERE / name).fillna({"tags": ""}).astype({"size": "category"})


def estimators():
    small = {
        "BOOMER": {"max_rules": 5},
        "ECC": {"n_chains": 2},
        "ForestPerLabel": {"n_estimators": 3},
        "LOOStackForest": {},
        "LightGBM": {"max_rounds": 3, "min_child_samples": 5},
        "RandomForest": {"n_estimators": 3},
    }
    others = "CLR KernelRidge LIFT LIFTACE LLRD LLSF LOOStack LPLC ML2 MLFE MLkNN MLSF MSVR RAkEL"
    for name in [*small, *others.split(), "RELIAB", "SENCE", "SENCEG", "SENCEK", "WRAP"]:
        model = getattr(sb, name)(**small.get(name, {}))
        if "random_state" in model.get_params():
            model.set_params(random_state=0)
        yield name, model


def trained():
    table = sb.load_dataset(frame("songs.csv"), labels="tags")
    codes = sb.load_dataset(frame("songs.csv"), labels="tags", nominal="codes")
    words = sb.Dataset("words", sparse.csr_matrix(X * (X > 0.5)), Y.astype(int), **NAMES)
    logistic = MultiOutputClassifier(LogisticRegression(C=10))
    grid = {"algorithm.tuning": {"grid": {"n_neighbors": [3, 9]}, "folds": 2}}
    songs = {"dataset.path": str(HERE / "songs.csv")}
    return {
        "frame": sb.train(table, "loo_stack"),
        "file": sb.train(sb.load_dataset(HERE / "songs.csv", labels="tags"), "mlknn"),
        "thresholds": sb.train(table, "mlknn", thresholds="f1"),
        "sigmoids": sb.train(table, "llsf", settings={"scaling": "standard"}),
        "tuned": sb.train(table, "mlknn", settings=grid),
        "instance": sb.train(table, logistic),
        "own_instance": sb.train(table, sb.LIFT(ratio=0.2)),
        "yaml": sb.train(table, "binary_relevance", settings={"base_learner": "cart"}),
        "codes": sb.train(codes, "kernel_ridge"),
        "sparse": sb.train(words, "llsf"),
        "pca": sb.train("reduced", "kernel_ridge", settings=songs, config_dir=HERE / "conf"),
        "headless": sb.train(sb.load_dataset(HERE / "headless.csv", labels=-3), "kernel_ridge"),
    }


def new_rows(name):
    """For each saved model, by the name of its file."""
    if name[0].isupper():
        return X_NEW
    others = {
        "file": HERE / "songs_new.csv",
        "sparse": sparse.csr_matrix(X_NEW * (X_NEW > 0.5)),
        "headless": HERE / "headless_new.csv",
    }
    return others.get(name, frame("songs_new.csv"))


def outputs(name, model):
    functions = [f for f in ("predict", "predict_proba", "decision_function") if hasattr(model, f)]
    return {f: np.asarray(getattr(model, f)(new_rows(name))).round(9).tolist() for f in functions}


def benchmark(output):
    table = sb.load_dataset(HERE / "songs.csv", labels="tags")
    plain = sb.load_dataset(HERE / "headless.csv", labels=-3)
    algorithms = {"Ours": sb.KernelRidge(), "ML-kNN": "mlknn"}
    return sb.benchmark([table, plain], algorithms, settings={"cv.folds": 2}, output=output)


if __name__ == "__main__":
    models = {name: model.fit(X, Y.astype(int)) for name, model in estimators()} | trained()
    (HERE / "models").mkdir()
    for name, model in models.items():
        joblib.dump(model, HERE / "models" / f"{name}.joblib", compress=("xz", 9))
    joblib.dump(sb.load_dataset(HERE / "songs.csv", labels="tags"), HERE / "dataset.joblib")
    results = benchmark(HERE / "out")
    expected = {
        "names": sb.__all__,
        "versions": {name: version(name) for name in ("numpy", "pandas", "scikit-learn", "scipy")},
        "outputs": {name: outputs(name, model) for name, model in models.items()},
        "means": results.means().round(9).to_csv(),
        "ranks": results.ranks().to_csv(),
    }
    (HERE / "program.json").write_text(json.dumps(expected) + "\n")
