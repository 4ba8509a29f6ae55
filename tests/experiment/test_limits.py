"""Folds that run out of time or memory, and runs of only the first folds."""

import pytest

from sence_bench import benchmark, load_results
from sence_bench.algorithms import base
from sence_bench.experiment.workers import capacity
from sence_bench.results.folds_file import read_rows

TOO_LARGE = "algorithm.fault='len(open(\"fits.log\").readlines()) == 2 and bytearray(2**60)'"


def limits(space):
    rows = read_rows(space.path / "out/limits.csv")
    return [(row["algorithm"], row["over_limit"], row["allowed"]) for row in rows]


@pytest.mark.slow
def test_a_limit_is_recorded_shown_and_cleared_by_a_finished_run(workspace, monkeypatch):
    monkeypatch.setattr(capacity, "memory_limit", lambda: 9 * 2**30)
    assert workspace.run(TOO_LARGE).status == 1
    assert (limits(workspace), len(workspace.rows())) == ([("toy", "memory", 9)], 2)
    workspace.run("algorithm=llsf")
    results = load_results("out")
    assert set(results.folds.algorithm) == {"llsf"}
    assert results.notes[0].endswith("on toy (out of memory).")
    assert "out of memory" in results.report(metrics="coverage").read_text("utf-8")
    assert (workspace.run(TOO_LARGE).fits, len(load_results("out").folds)) == (1, 6)
    assert not (workspace.path / "out/limits.csv").exists()


@pytest.mark.parametrize(("fault", "status"), [("raise MemoryError", 0), ("1 / 0", 1)])
def test_only_a_limit_can_be_accepted(workspace, fault, status):
    assert workspace.run(f"algorithm.fault='{fault}'", "accept_limits=true").status == status
    assert len(limits(workspace)) == 1 - status


@pytest.mark.slow
def test_benchmark_ranks_a_limit_last_as_its_output_does(workspace):
    settings = {"cv.folds": 2, "algorithm.fault": "raise MemoryError"}
    with pytest.warns(UserWarning, match="did not finish"):
        results = benchmark("toy", ["toy", "llsf"], settings=settings, config_dir="conf")
    assert results.ranks()["coverage"].to_dict() == {"llsf": 1, "toy": 2}
    assert results.ranks().equals(load_results("out").ranks())


@pytest.mark.slow
def test_a_refusal_for_memory_is_recorded_unless_the_run_is_dry(workspace, monkeypatch):
    for module in (base, capacity):
        monkeypatch.setattr(module, "memory_limit", lambda: 1)
    words = ["algorithm=kernel_ridge", "accept_limits=true"]
    assert (workspace.run(*words, "dry_run=true").status, limits(workspace)) == (0, [])
    assert (workspace.run(*words).status, limits(workspace)) == (0, [("kernel_ridge", "memory", 0)])


@pytest.mark.slow
def test_a_worker_that_passes_memory_gib_is_ended_with_its_siblings(real_workspace):
    greedy = "algorithm.fault='held = np.ones(2**26); time.sleep(600)'"
    result = real_workspace.run(greedy, "memory_gib=0.5", "accept_limits=true", "n_jobs=1")
    assert (result.status, result.fits, limits(real_workspace)) == (0, 1, [("toy", "memory", 0.5)])
    assert "3 of 3 folds: a fold took more than memory_gib=0.5" in result.err


@pytest.mark.slow
def test_the_first_folds_are_those_of_a_full_run_and_count_as_whole(workspace):
    assert "the first 1 of 3 folds" in workspace.run("cv.first_folds=1").out
    workspace.run("cv.first_folds=3", "output=all")
    (first,), every = workspace.rows(), workspace.rows("all")
    assert (first["fold_hash"], first["coverage"]) == (every[0]["fold_hash"], every[0]["coverage"])
    assert (len(every), "cv.first_folds" in every[0]) == (3, False)
    assert load_results("out").means().coverage.item() == float(first["coverage"])


@pytest.mark.slow
def test_a_launchers_job_records_a_limit_and_the_run_accepts_it(workspace):
    words = ["algorithm.fault='raise MemoryError'", "accept_limits=true", "hydra/launcher=joblib"]
    result = workspace.run(*words, "hydra.launcher.n_jobs=1")
    assert (result.status, [row[:2] for row in limits(workspace)]) == (0, [("toy", "memory")])
