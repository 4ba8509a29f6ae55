import pytest

from sence_bench.config.files import Configs
from sence_bench.config.hydra_keys import launcher_config
from sence_bench.config.overrides import parse_overrides
from sence_bench.experiment.job import Task
from sence_bench.experiment.workers.launchers import Launcher

ONE_THREAD = (
    "import threadpoolctl as t; assert {p['num_threads'] for p in t.threadpool_info()} == {1}"
)


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["basic", "joblib", "submitit_local"])
def test_each_launcher_with_two_workers_gives_the_bits_of_one(workspace, monkeypatch, launcher):
    study = ["-m", "algorithm=toy,lift", f'algorithm.fault="{ONE_THREAD}","1/0"']
    workspace.run(*study, "output=one")
    monkeypatch.delenv("SLURM_CPUS_PER_TASK")
    process = workspace.start(*study, f"hydra/launcher={launcher}", "n_jobs=2", "output=é 2")
    _, err = process.communicate(timeout=300)
    assert process.returncode == 1
    assert "toy (fault=1/0) on toy, 3 of 3 folds: ZeroDivisionError" in err
    assert len(workspace.rows("one")) == 6
    assert workspace.results("é 2") == workspace.results("one")
    assert not {"multirun", "outputs"} & {path.name for path in workspace.path.iterdir()}


@pytest.mark.parametrize(
    ("words", "n_jobs", "peak", "expected"),
    [
        ("joblib", None, 0, (8, 1)),
        ("joblib", 64, 0, (8, 1)),
        ("joblib", None, 2**35, (1, 1)),
        ("submitit_local hydra.launcher.cpus_per_task=3", None, 0, (2, 3)),
        ("submitit_slurm hydra.launcher.cpus_per_task=16", None, 2**35, (7, 16)),
        ("submitit_slurm", 50, 0, (50, 1)),
    ],
)
def test_local_jobs_stay_within_cores_and_memory(
    monkeypatch, tmp_path, words, n_jobs, peak, expected
):
    monkeypatch.setattr("sence_bench.experiment.workers.launchers.granted_cores", lambda: 8)
    monkeypatch.setattr("sence_bench.experiment.workers.launchers.memory_budget", lambda: 2**36)
    configs = Configs()
    keys = parse_overrides(f"hydra/launcher={words}".split(), False, configs).hydra
    launcher = Launcher(*launcher_config(configs, keys, tmp_path))
    tasks = [Task(None, 0, fold, "", "", peak) for fold in range(100)]
    assert (launcher.count_jobs(tasks, n_jobs), launcher.workers_per_job) == expected
