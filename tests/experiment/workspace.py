"""A user's working directory, with a small data file and a method that logs its fits."""

import csv
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

from sence_bench.cli import main
from sence_bench.experiment.workers import process
from sence_bench.experiment.workers.messages import Signal
from sence_bench.experiment.workers.worker import FoldRunner

METHOD = """
import os
import time
from pathlib import Path

import numpy as np

from toy_solver import solve


class Toy:
    def __init__(self, alpha=1.0, fault=None, pause=0.0, random_state=None):
        self.alpha, self.fault, self.pause, self.random_state = alpha, fault, pause, random_state

    def fit(self, X, Y):
        with open("fits.log", "a") as log:
            print(os.getpid(), file=log)
        time.sleep(self.pause)
        if self.fault and not Path("mended").exists():
            exec(self.fault)
        noise = np.random.default_rng(self.random_state).normal(0, 0.1, Y.shape)
        self.weights = solve(X, 2 * Y - 1 + noise, self.alpha)
        return self

    def decision_function(self, X):
        return np.round(X @ self.weights, 1)
"""
SOLVER = """
import numpy as np


def solve(X, T, alpha):
    return np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ T)
"""
TIMES = ("fit_seconds", "predict_seconds", "commit")


@dataclass
class Result:
    status: int
    out: str
    err: str
    fits: int  # of the toy method


class InProcessWorker:
    """Saves the seconds that a real worker takes to import its libraries."""

    def __init__(self, environment, is_early=False):
        self._runner = None

    def send(self, message, on_reply):
        if self._runner is None:
            self._runner = FoldRunner(message)
            self._thread_pools = ThreadpoolController()  # slow to find, so only once
            on_reply(Signal.READY)
        else:
            with self._thread_pools.limit(limits=1):
                on_reply(self._runner.run(message, on_reply))

    def cause_of_death(self):
        return ""

    def resident_bytes(self):
        return 0

    def stop(self):
        pass


class Workspace:
    # Without the recheck, the fits that a test counts are those of missing folds.
    DEFAULTS = (
        "--config-dir",
        "conf",
        "dataset=toy",
        "algorithm=toy",
        "cv.folds=3",
        "recheck=false",
    )

    def __init__(self, path, capsys):
        self.path, self._capsys = path, capsys
        self.write("toy_method.py", METHOD)
        self.write("toy_solver.py", SOLVER)
        self.write("conf/algorithm/toy.yaml", "_target_: toy_method.Toy\nalpha: 1.0\n")
        self.write("conf/dataset/toy.yaml", "defaults: [file, _self_]\npath: toy.arff\n")
        self.write_data("toy.arff")

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def edit(self, name, old, new):
        text = (self.path / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new, 1))

    def write_data(self, name, n_rows=45, seed=0, n_missing=0):
        generator = np.random.default_rng(seed)
        X = generator.normal(size=(n_rows, 4)).round(3)
        Y = (X[:, :3] + generator.normal(size=(n_rows, 3)) > 0).astype(int)
        X[:n_missing, 0] = np.nan
        lines = [
            "@relation 'toy: -C 3'",
            *(f"@attribute y{j} {{0,1}}" for j in range(3)),
            *(f"@attribute x{j} numeric" for j in range(4)),
            "@data",
            *(",".join(map(str, [*y, *x])).replace("nan", "?") for x, y in zip(X, Y, strict=True)),
        ]
        self.write(name, "\n".join(lines) + "\n")

    def run(self, *words, defaults=DEFAULTS):
        """``sence-bench run``, importing the user's modules afresh as a new process would."""
        self.forget_modules()
        before = len(self.fit_pids())
        status = main(["run", *defaults, *words])
        return Result(status, *self._capsys.readouterr(), len(self.fit_pids()) - before)

    def start(self, *words, **options):
        """The real command, in a process of its own."""
        program = "import sys; from sence_bench.cli import main; sys.exit(main())"
        command = [sys.executable, "-c", program, "run", *self.DEFAULTS, *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, text=True, **pipes, **options)

    def forget_modules(self):
        for name, module in list(sys.modules.items()):
            if str(vars(module).get("__file__")).startswith(f"{self.path}{os.sep}"):
                del sys.modules[name]
        sys.path_importer_cache.pop(str(self.path), None)

    def fit_pids(self):
        log = self.path / "fits.log"
        return [int(pid) for pid in log.read_text().split()] if log.exists() else []

    def records(self, output="out"):
        return sorted((self.path / output / "records").glob("*/*.npz"))

    def rows(self, output="out"):
        with Path(self.path, output, "folds.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def results(self, output="out"):
        """The rows without their times: all that must repeat bit for bit."""
        return [{k: v for k, v in row.items() if k not in TIMES} for row in self.rows(output)]


@pytest.fixture
def real_workspace(tmp_path, monkeypatch, capsys):
    """Folds are fitted in worker processes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("COLUMNS", "80")
    space = Workspace(tmp_path.resolve(), capsys)
    yield space
    space.forget_modules()


@pytest.fixture
def workspace(real_workspace, monkeypatch):
    """Folds are fitted in the test's own process, one at a time."""
    monkeypatch.setattr(process, "WorkerProcess", InProcessWorker)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    return real_workspace
