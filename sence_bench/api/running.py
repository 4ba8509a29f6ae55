"""The steps of ``sence-bench run``: resolve, plan, fit, and tell the user."""

import shlex
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

import yaml

from sence_bench.api.progress import Display
from sence_bench.cli.summary import dry_run_table, failure_list, results_table
from sence_bench.config.expansion import expand
from sence_bench.config.files import Configs
from sence_bench.config.overrides import Overrides, parse_overrides
from sence_bench.config.settings import RUN_KEYS, Values, check_values
from sence_bench.config.study import Study
from sence_bench.errors import InputError
from sence_bench.experiment.datasets import Datasets
from sence_bench.experiment.job import Job, Task
from sence_bench.experiment.plan import make_plan
from sence_bench.experiment.run import Run
from sence_bench.experiment.stability import check_stability, publish_stability
from sence_bench.experiment.workers.capacity import granted_cores
from sence_bench.experiment.workers.launchers import Launcher
from sence_bench.results.store import Store


def run_command(words: list[str], multirun: bool, config_dirs: list[Path], only_show: bool) -> int:
    # Last, so that a stray file cannot stand in for a library.
    places = [str(path.resolve()) for path in (Path.cwd(), *config_dirs)]
    sys.path.extend(place for place in places if place not in sys.path)
    configs = Configs(config_dirs)
    overrides = parse_overrides(words, multirun, configs)
    jobs, settings = resolve(overrides, configs)
    if only_show:
        print(yaml.safe_dump_all(map(_as_shown, jobs), sort_keys=False, allow_unicode=True), end="")
        return 0
    output = Path(str(settings["output"])).expanduser()
    store = Store(Path(str(settings["store"] or output / "records")).expanduser())
    for directory in (output, store.directory):
        if directory.exists() and not directory.is_dir():
            raise InputError(f"{directory} is a file; output and store name directories")
    check_stability(jobs, output)
    launcher = Launcher(configs, overrides.hydra, output)
    display, dry_run = Display(), settings["dry_run"]
    datasets = Datasets(store, read_only=dry_run)
    run = _planned(jobs, datasets, output, store, display)
    run.take_stock(read_only=dry_run)
    # This machine's memory says nothing about a cluster's nodes; there, each fit checks for itself.
    tasks = run.remaining(datasets, check_sizes=launcher.is_local)
    n_stored = sum(len(run.rows(job)) for job in run.jobs)
    if dry_run:
        print(f"{dry_run_table(run)}\n{n_stored} folds are finished, {len(tasks)} remain to fit.")
        return 0
    try:
        with _terminate_like_interrupt():
            _fit(run, tasks, n_stored, settings["n_jobs"], launcher, datasets, display)
    except KeyboardInterrupt:
        run.publish()
        elsewhere = "" if launcher.is_local else " Submitted jobs go on unless you cancel them."
        display.say("interrupted", f"finished folds are kept; the same command resumes.{elsewhere}")
        raise
    except (OSError, InputError):
        with suppress(OSError, InputError):
            run.publish()
        raise
    run.publish()
    return _conclude(run, display)


def resolve(overrides: Overrides, configs: Configs) -> tuple[list[Job], Values]:
    """The jobs, and the settings that hold for the run as a whole."""
    defaults = configs.defaults()
    jobs, settings = [], {key: defaults[key] for key in RUN_KEYS}
    for name in overrides.experiments or [defaults["experiment"]]:
        config = {} if name is None else configs.load("experiment", str(name))
        study = Study.read(config, f"experiment/{name}.yaml")
        jobs.extend(expand(study, overrides.sweep, defaults, configs))
        settings.update({k: v for k, v in study.scope.settings.items() if k in RUN_KEYS})
    settings.update(overrides.run)
    check_values(settings)
    if settings["output"] is None:
        raise InputError("output must name a directory")
    return jobs, {**settings, "n_jobs": None if settings["n_jobs"] == -1 else settings["n_jobs"]}


def _planned(
    jobs: list[Job], datasets: Datasets, output: Path, store: Store, display: Display
) -> Run:
    plan = make_plan(jobs, datasets)
    for note in plan.notes:
        display.say("note", note)
    for name, reason in plan.unavailable.items():
        display.say("note", f"{name} is not run: {reason}")
    return Run(plan.tasks, output, store, display)


def _fit(
    run: Run,
    tasks: list[Task],
    n_stored: int,
    n_jobs: int | None,
    launcher: Launcher,
    datasets: Datasets,
    display: Display,
) -> None:
    run.publish()
    if not tasks:
        print(f"Nothing to fit: {n_stored} folds are finished.")
        return
    cores = granted_cores()
    if launcher.is_local and n_jobs and n_jobs > cores:
        display.say(
            "note", f"n_jobs={n_jobs}, but this process is granted only {_count(cores, 'core')}"
        )
    if launcher.is_basic:
        n_workers = min(n_jobs or cores, cores, len(tasks))
        where = _count(n_workers, "worker")
    else:
        n_launched = launcher.count_jobs(tasks, n_jobs)
        n_workers = n_launched * launcher.workers_per_job
        where = _count(n_launched, f"{launcher.name} job")
    stored = f" ({n_stored} more are finished)" if n_stored else ""
    print(f"Fitting {_count(len(tasks), 'fold')} on {where}{stored}.", flush=True)
    with display.following(tasks, n_stored, n_workers):
        if launcher.is_basic:
            run.fit(tasks, n_workers, datasets)
        else:
            launcher.launch(run, tasks, n_launched)


def _conclude(run: Run, display: Display) -> int:
    stability = publish_stability(run)
    if table := results_table(run):
        print(f"\n{table}")
        print(f"Every fold is in {run.folds_path}")
        if stability:
            print(f"How the seeds compare is in {stability}")
        print(f"For tables, tests and figures: sence-bench report {shlex.quote(str(run.output))}")
    sys.stdout.flush()
    if outdated := run.outdated():
        display.say(
            "warning",
            f"{run.folds_path} still has results of earlier code or data, which a finished run "
            f"of each will replace: {', '.join(outdated)}",
        )
    if not run.failures:
        return 0
    lines = [f"{_count(len(run.failures), 'fold')} did not finish:", *failure_list(run)]
    lines.append("Mend the cause and run the same command: it tries only these.")
    display.say("error", "\n  ".join(lines))
    return 1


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


def _as_shown(job: Job) -> Values:
    tuning = {"tuning": job.method.tuning} if job.method.tuning else {}
    return {
        "dataset": job.dataset_config,
        "algorithm": {**job.method.config, **tuning},
        "seed": job.seed,
        "scaling": job.scaling,
        "cv": {key: value for key, value in asdict(job.split).items() if key != "n_train"},
        "metrics": {"ties": job.ties},
    }


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
