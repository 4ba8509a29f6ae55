"""A user's program, written for this release. Run as a script, it wrote the files beside it."""

import json
from importlib.metadata import version
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier

import sence_bench as sb

HERE = Path(__file__).parent
LABELS = ["billing", "outage", "urgent"]
WITHOUT_TEXT = ["age", "amount", "channel"]


def tickets(n_rows, seed):
    """Made-up support tickets: a text, a category, two numbers (one with gaps) and three labels."""
    generator = np.random.default_rng(seed)
    filler = ["please", "help", "since", "today", "again", "our", "office", "thanks", "team", "the"]
    cues = ["invoice", "offline", "quickly"]
    Y = generator.random((n_rows, 3)) < 0.4
    texts = []
    for labels in Y:
        words = [*generator.choice(filler, 7), *np.compress(labels, cues)]
        texts.append(" ".join(generator.permutation(words)))
    table = pd.DataFrame({"message": texts})
    table["age"] = (generator.normal(size=n_rows) + 2 * Y[:, 1]).round(2)
    table["amount"] = (generator.normal(size=n_rows) + 2 * Y[:, 0]).round(2)
    table.loc[::7, "amount"] = np.nan
    table["channel"] = np.where(Y[:, 2], "phone", generator.choice(["mail", "chat"], n_rows))
    table[LABELS] = Y.astype(int)
    return table


def trained():
    table = pd.read_csv(HERE / "tickets.csv")
    text = sb.load_dataset(table, labels=LABELS, text="message")
    plain = sb.load_dataset(table[WITHOUT_TEXT + LABELS], labels=LABELS)
    constant = sb.load_dataset(table[WITHOUT_TEXT + LABELS].assign(urgent=0), labels=LABELS)
    logistic = MultiOutputClassifier(LogisticRegression())
    members = [sb.KernelRidge(), KNeighborsClassifier(), logistic]
    grid = {"algorithm.tuning": {"grid": {"n_neighbors": [3, 9]}, "folds": 2}}
    return {
        "ensemble": sb.train(plain, "ensemble"),
        "ensemble_text": sb.train(text, "ensemble"),
        "ensemble_members": sb.train(constant, sb.Ensemble(members)),
        "lightgbm": sb.train(plain, "lightgbm", settings={"algorithm.max_rounds": 5}),
        "extra_trees": sb.train(plain, "extra_trees", settings={"algorithm.n_estimators": 3}),
        "tuned": sb.train(plain, "mlknn", settings=grid),
        "thresholds_scores": sb.train(plain, "llsf", thresholds="f1"),
        "thresholds_probabilities": sb.train(text, "loo_stack", thresholds="f1"),
        "instance": sb.train(constant, logistic),
    }


def outputs(model):
    rows = pd.read_csv(HERE / "tickets_new.csv")
    functions = "predict", "predict_proba", "decision_function"
    return {f: np.asarray(getattr(model, f)(rows)).round(9).tolist() for f in functions}


if __name__ == "__main__":
    tickets(40, seed=0).to_csv(HERE / "tickets.csv", index=False)
    tickets(4, seed=1).drop(columns=LABELS).to_csv(HERE / "tickets_new.csv", index=False)
    models = trained()
    (HERE / "models").mkdir()
    for name, model in models.items():
        joblib.dump(model, HERE / "models" / f"{name}.joblib", compress=("xz", 9))
    expected = {
        "names": sb.__all__,
        "versions": {name: version(name) for name in ("numpy", "pandas", "scikit-learn", "scipy")},
        "outputs": {name: outputs(model) for name, model in models.items()},
    }
    (HERE / "program.json").write_text(json.dumps(expected) + "\n")
