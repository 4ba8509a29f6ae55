"""What a run prints at its end: the results, what remains, and what failed."""

import math
import os
import re
import shlex
import shutil
import statistics
import sys
from collections import defaultdict

from sence_bench._utils.wording import counted
from sence_bench.analysis.published import is_comparable_protocol, published_value
from sence_bench.api.running import Runner
from sence_bench.experiment.job import Job, Task
from sence_bench.experiment.run import Run
from sence_bench.metrics import METRICS, USUAL_METRICS
from sence_bench.protocol import n_planned
from sence_bench.results.folds_file import STABILITY_FILE, FoldRow
from sence_bench.threshold_rules import ThresholdRule

_MAX_TABLED_JOBS = 150
_FAR_APART = 1.5  # as a ratio of the predicted to the true labels, or the other way
_GAP = "  "


def print_outcome(runner: Runner) -> None:
    run = runner.run
    if table := _results_table(run):
        print(f"\n{table}")
        _print_labels_per_row(runner)
        print(f"Every fold is in {run.folds_path}")
        if names := ",".join(metric.name for metric in runner.own_metrics):
            print(f"So are your own metrics; a report shows them with --metrics {names}")
        if any(job.stability for job in runner.config.jobs):
            print(f"How the seeds compare is in {run.output / STABILITY_FILE}")
        print(f"For tables, tests and figures: {as_command('sence-bench', 'report', run.output)}")
    sys.stdout.flush()
    if run.failures and run.failures.keys() == run.accepted_failures():
        lines = [f"over a limit, as {run.limits_path} records:", *_failure_list(run)]
        runner.display.say("note", "\n  ".join(lines))
    elif run.failures:
        lines = [f"{counted(len(run.failures), 'fold')} did not finish:", *_failure_list(run)]
        lines.append("Fix the cause and run the same command again: it fits only these folds.")
        runner.display.say("error", "\n  ".join(lines))


def print_dry_run(runner: Runner) -> None:
    print(_dry_run_table(runner.run))
    print(f"{runner.n_stored} folds are finished, {len(runner.remaining)} remain to fit.")


def thresholds_hint(predicted: float, true: float, thresholds: str | None) -> str:
    """What to do if a method predicts far more or far fewer labels than the rows have."""
    if true / _FAR_APART <= predicted <= true * _FAR_APART:
        return ""
    found = f"predicts far {'fewer' if predicted < true else 'more'} labels than the rows have"
    if thresholds and not ThresholdRule.parse(thresholds).is_by_f1:
        return ""  # a precision, a recall or a cut was asked for, whatever number it marks
    if thresholds:
        return f"{found}, since that gave the best F1 under thresholds={thresholds}"
    return f"{found}; fit it with thresholds=f1 or thresholds=micro_f1 to choose better cuts"


def _print_labels_per_row(runner: Runner) -> None:
    """For the user's own data, where the predictions are likely to be used."""
    run = runner.run
    titles = _job_titles(run.jobs)
    for tasks in run.jobs[:_MAX_TABLED_JOBS]:
        job = tasks[0].job
        if job.dataset_config.get("standing") != "user" or len(run.rows(tasks)) < len(tasks):
            continue
        folds = [run.labels_per_row[task.key] for task in tasks]
        predicted, true = map(statistics.fmean, zip(*folds, strict=True))
        title = f"{titles[tasks[0].planned.number]} on {job.dataset}"
        print(
            f"Labels per row: {predicted:.2f} predicted, {true:.2f} true, for {title}", flush=True
        )
        if hint := thresholds_hint(predicted, true, job.protocol.thresholds):
            runner.display.say("note", f"{title} {hint}")


def as_command(*words: object, system: str = os.name) -> str:
    """A line that can be pasted into this system's shell."""
    if system != "nt":
        return shlex.join(map(str, words))
    # cmd.exe and PowerShell both keep their special signs as text within double quotes.
    return " ".join(str(w) if re.fullmatch(r"[\w./\\:-]+", str(w)) else f'"{w}"' for w in words)


def _results_table(run: Run) -> str:
    """For each data set, the metrics by method, with the published values beside them."""
    complete = [tasks for tasks in run.jobs if len(run.rows(tasks)) == len(tasks)]
    if len(complete) > _MAX_TABLED_JOBS:
        return f"{len(complete)} configurations are finished, too many to list here.\n"
    titles = _job_titles(run.jobs)
    by_dataset: dict[str, list[list[list[str]]]] = defaultdict(list)
    for tasks in complete:
        job = tasks[0].job
        title = titles[tasks[0].planned.number]
        by_dataset[_heading(job)].append(_columns(title, job, run.rows(tasks)))
    return "\n".join(f"{name}\n{_side_by_side(groups)}" for name, groups in by_dataset.items())


def _dry_run_table(run: Run) -> str:
    titles = _job_titles(run.jobs)
    lines = []
    for tasks in run.jobs:
        n_finished = len(run.rows(tasks))
        refused = any(task.key in run.failures for task in tasks)
        if n_finished == len(tasks):
            state = "finished"
        elif refused:
            state = "refused"
        else:
            state = "to read" if tasks[0].record else "to fit"
        folds = f"{n_finished}/{len(tasks)}"
        title = titles[tasks[0].planned.number]
        lines.append(f"{state:<9}{folds:>7}  {title} on {tasks[0].job.dataset}")
    return "\n".join(lines)


def _failure_list(run: Run) -> list[str]:
    titles = _job_titles(run.jobs)
    lines = []
    for tasks in run.jobs:
        if failed := [task for task in tasks if task.key in run.failures]:
            title = f"{titles[tasks[0].planned.number]} on {tasks[0].job.dataset}"
            lines.append(
                f"{title}, {len(failed)} of {len(tasks)} folds: {run.failures[failed[0].key]}"
            )
            path = run.failure_path(failed[0])
            if path.exists():
                lines.append(f"  details: {path}")
    return lines


def _job_titles(jobs: list[list[Task]]) -> dict[int, str]:
    """By each job's number, its method with the settings that tell it from its namesakes."""
    namesakes = defaultdict(list)
    for tasks in jobs:
        namesakes[tasks[0].job.description].append(set(_settings(tasks[0].job)))
    shared = {title: set.intersection(*settings) for title, settings in namesakes.items()}
    titles = {}
    for tasks in jobs:
        job = tasks[0].job
        own = [setting for setting in _settings(job) if setting not in shared[job.description]]
        titles[tasks[0].planned.number] = " ".join([job.method.description, *own])
    return titles


def _settings(job: Job) -> list[str]:
    values = job.protocol.by_key()
    if values["cv.seed"] == values["seed"]:
        del values["cv.seed"]
    return [
        f"{key}={value if isinstance(value, str) else str(value).lower()}"
        for key, value in values.items()
        if value is not None
    ]


def _heading(job: Job) -> str:
    standing = {"stand_in": " (a stand-in for the paper's set)", "rebuilt": " (rebuilt)"}
    split = job.protocol
    folds = f"{split.n_folds} folds" if split.n_folds > 1 else "the given split"
    folds = f"the first {split.first_folds} of {folds}" if split.first_folds else folds
    repeats = f"{split.n_repeats} × " if split.n_repeats > 1 else ""
    spread = ", mean ± std" if n_planned(split.by_column()) > 1 else ""
    note = standing.get(job.dataset_config.get("standing", ""), "")
    return f"{job.dataset}{note}: {repeats}{folds}{spread}"


def _columns(title: str, job: Job, rows: list[FoldRow]) -> list[list[str]]:
    """A method's column and, if the paper has the same run, the paper's."""
    method = job.method
    standing = job.dataset_config.get("standing", "")
    ours = [_mean_and_std([row[name] for row in rows]) for name in USUAL_METRICS]
    seconds = statistics.fmean(row["fit_seconds"] for row in rows)
    published = [
        published_value(
            job.dataset, method.algorithm, method.base_learner, method.variant, standing, name
        )
        for name in USUAL_METRICS
    ]
    columns = [[title, *ours, "imported" if math.isnan(seconds) else f"{seconds:.2f}"]]
    if any(published) and is_comparable_protocol(job.protocol.by_column()):
        cells = [f"{value[0]:.3f} ± {value[1]:.3f}" if value else "" for value in published]
        columns.append(["published", *cells, ""])
    return columns


def _mean_and_std(values: list[float]) -> str:
    values = [value for value in values if not math.isnan(value)]
    if len(values) < 2:
        return f"{values[0]:.3f}" if values else "undefined"
    return f"{statistics.fmean(values):.3f} ± {statistics.stdev(values):.3f}"


def _side_by_side(groups: list[list[list[str]]]) -> str:
    """As many methods beside each other as the terminal has room for, then the next ones below."""
    names = [METRICS[name].heading for name in USUAL_METRICS]
    stub = _padded([["", *names, "Seconds per fit"]])
    width = shutil.get_terminal_size().columns
    tables = [stub]
    for columns in map(_padded, groups):
        if tables[-1] is not stub and len(tables[-1][0] + _GAP + columns[0]) > width:
            tables.append(stub)
        tables[-1] = [_GAP.join(parts) for parts in zip(tables[-1], columns, strict=True)]
    return "\n".join("".join(f"{line.rstrip()}\n" for line in table) for table in tables)


def _padded(columns: list[list[str]]) -> list[str]:
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return [_GAP.join(cells) for cells in zip(*padded, strict=True)]
