"""No fault loses a finished fold or puts a wrong number in folds.csv, and each says what to do."""

import errno
import os
import random
import signal
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from sence_bench.api import running
from sence_bench.experiment.workers import capacity, pool
from sence_bench.experiment.workers.capacity import granted_cores
from sence_bench.experiment.workers.messages import Request
from sence_bench.results import files
from sence_bench.results.folds_file import read_rows
from sence_bench.results.records import Store
from tests.experiment.workspace import InProcessWorker

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")
N_KILLS = int(os.environ.get("SENCE_BENCH_TEST_KILLS", "1"))


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def heed_ctrl_c():
    """A shell starts its background jobs with SIGINT ignored, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_failed_jobs_are_listed_the_rest_finish_and_a_rerun_tries_only_those(workspace):
    faults = "algorithm.fault=null,'1/0','raise SystemExit(3)','X[:] = np.nan'"
    result = workspace.run("-m", faults)
    assert (result.status, len(workspace.rows())) == (1, 3)
    at_once, at_the_end = result.err.split("error: 9 folds did not finish")
    for cause in ("ZeroDivisionError: division by zero", "SystemExit: 3", "returned NaN"):
        assert at_once.count(cause) == at_the_end.count(cause) == 1
    assert "Traceback" not in result.err
    details = [path.read_text() for path in (workspace.path / "out/failures").iterdir()]
    assert sum("toy_method.py" in text for text in details) == 6
    workspace.write("mended", "")
    rerun = workspace.run("-m", faults)
    assert (rerun.status, rerun.fits, len(workspace.rows())) == (0, 9, 12)
    assert not list((workspace.path / "out/failures").iterdir())


@pytest.mark.slow
def test_a_warning_reaches_the_user_once_and_every_record(workspace):
    warn = "algorithm.fault='import warnings; warnings.warn(f\"stopped at {X.sum()}\")'"
    for result in (workspace.run(warn), workspace.run(warn)):  # fitted, then from the records
        assert result.err.count("UserWarning: stopped at") == 1
    store = Store(workspace.path / "out/records")
    assert all(store.read(path.stem).meta["warnings"] for path in workspace.records())


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "swapped"])
def test_a_damaged_record_is_refitted(workspace, damage):
    workspace.run()
    expected, (path, other, _) = workspace.results(), workspace.records()
    content = path.read_bytes()
    flipped = content[:200] + bytes([content[200] ^ 1]) + content[201:]
    damaged = {
        "empty": b"",
        "cut": content[:-40],
        "flipped": flipped,
        "swapped": other.read_bytes(),
    }
    path.write_bytes(damaged[damage])
    result = workspace.run()
    assert (result.status, result.fits) == (0, 1)
    assert f"{path.name} is damaged" in result.err
    assert workspace.results() == expected


@pytest.mark.slow
def test_a_damaged_summary_of_the_data_is_not_believed(workspace):
    workspace.run()
    memos = (workspace.path / "out/records/data").iterdir()
    (summary,) = (memo for memo in memos if '"rows"' in memo.read_text())
    workspace.edit(summary, '"rows": 45', '"rows": 46')
    assert workspace.run().fits == 0
    assert {row["rows"] for row in workspace.rows()} == {"45"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"), [("dataset,", "name,"), (",2\n", "\n"), (",2\n", ",3\n"), (",2\n", ",2,x\n")]
)
def test_a_foreign_or_damaged_folds_file_is_left_alone(workspace, old, new):
    workspace.run()
    workspace.edit("out/folds.csv", old, new)
    before = (workspace.path / "out/folds.csv").read_bytes()
    result = workspace.run("seed=1")
    assert (result.status, result.fits) == (2, 0)
    assert "folds.csv, line" in result.err
    assert (workspace.path / "out/folds.csv").read_bytes() == before


@pytest.mark.slow
def test_a_full_disk(workspace, monkeypatch):
    def fill_up(descriptor):
        if len(workspace.records()) >= 5:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    workspace.run()
    before = workspace.rows()
    with monkeypatch.context() as patch:
        patch.setattr(files.os, "fsync", fill_up)
        result = workspace.run("seed=1")
    assert result.status == 2
    assert "No space left on device. Finished folds are kept: free some space" in result.err
    assert workspace.rows() == before
    assert not list(workspace.path.rglob("*.tmp"))
    assert workspace.run("seed=1").fits == 1


@pytest.mark.slow
def test_what_cannot_fit_in_memory_is_refused_before_any_fit(workspace, monkeypatch):
    monkeypatch.setattr("sence_bench.algorithms.base.memory_limit", lambda: 100)
    alone = workspace.run("algorithm=mlknn")
    assert (alone.status, alone.err.count("\n")) == (2, 1)
    assert "needs about" in alone.err
    in_a_sweep = workspace.run("algorithm=mlknn,toy")
    assert (in_a_sweep.status, in_a_sweep.fits) == (1, 3)
    assert in_a_sweep.err.startswith("refused: mlknn on toy")


@pytest.mark.slow
@pytest.mark.parametrize(("room_for", "at_once"), [(0.5, 1), (2.5, 2), (9, 3)])
def test_no_more_folds_run_at_once_than_memory_holds(workspace, monkeypatch, room_for, at_once):
    counts, start = [], pool.Pool._request

    def counting(self, *arguments):
        counts.append(len(self._running()))
        return start(self, *arguments)

    def send_slowly(self, message, on_reply, send=InProcessWorker.send):
        if isinstance(message, Request):
            return threading.Timer(0.2, send, (self, message, on_reply)).start()
        return send(self, message, on_reply)

    monkeypatch.setattr(InProcessWorker, "send", send_slowly)
    monkeypatch.setattr(pool.Pool, "_request", counting)
    monkeypatch.setattr(pool, "memory_budget", lambda: room_for * capacity.WORKER_BYTES)
    monkeypatch.setattr(running, "granted_cores", lambda: 3)
    result = workspace.run()
    assert (max(counts), len(workspace.rows())) == (at_once, 3)
    assert ("to stay within memory" in result.err) == (at_once < 3)


def test_workers_never_outnumber_the_granted_cores(workspace):
    assert granted_cores() == 1  # the fixture's SLURM job
    result = workspace.run("n_jobs=64")
    assert "on 1 worker" in result.out
    assert "granted only 1 core" in result.err


@pytest.mark.slow
@posix_only
def test_a_killed_worker_is_replaced_and_its_fold_tried_once_more(real_workspace):
    always = "algorithm.fault='print(1); len(X) == 22 and os.kill(os.getpid(), 9)'"
    result = real_workspace.run(always, "cv.folds=2", "n_jobs=1")
    assert (result.status, result.fits, len(real_workspace.rows())) == (1, 3, 1)
    assert "1 of 2 folds: its worker was killed, most likely for lack of memory" in result.err


@pytest.mark.slow
@posix_only
def test_ctrl_c_keeps_and_publishes_the_finished_folds(real_workspace):
    space = real_workspace
    hang = "algorithm.fault='len(open(\"fits.log\").readlines()) > 2 and time.sleep(600)'"
    process = space.start(hang, "n_jobs=1", start_new_session=True, preexec_fn=heed_ctrl_c)
    wait_for(lambda: len(space.fit_pids()) == 3)
    os.killpg(process.pid, signal.SIGINT)
    _, err = process.communicate(timeout=60)
    assert (process.returncode, len(space.rows())) == (130, 2)
    assert err == "interrupted: finished folds are kept; the same command resumes.\n"
    assert is_gone(space.fit_pids()[-1])


@pytest.mark.slow
def test_a_worker_ends_with_its_killed_parent_even_in_a_fit(real_workspace):
    process = real_workspace.start("algorithm.pause=600", "n_jobs=1")
    wait_for(real_workspace.fit_pids)
    process.kill()
    process.communicate(timeout=60)
    wait_for(lambda: is_gone(real_workspace.fit_pids()[0]), seconds=30)


@pytest.mark.slow
def test_a_study_killed_again_and_again_gives_the_same_bits(workspace):
    study = ["-m", "algorithm.pause=0.02", "cv.stratified=true", f"cv.repeats={4 * N_KILLS}"]
    workspace.run(*study, "output=calm")
    moments = random.Random(0)
    for _ in range(N_KILLS):
        kept, n_fits = workspace.records(), len(workspace.fit_pids())
        process = workspace.start(*study, "n_jobs=1")
        wait_for(lambda n_fits=n_fits: len(workspace.fit_pids()) > n_fits)
        time.sleep(moments.uniform(0, 0.2))
        process.kill()
        process.communicate(timeout=60)
        assert process.returncode != 0
        assert set(kept) <= set(workspace.records())
    remaining = 12 * N_KILLS - len(workspace.records())
    assert workspace.run(*study).fits == remaining
    assert workspace.results() == workspace.results("calm")


@pytest.mark.slow
def test_two_runs_on_one_directory_share_the_work(workspace):
    study = ["-m", "algorithm.pause=0.1", "cv.repeats=4"]
    other = workspace.start(*study, "algorithm.alpha=1,2", "n_jobs=1")
    wait_for(workspace.fit_pids)
    assert workspace.run(*study, "algorithm.alpha=1,3").status == 0
    other.communicate(timeout=120)
    assert other.returncode == 0
    assert len(workspace.rows()) == len(workspace.fit_pids()) == 3 * 12


CHILD = (
    "child = os.fork(); child or time.sleep(600); "  # a fork keeps the worker's pipes open
    'print(child, file=open("children.log", "a"), flush=True); '
)


def children(space):
    log = space.path / "children.log"
    return [int(pid) for pid in log.read_text().split()] if log.exists() else []


@pytest.mark.slow
@posix_only
def test_a_child_that_outlives_its_worker_is_ended(real_workspace):
    result = real_workspace.run(f"algorithm.fault='{CHILD}os._exit(3)'", "cv.folds=2", "n_jobs=1")
    assert result.status == 1
    assert "its worker crashed (exit status 3)" in result.err
    wait_for(lambda: all(map(is_gone, children(real_workspace))), seconds=30)


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_a_busy_child_ends_with_the_run(real_workspace, how):
    process = real_workspace.start(f"algorithm.fault='{CHILD}os.wait()'", "n_jobs=1")
    wait_for(lambda: children(real_workspace))
    getattr(process, how)()
    process.communicate(timeout=60)
    wait_for(lambda: all(map(is_gone, children(real_workspace))), seconds=30)


@pytest.mark.slow
def test_a_timeout_ends_the_fold_and_skips_its_siblings_only(real_workspace):
    result = real_workspace.run("-m", "algorithm.pause=600,0", "timeout=3", "n_jobs=1")
    assert (result.status, result.fits) == (1, 1 + 3)
    assert "(pause=600) on toy, 3 of 3 folds: a fold took longer than timeout=3 s" in result.err
    assert {row["variant"] for row in real_workspace.rows()} == {"pause=0"}
    (limit,) = read_rows(real_workspace.path / "out/limits.csv")
    assert (limit["variant"], limit["over_limit"], limit["allowed"]) == ("pause=600", "time", 3)
    assert is_gone(real_workspace.fit_pids()[0])


@pytest.mark.slow
def test_only_a_tuned_method_gets_the_tuned_timeout(real_workspace):
    limits = ["timeout=600", "tuned_timeout=0.5", "algorithm.pause=1", "cv.first_folds=1"]
    assert real_workspace.run(*limits).status == 0
    grid = "+algorithm.tuning={metric: average_precision, folds: 2, grid: {alpha: [1, 2]}}"
    assert "a fold took longer than tuned_timeout=0.5 s" in real_workspace.run(*limits, grid).err


@pytest.mark.slow
def test_a_method_without_its_extra_is_skipped_and_the_rest_run(workspace):
    workspace.write(
        "heavy.py", "from sence_bench import LLSF\nclass Heavy(LLSF): _extra = 'deep', 'nil'"
    )
    workspace.write("conf/algorithm/heavy.yaml", "_target_: heavy.Heavy")
    advice = 'heavy needs nil: pip install "sence-bench[deep]"'
    in_a_study, alone = workspace.run("algorithm=heavy,toy"), workspace.run("algorithm=heavy")
    assert (in_a_study.status, in_a_study.fits, alone.status) == (0, 3, 2)
    assert advice in in_a_study.err
    assert alone.err == f"error: {advice}\n"


@pytest.mark.slow
def test_a_run_goes_on_while_a_spreadsheet_holds_folds_csv(workspace, monkeypatch):
    def refuse(source, target, replace=os.replace):
        if str(target).endswith("folds.csv") and len(workspace.records()) < n_records:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr("sence_bench.experiment.run._PUBLISH_SECONDS", 0)
    monkeypatch.setattr("pathlib.Path.replace", refuse)
    n_records = 3
    closed_in_time = workspace.run()
    assert (closed_in_time.status, len(workspace.rows())) == (0, 3)
    assert closed_in_time.err.count("is open in another program; the run goes on") == 1
    n_records = 99
    never_closed = workspace.run("seed=1")
    assert (never_closed.status, never_closed.fits) == (2, 3)
    assert "close it, and run the same command again" in never_closed.err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no umask")
def test_a_claim_on_a_fold_follows_the_umask_so_that_a_store_can_be_shared(tmp_path):
    before = os.umask(0o002)
    try:
        claim = Store(tmp_path).claim("key")
    finally:
        os.umask(before)
    assert Path(claim.lock_file).stat().st_mode & 0o777 == 0o664
