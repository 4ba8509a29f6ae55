"""What a user waits for besides the fits: a run's start, and predictions for one row or many."""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from benchmarks.loading import random_texts
from benchmarks.measuring import MIB, memory_rises, print_row
from sence_bench import load_dataset, load_results, train
from sence_bench.api.saving import load_model, save_model

_COMMAND = [sys.executable, "-c", "from sence_bench.cli import main; raise SystemExit(main())"]


def start_up() -> None:
    """Ten folds of SENCE on emotions from the shell, on one worker; the median of five"""
    times = []
    for _ in range(6):  # the first may compile
        with tempfile.TemporaryDirectory() as output:
            words = ["run", "dataset=emotions", "algorithm=sence", "n_jobs=1", f"output={output}"]
            started = time.perf_counter()
            subprocess.run([*_COMMAND, *words], check=True, stdout=subprocess.DEVNULL)
            whole = time.perf_counter() - started
            folds = load_results(output).folds
        times.append((whole, float((folds["fit_seconds"] + folds["predict_seconds"]).sum())))
    whole, fits = map(median, zip(*times[1:], strict=True))
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import sklearn.base, numba"], check=True)
    imports = time.perf_counter() - started
    print_row("Command", "Fits", "The rest", "Importing scikit-learn and numba", header=True)
    print_row(*(f"{seconds:.1f} s" for seconds in (whole, fits, whole - fits, imports)))


def predicting() -> None:
    """predict_proba on a DataFrame of 20 numbers and a category, after training on 1,000 rows"""
    known = _table(1000)
    for label in range(5):
        known[f"y{label}"] = known[f"x{label}"] + known["x5"] > 0
    data = load_dataset(known, labels=-5)
    print_row(
        "Method", "Rows", "Seconds", "Per million rows", "MiB beyond input and output", header=True
    )
    with threadpool_limits(1):
        for name in ("loo_stack", "lift", "wrap"):
            model = train(data, name)
            model.predict_proba(_table(1000))
            for n_rows in (100_000, 1_000_000):
                rows = _table(n_rows)
                with memory_rises() as rises:
                    started = time.perf_counter()
                    output = model.predict_proba(rows)
                    seconds = time.perf_counter() - started
                extra = max(0, max(rises) - output.to_numpy().nbytes / MIB)
                rate = f"{seconds * 1e6 / n_rows:.1f}"
                print_row(name, f"{n_rows:,}", f"{seconds:.2f}", rate, f"{extra:.0f}")


def tagging(sizes: tuple[int, ...] = (2000, 10_000)) -> None:
    """One text of 15 words and 10 labels, by a loaded loo_stack; the median of 200 texts"""
    print_row("Training rows", "TF-IDF and logistic", "predict_tags", "Ratio", header=True)
    for n_rows in sizes:
        texts = random_texts(n_rows + 200)
        known = texts[:n_rows]
        new = texts[n_rows:]
        Y = _keyword_labels(known)
        with threadpool_limits(1), tempfile.TemporaryDirectory() as directory:
            plain = make_pipeline(TfidfVectorizer(), OneVsRestClassifier(LogisticRegression()))
            plain.fit(known, Y)
            path = Path(directory, "model.joblib")
            save_model(train(load_dataset(Y.assign(text=known), list(Y)), "loo_stack"), path)
            model = load_model(path)
            turns = [
                (_milliseconds(plain.predict, text), _milliseconds(model.predict_tags, text))
                for text in new
            ]
        theirs, ours = np.median(turns, axis=0)
        print_row(f"{n_rows:,}", f"{theirs:.1f} ms", f"{ours:.1f} ms", f"{ours / theirs:.1f}")


def _keyword_labels(texts: list[str]) -> pd.DataFrame:
    """Whether each text has each of the ten commonest words."""
    words = [text.split() for text in texts]
    counts = Counter(word for own in words for word in own)
    return pd.DataFrame({key: [key in own for own in words] for key, _ in counts.most_common(10)})


def _milliseconds(tag: Callable[[list[str]], object], text: str) -> float:
    started = time.process_time()
    tag([text])
    return 1000 * (time.process_time() - started)


def _table(n_rows: int) -> pd.DataFrame:
    generator = np.random.default_rng(n_rows)
    numbers = pd.DataFrame(generator.normal(size=(n_rows, 20))).add_prefix("x")
    return numbers.assign(kind=pd.Categorical(generator.choice(list("abcdefgh"), n_rows)))
