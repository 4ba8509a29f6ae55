"""What a run prints at its end: the results, what remains, and what failed."""

import shutil
import statistics
from collections import Counter, defaultdict

from sence_bench.experiment.job import Job, Task
from sence_bench.experiment.rows import Row
from sence_bench.experiment.run import Run
from sence_bench.metric_table import METRICS
from sence_bench.papers.published import published_value

_MAX_TABLED_JOBS = 150
_GAP = "  "


def results_table(run: Run) -> str:
    """For each data set, the metrics by method, with the published values beside them."""
    complete = [tasks for tasks in run.jobs if len(run.rows(tasks)) == len(tasks)]
    if len(complete) > _MAX_TABLED_JOBS:
        return f"{len(complete)} configurations are finished, too many to list here.\n"
    titles = job_titles(run.jobs)
    by_dataset: dict[str, list[list[list[str]]]] = defaultdict(list)
    for tasks in complete:
        job = tasks[0].job
        by_dataset[_heading(job)].append(_columns(titles[id(tasks)], job, run.rows(tasks)))
    return "\n".join(f"{name}\n{_side_by_side(groups)}" for name, groups in by_dataset.items())


def dry_run_table(run: Run) -> str:
    titles, lines = job_titles(run.jobs), []
    for tasks in run.jobs:
        n_finished = len(run.rows(tasks))
        refused = any(task.key in run.failures for task in tasks)
        state = "finished" if n_finished == len(tasks) else "refused" if refused else "to fit"
        folds = f"{n_finished}/{len(tasks)}"
        lines.append(f"{state:<9}{folds:>7}  {titles[id(tasks)]} on {tasks[0].job.dataset}")
    return "\n".join(lines)


def failure_list(run: Run) -> list[str]:
    titles, lines = job_titles(run.jobs), []
    for tasks in run.jobs:
        if failed := [task for task in tasks if task.key in run.failures]:
            title = f"{titles[id(tasks)]} on {tasks[0].job.dataset}"
            lines.append(
                f"{title}, {len(failed)} of {len(tasks)} folds: {run.failures[failed[0].key]}"
            )
            if (path := run.failure_path(failed[0])).exists():
                lines.append(f"  details: {path}")
    return lines


def job_titles(jobs: list[list[Task]]) -> dict[int, str]:
    """Each job's method, with those settings that tell it from its namesakes on the data set."""
    namesakes = defaultdict(list)
    for tasks in jobs:
        namesakes[tasks[0].job.title].append(_settings(tasks[0].job))
    counts = {title: Counter(s for job in group for s in job) for title, group in namesakes.items()}
    titles = {}
    for tasks in jobs:
        job = tasks[0].job
        own = [s for s in _settings(job) if counts[job.title][s] < len(namesakes[job.title])]
        titles[id(tasks)] = " ".join([job.method.title, *own])
    return titles


def _settings(job: Job) -> list[str]:
    split = job.split
    return [
        f"seed={job.seed}",
        *([f"cv.seed={split.seed}"] if split.seed != job.seed else []),
        *(
            f"cv.{name}={getattr(split, name)}".lower()
            for name in ("folds", "repeats", "shuffle", "stratified")
        ),
        f"scaling={job.scaling}",
        f"metrics.ties={job.ties}",
    ]


def _heading(job: Job) -> str:
    standing = {"stand_in": " (a stand-in for the paper's set)", "rebuilt": " (rebuilt)"}
    split = job.split
    folds = f"{split.folds} folds" if split.n_train is None else "the given split"
    repeats = f"{split.repeats} × " if split.repeats > 1 else ""
    spread = ", mean ± std" if split.folds * split.repeats > 1 else ""
    note = standing.get(job.dataset_config.get("standing", ""), "")
    return f"{job.dataset}{note}: {repeats}{folds}{spread}"


def _columns(title: str, job: Job, rows: list[Row]) -> list[list[str]]:
    """A method's column and, if the paper has the same run, the paper's."""
    method, standing = job.method, job.dataset_config.get("standing", "")
    ours = [_mean_and_std([float(row[name]) for row in rows if row[name]]) for name in METRICS]
    seconds = statistics.fmean(float(row["fit_seconds"]) for row in rows)
    published = [
        published_value(
            job.dataset, method.algorithm, method.base_learner, method.variant, standing, name
        )
        for name in METRICS
    ]
    columns = [[title, *ours, f"{seconds:.2f}"]]
    if any(published) and job.split.n_train is None:
        cells = [f"{value[0]:.3f} ± {value[1]:.3f}" if value else "" for value in published]
        columns.append(["published", *cells, ""])
    return columns


def _mean_and_std(values: list[float]) -> str:
    if len(values) < 2:
        return f"{values[0]:.3f}" if values else "undefined"
    return f"{statistics.fmean(values):.3f} ± {statistics.stdev(values):.3f}"


def _side_by_side(groups: list[list[list[str]]]) -> str:
    """As many methods beside each other as the terminal has room for, then the next ones below."""
    names = [f"{m.title} {'↑' if m.higher_is_better else '↓'}" for m in METRICS.values()]
    stub = _padded([["", *names, "Seconds per fit"]])
    width, tables = shutil.get_terminal_size().columns, [stub]
    for columns in map(_padded, groups):
        if tables[-1] is not stub and len(tables[-1][0] + _GAP + columns[0]) > width:
            tables.append(stub)
        tables[-1] = [_GAP.join(parts) for parts in zip(tables[-1], columns, strict=True)]
    return "\n".join("".join(f"{line.rstrip()}\n" for line in table) for table in tables)


def _padded(columns: list[list[str]]) -> list[str]:
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    return [_GAP.join(cells) for cells in zip(*padded, strict=True)]
