"""A stored fold is not served once the user's method gives something else."""

import sys

import pytest

import sence_bench as sb
from sence_bench._utils.errors import InputError

READS = "alpha = float(os.environ['TOY_ALPHA'])"


def run(workspace, *words):
    return workspace.run(*words, defaults=workspace.DEFAULTS[:5])


@pytest.fixture
def reading(workspace, monkeypatch):
    workspace.edit("toy_method.py", "        noise =", f"        self.{READS}\n        noise =")
    monkeypatch.setenv("TOY_ALPHA", "1")
    return workspace


@pytest.mark.slow
def test_a_change_to_what_the_method_reads_refits_all_its_folds(reading, monkeypatch):
    reading.write_data("other.arff", seed=1)
    other = "dataset=file", "dataset.path=other.arff"
    assert [run(reading).fits, run(reading, *other).fits, run(reading).fits] == [3, 3, 1]
    before = reading.results()
    monkeypatch.setenv("TOY_ALPHA", "100")
    assert run(reading, "dry_run=true").fits == 0
    result = run(reading)
    assert (result.fits, "recheck=false" in result.err) == (1 + 3, True)
    assert run(reading, *other).fits == 3  # though none of these was checked
    assert all(
        a["macro_ap"] != b["macro_ap"] for a, b in zip(before, reading.results(), strict=True)
    )
    assert run(reading).fits == 1


@pytest.mark.slow
def test_a_check_that_fails_loses_nothing(reading, monkeypatch):
    run(reading)
    monkeypatch.delenv("TOY_ALPHA")
    result = run(reading)
    assert (result.status, "recheck=false" in result.err) == (2, True)
    assert run(reading, "recheck=false").fits == 0
    monkeypatch.setenv("TOY_ALPHA", "1")
    assert run(reading).fits == 1


@pytest.mark.slow
def test_our_methods_and_a_librarys_are_not_checked(workspace):
    workspace.write("conf/algorithm/tree.yaml", "_target_: sklearn.tree.DecisionTreeClassifier")
    run(workspace, "algorithm=llsf,tree")
    assert "as a check" not in run(workspace, "algorithm=llsf,tree").out


SETTINGS = """
import time
from types import SimpleNamespace

ALPHA, OPTIONS, STARTED, CACHE, N_FITS = 1, SimpleNamespace(alpha=1), time.time(), {}, 0

def alpha():
    global N_FITS
    N_FITS += 1
    CACHE[N_FITS] = STARTED
    return ALPHA * OPTIONS.alpha
"""


@pytest.mark.slow
def test_a_variable_that_the_workers_would_not_see_is_refused(real_workspace):
    space = real_workspace
    space.write("toy_settings.py", SETTINGS)
    space.edit("toy_method.py", "self.alpha)", "toy_settings.alpha())")
    space.edit("toy_method.py", "import os", "import os, toy_settings")
    options = {"config_dir": "conf", "settings": {"cv.folds": 2, "n_jobs": 1}}
    sb.train("toy", "toy", config_dir="conf")  # which fills the cache and the counter
    assert len(sb.benchmark("toy", "toy", **options).folds) == 2
    module = sys.modules["toy_settings"]
    module.ALPHA = 1000
    with pytest.raises(InputError, match=r"toy_settings\.ALPHA has another value"):
        sb.benchmark("toy", "toy", **options)
    module.ALPHA, module.OPTIONS.alpha = 1, 1000
    with pytest.raises(InputError, match=r"toy_settings\.OPTIONS\.alpha has another value"):
        sb.benchmark("toy", "toy", output="fresh", **options)


NETWORK = """
class Network:
    def fit(self, X, Y):
        import torch

        self.weights = torch.randn(X.shape[1], Y.shape[1]).numpy()
        return self

    def decision_function(self, X):
        return X @ self.weights
"""


@pytest.mark.slow
def test_a_users_pytorch_method_gives_the_same_bits_even_if_it_imports_late(real_workspace):
    pytest.importorskip("torch")
    real_workspace.write("network.py", NETWORK)
    real_workspace.write("conf/algorithm/network.yaml", "_target_: network.Network")
    for output in "ab":
        run(real_workspace, "algorithm=network", "n_jobs=1", f"output={output}")
    assert real_workspace.results("a") == real_workspace.results("b")
