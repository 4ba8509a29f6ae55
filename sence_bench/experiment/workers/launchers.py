"""Sharing a run's folds among the jobs of a Hydra launcher."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.core.utils import JobStatus
from hydra.types import HydraContext
from omegaconf import DictConfig

from sence_bench._utils.errors import InputError
from sence_bench.data.dataset import Dataset
from sence_bench.experiment.datasets import Datasets
from sence_bench.experiment.job import Limits, Task
from sence_bench.experiment.run import Observer, Run
from sence_bench.experiment.workers.capacity import WORKER_BYTES, granted_cores, memory_budget
from sence_bench.results.records import Store

_CLUSTER_JOBS = 32
_FOLLOW_SECONDS = 2.0


class Launcher:
    """The launcher that a composed Hydra config names, other than the basic one."""

    def __init__(self, config: DictConfig, loader: Any) -> None:
        self._loader, self._config = loader, config
        self.name = config.hydra.runtime.choices["hydra/launcher"]
        target = config.hydra.launcher._target_
        self._needs_slurm = target.endswith(".SlurmLauncher")
        self.is_local = target.endswith((".JoblibLauncher", ".LocalLauncher"))
        self.workers_per_job = config.hydra.launcher.get("cpus_per_task") or 1
        if self.is_local:
            self.workers_per_job = min(self.workers_per_job, granted_cores())

    def check_available(self) -> None:
        if self._needs_slurm and not shutil.which("sbatch"):
            raise InputError(
                "there is no SLURM here (sbatch is not on the PATH); leave out hydra/launcher to "
                "run on this machine"
            )

    def count_jobs(self, tasks: list[Task], n_jobs: int | None) -> int:
        """On this machine, no more than the cores and the memory can serve at once."""
        count = min(n_jobs or _CLUSTER_JOBS, -(-len(tasks) // self.workers_per_job))
        if not self.is_local:
            return count
        per_job = (max(task.peak_bytes for task in tasks) + 2 * WORKER_BYTES) * self.workers_per_job
        cores = min(n_jobs or granted_cores(), granted_cores())
        return max(1, min(len(tasks), cores // self.workers_per_job, memory_budget() // per_job))

    def launch(self, run: Run, tasks: list[Task], n_jobs: int, datasets: Datasets) -> None:
        """Start the jobs, and follow them through the files that they write."""
        for task in tasks:
            run.failure_path(task).unlink(missing_ok=True)
        shards = _Shards(
            tasks=[tasks[index::n_jobs] for index in range(n_jobs)],
            output=run.output.resolve(),
            store=Store(run.store.directory.resolve()),
            n_workers=self.workers_per_job,
            given=datasets.given,
            limits=run.limits,
            import_path=list(sys.path),
            parent=os.getpid() if self.is_local else None,
        )
        ended = threading.Event()
        follower = threading.Thread(target=_follow, args=(run, tasks, ended))
        follower.start()
        try:
            trouble = self._run_jobs(shards)
        finally:
            ended.set()
            follower.join()
            run.follow(tasks)
        others = "" if self.is_local else "; jobs that are still queued or running will go on"
        message = f"a job ended early ({trouble}); see {self._config.hydra.sweep.dir}{others}"
        run.give_up(tasks, message)

    def _run_jobs(self, shards: "_Shards") -> str:
        """Returns what went wrong, if anything did."""
        launcher = Plugins.instance().instantiate_launcher(
            HydraContext(self._loader, Callbacks(self._config)), shards, self._config
        )
        try:
            results = launcher.launch([[f"+shard={n}"] for n in range(len(shards.tasks))], 0)
            for result in results:
                if result.status is not JobStatus.COMPLETED:
                    return str(result.return_value)  # raises the job's exception
        except Exception as error:  # each launcher has its own kinds
            return f"{type(error).__name__}: {error}".splitlines()[0]
        return "no cause was reported"


@dataclass(frozen=True)
class _Shards:
    """The function that every job calls, with its number in the config."""

    tasks: list[list[Task]]
    output: Path
    store: Store
    n_workers: int
    given: Mapping[str, Dataset]
    limits: Limits
    import_path: list[str]
    parent: int | None

    def __call__(self, config: DictConfig) -> None:
        sys.path.extend(path for path in self.import_path if path not in sys.path)
        if self.parent not in (None, os.getpid()):
            threading.Thread(target=_end_with, args=(self.parent,), daemon=True).start()
        tasks = self.tasks[config.shard]
        run = Run([tasks], self.output, self.store, Observer(), self.limits)
        n_workers = min(self.n_workers, granted_cores())
        try:
            run.fit(tasks, n_workers, Datasets(self.store, self.given))
        finally:
            run.publish_unless_in_use()


def _follow(run: Run, tasks: list[Task], ended: threading.Event) -> None:
    with suppress(OSError, ValueError):  # the last look, in the main thread, will meet it again
        while not ended.wait(_FOLLOW_SECONDS):
            run.follow(tasks)


def _end_with(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
