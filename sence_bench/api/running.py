"""The steps of a run: plan, fit, and tell the user. ``benchmark`` and the command share them."""

import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted, listed
from sence_bench.api.progress import Display
from sence_bench.config.files import Configs
from sence_bench.config.hydra_keys import has_launcher, launcher_config
from sence_bench.config.own_metrics import own_metrics
from sence_bench.config.resolution import RunConfig
from sence_bench.data.dataset import Dataset
from sence_bench.experiment.datasets import Datasets, origin_of
from sence_bench.experiment.importing import with_imported_scores
from sence_bench.experiment.job import Task
from sence_bench.experiment.plan import make_plan
from sence_bench.experiment.recheck import folds_to_recheck, retire_changed
from sence_bench.experiment.run import Run
from sence_bench.experiment.stability import check_stability, publish_stability
from sence_bench.experiment.workers.capacity import granted_cores
from sence_bench.experiment.workers.launchers import Launcher
from sence_bench.results.own_metrics import add_own_metrics
from sence_bench.results.records import Store, link_store

_LARGE_TIE_EFFECT = 0.05


class Runner:
    """Making one plans the run and reads the store, but fits nothing.

    ``in_memory`` holds the Datasets of a call from Python. The command line passes None.
    """

    def __init__(
        self, config: RunConfig, configs: Configs, in_memory: Mapping[str, Dataset] | None = None
    ) -> None:
        self.config = config
        self.display = Display()
        check_stability(config.jobs, config.output)
        self.own_metrics = own_metrics(configs)
        self._launcher = None
        if has_launcher(config.hydra):
            composed, loader = launcher_config(configs, config.hydra, config.hydra_directory)
            self._launcher = Launcher(composed, loader)
        self._is_local = self._launcher is None or self._launcher.is_local
        self._from_python = in_memory is not None
        self._datasets = Datasets(Store(config.store), in_memory or {}, read_only=config.dry_run)
        self._plan()

    def _plan(self) -> None:
        config, datasets = self.config, self._datasets
        plan = with_imported_scores(make_plan(config.jobs, datasets, self._from_python), datasets)
        for note in plan.notes:
            self.display.say("note", note)
        for name, reason in plan.skipped.items():
            self.display.say("note", f"{name} is not run: {reason}")
        self.run = Run(plan.tasks, config.output, datasets.store, self.display, config.limits)
        self.run.take_stock(read_only=config.dry_run)
        # This machine's memory says nothing about a cluster's nodes; there, each fit checks.
        self.remaining = self.run.remaining(datasets, check_sizes=self._is_local)
        self.n_stored = sum(len(self.run.rows(tasks)) for tasks in self.run.jobs)

    def _recheck(self) -> None:
        tasks = folds_to_recheck(self.run)
        if not tasks:
            return
        print("Fitting one stored fold of each of your methods again, as a check.", flush=True)
        n_workers = min(self.config.n_jobs or granted_cores(), granted_cores())
        changed = retire_changed(tasks, self._datasets, n_workers)
        for task in changed:
            self.display.say(
                "note",
                f"{task.job.method.description} no longer gives its stored scores, so all its "
                "folds are refitted. It reads something that has changed, such as a file, or it "
                "is not seeded; recheck=false keeps the folds of a method that cannot be seeded",
            )
        if changed:
            self._plan()

    def finish(self) -> None:
        """Fit the remaining folds, and write folds.csv. ``run.failures`` has those that failed."""
        if self.config.recheck:
            self._recheck()
        run = self.run
        if self._launcher and self.remaining:
            self._launcher.check_available()
        self.config.save()
        for name, planned in {t[0].job.dataset: t[0].planned for t in run.jobs}.items():
            if planned.data.reading and origin_of(planned.job.dataset_config):  # the user's own
                print(f"{name}: {planned.data.reading}")
        link_store(run.output, run.store)
        try:
            with _terminate_like_interrupt():
                if n_imported := run.store_ready_records():
                    print(f"Imported the scores of {counted(n_imported, 'fold')}.")
                run.publish_unless_in_use()
                self._fit(self.remaining)
        except KeyboardInterrupt:
            run.publish_unless_in_use()
            elsewhere = "" if self._is_local else " Submitted jobs go on unless you cancel them."
            text = f"finished folds are kept; the same command resumes.{elsewhere}"
            self.display.say("interrupted", text)
            raise
        except (OSError, InputError):
            with suppress(OSError, InputError):
                run.publish()
            raise
        run.publish()
        publish_stability(run)
        self._add_own_metrics()
        self._warn()

    def _fit(self, tasks: list[Task]) -> None:
        if not tasks:
            n_finished = sum(len(self.run.rows(own)) for own in self.run.jobs)
            print(f"Nothing to fit: {n_finished} folds are finished.")
            return
        cores = granted_cores()
        n_jobs = self.config.n_jobs
        launcher = self._launcher
        if self._is_local and n_jobs and n_jobs > cores:
            text = f"n_jobs={n_jobs}, but this process is granted only {counted(cores, 'core')}"
            self.display.say("note", text)
        if launcher:
            n_launched = launcher.count_jobs(tasks, n_jobs)
            n_workers = n_launched * launcher.workers_per_job
            where = counted(n_launched, f"{launcher.name} job")
        else:
            n_workers = min(n_jobs or cores, cores, len(tasks))
            where = counted(n_workers, "worker")
        stored = f" ({self.n_stored} more are finished)" if self.n_stored else ""
        print(f"Fitting {counted(len(tasks), 'fold')} on {where}{stored}.", flush=True)
        with self.display.following(tasks, self.n_stored, n_workers):
            if launcher:
                launcher.launch(self.run, tasks, n_launched, self._datasets)
            else:
                self.run.fit(tasks, n_workers, self._datasets)

    def _add_own_metrics(self) -> None:
        if self.own_metrics and self.run.folds_path.exists():
            cells = add_own_metrics(self.run.folds_path, self.own_metrics)
            for row in (row for tasks in self.run.jobs for row in self.run.rows(tasks)):
                row.update(cells.get(row["record"], {}))

    def _warn(self) -> None:
        run, flattered = self.run, []
        for tasks in run.jobs:
            job = tasks[0].job
            effects = [row["tie_effect"] for row in run.rows(tasks)]
            if job.protocol.ties == "matlab" and sum(effects) > _LARGE_TIE_EFFECT * len(effects):
                flattered.append(job.description)
        if flattered:
            self.display.say(
                "warning",
                f"many scores are tied for {listed(dict.fromkeys(flattered))}: with "
                f"metrics.ties=strict, a metric would change by over {_LARGE_TIE_EFFECT}",
            )
        if outdated := run.outdated():
            self.display.say(
                "warning",
                f"{run.folds_path} still has results of earlier code or data, which a finished "
                f"run of each will replace: {', '.join(outdated)}",
            )


@contextmanager
def _terminate_like_interrupt() -> Iterator[None]:
    """A scheduler's or ``kill``'s SIGTERM gets the same orderly end as Ctrl-C."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
