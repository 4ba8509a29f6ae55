"""Scores that were computed elsewhere, checked and made into records. Nothing is fitted."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import digest, digest_arrays
from sence_bench.data.readers.scores import read_scores
from sence_bench.experiment.datasets import Datasets
from sence_bench.experiment.exporting import FORMATS, file_stem, fold_vector
from sence_bench.experiment.job import Job, ScoreFiles, Task
from sence_bench.experiment.plan import Plan
from sence_bench.experiment.provenance import provenance
from sence_bench.experiment.recording import describe_fold
from sence_bench.results.records import Record

_ROUNDING = 1e-6  # by which a probability may leave 0 to 1


def with_imported_scores(plan: Plan, datasets: Datasets) -> Plan:
    """The plan, with a finished record in each task whose scores are in a file."""
    importer = _Importer(datasets)
    tasks = [importer.read(own) for own in plan.tasks]
    return replace(plan, tasks=tasks, notes=plan.notes + importer.notes)


class _Importer:
    def __init__(self, datasets: Datasets) -> None:
        self.notes: list[str] = []
        self._datasets = datasets
        self._paths: dict[str, str] = {}  # by the job's description
        self._thresholds: dict[str, float] = {}  # by the method's description

    def read(self, tasks: list[Task]) -> list[Task]:
        """One job's tasks, with keys that cover what its file holds."""
        job = tasks[0].job
        data = tasks[0].planned.data
        files = job.method.files
        datasets = self._datasets
        if files is None:
            return tasks
        self._check_job(job, files)
        fold = fold_vector(tasks, datasets)
        file = _file_of(job.dataset, files)
        found = read_scores(file, len(fold), data.label_names)
        _check_folds(file, found["fold"].ravel(), fold)
        scores = found["scores"]
        _check_scores(file, scores, fold)
        probabilities = found.get("probabilities")  # scores from 0 to 1 need not be probabilities
        if probabilities is not None:
            _check_probabilities(file, probabilities, fold)
            probabilities = probabilities.clip(0, 1)
        threshold = files.threshold
        if threshold is None and "predictions" in found:
            _check_predictions(file, found["predictions"], fold)
            predictions = found["predictions"] > 0
        else:
            if threshold is None:
                threshold = self._evident_threshold(job, file, scores[fold > 0])
            predictions = scores > threshold
        dataset = datasets.load(job, data.fingerprint)
        truth = dataset.Y.astype(bool)
        split = datasets.split(job, data.fingerprint)
        keyed = []
        for task in tasks:
            own = split.folds[task.repeat][task.fold]
            rows = own.test
            given = [m[rows] for m in (scores, predictions, probabilities) if m is not None]
            key = digest(task.key, digest_arrays(*given))
            meta = describe_fold(task, own, split.hash) | provenance()
            meta["machine"] = ""  # the one that made the scores is not known
            record = Record(
                test_rows=rows,
                truth=truth[rows],
                scores=scores[rows],
                predictions=predictions[rows],
                meta=meta,
                known=_rows_of(dataset.known, rows),
                probabilities=_rows_of(probabilities, rows),
                Y_train=truth[own.train],
                train_known=_rows_of(dataset.known, own.train),
            )
            keyed.append(replace(task, key=key, fit_key=key, record=record))
        return keyed

    def _check_job(self, job: Job, files: ScoreFiles) -> None:
        if job.stability:
            raise InputError("stability=true compares seeds, which imported scores do not have")
        if job.protocol.thresholds:
            raise InputError(
                "thresholds needs a method to fit; imported scores take algorithm.threshold"
            )
        path = files.path
        name = job.method.description
        other = self._paths.setdefault(job.description, path)
        if other != path:
            raise InputError(
                f"the scores in {other} and in {path} are both called {name}; import them one by "
                "one, each with its own algorithm.name"
            )

    def _evident_threshold(self, job: Job, file: Path, scores: np.ndarray) -> float:
        """½ for probabilities and 0 for margins, if all of the method's files agree on which.

        A regression on 0/1 labels also has scores of both signs, but never a negative mean.
        """
        name = job.method.description
        threshold = None
        if scores.min() >= 0 and scores.max() <= 1:
            threshold, kind = 0.5, "lie from 0 to 1"
        elif scores.max() > 0 > scores.mean().round(6):
            threshold, kind = 0.0, "have both signs and a negative mean"
        if threshold is None or self._thresholds.get(name, threshold) != threshold:
            raise InputError(
                f"{file} has no predictions, and it is not clear above which score a label is "
                f"relevant (they run from {scores.min():.3g} to {scores.max():.3g}); save "
                "predictions too, or set algorithm.threshold, such as 0 or 0.5"
            )
        if name not in self._thresholds:
            self._thresholds[name] = threshold
            self.notes.append(
                f"{name} has no predictions. Its scores {kind}, so those above {threshold:g} "
                "count as relevant; algorithm.threshold changes that"
            )
        return threshold


def _rows_of(matrix: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    return None if matrix is None else matrix[rows]


def _file_of(dataset: str, files: ScoreFiles) -> Path:
    directory = Path(files.path).expanduser()
    names = [f"{file_stem(dataset)}.{format}" for format in FORMATS]
    if not directory.is_dir():
        raise InputError(f"algorithm.path: {directory} is not a directory")
    found = [name for name in names if (directory / name).is_file()]
    if not found:
        raise InputError(
            f"{directory} has none of {', '.join(names)}; add the scores for {dataset}, or "
            "name the data sets that you have with dataset="
        )
    if len(found) > 1:
        raise InputError(f"{directory} has both {found[0]} and {found[1]}; remove one")
    return directory / found[0]


def _check_folds(file: Path, theirs: np.ndarray, ours: np.ndarray) -> None:
    rows = np.flatnonzero(theirs != ours)
    if rows.size:
        raise InputError(
            f"{file}: these are other folds than this run's: row {rows[0] + 1} is in fold "
            f"{theirs[rows[0]]:g}, not {ours[rows[0]]}. Save fold as it was exported, and run "
            "with the experiment, seed and cv keys of the export"
        )


def _check_scores(file: Path, scores: np.ndarray, fold: np.ndarray) -> None:
    cells = np.argwhere(~np.isfinite(scores) & (fold > 0)[:, None])
    if cells.size:
        raise InputError(
            f"{file}: scores must be finite, but row {cells[0, 0] + 1}, label {cells[0, 1] + 1} "
            "is NaN or infinite"
        )
    # A loop that counts from 0 leaves the last fold of a matrix of zeros as it was.
    empty = [k for k in range(1, fold.max() + 1) if not scores[fold == k].any()]
    if empty == [fold.max()]:
        raise InputError(f"{file}: all scores of fold {empty[0]} are 0; folds count from 1")


def _check_probabilities(file: Path, probabilities: np.ndarray, fold: np.ndarray) -> None:
    is_valid = (probabilities >= -_ROUNDING) & (probabilities <= 1 + _ROUNDING)
    cells = np.argwhere(~is_valid & (fold > 0)[:, None])
    if cells.size:
        row, label = cells[0]
        raise InputError(
            f"{file}: probabilities must lie from 0 to 1, but row {row + 1}, label {label + 1} "
            f"is {probabilities[row, label]:g}"
        )


def _check_predictions(file: Path, predictions: np.ndarray, fold: np.ndarray) -> None:
    values = np.unique(predictions[fold > 0])
    if not (set(values) <= {0, 1} or set(values) <= {-1, 1}):
        shown = ", ".join(f"{value:g}" for value in values[:5])
        raise InputError(f"{file}: predictions must be 0 and 1, or -1 and 1, not {shown}")
