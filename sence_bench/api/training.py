"""One model for new rows, from all the rows of a data set."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench.api.given_data import describe
from sence_bench.config.arguments import as_request, configs_in
from sence_bench.config.resolution import resolve_one
from sence_bench.data.checking import encoder_of
from sence_bench.data.dataset import Dataset
from sence_bench.data.loading import load_from_config
from sence_bench.experiment.job import Job
from sence_bench.model.fitting import fold_seed
from sence_bench.model.groups import copies_note, n_rows_with_copies
from sence_bench.model.rows import Rows, training_share
from sence_bench.model.suitability import gets_reduced_text, n_tfidf_columns, reduction_note
from sence_bench.model.trained import TrainedModel


def train(
    data: Any,
    algorithm: Any,
    *,
    settings: Mapping[str, Any] | None = None,
    thresholds: Any = None,
    random_state: int | None = None,
    config_dir: Any = None,
) -> TrainedModel:
    """Fit the encoding, imputation, scaling, any tuning and the method on all rows of ``data``.

    The code is that of a benchmark's fold, so the model is the one that was benchmarked.

    Parameters
    ----------
    data : name, path or Dataset
    algorithm : name of a config, or estimator
    settings : dict, optional
        Keys of the command line that concern the model, such as ``{"algorithm.ratio": 0.2}``.
    thresholds : str, number or mapping, optional
        Where ``predict`` cuts the probabilities. ``"f1"``, ``"micro_f1"``, ``"precision@0.9"`` and
        ``"recall@0.9"`` choose the cuts on out-of-fold scores. A number is the cut for all labels,
        and a mapping from labels to numbers leaves the others at ½.
        By default, ``predict`` gives the method's own predictions.
    random_state : int, optional
        By default that of a benchmark's first fold. A fold's record holds its own.
    config_dir : path or list of paths, optional
        Your own YAML files, as with ``--config-dir``.
    """
    if "output" in (settings or {}):
        raise InputError("train writes no file; save its model as any other, with joblib.dump")
    configs = configs_in(config_dir)
    if thresholds is not None:
        settings = {**(settings or {}), "thresholds": thresholds}
    description, dataset = describe(data)
    request = as_request([description], [algorithm], settings, configs)
    (job,) = resolve_one(request, configs).jobs
    if dataset is None:
        dataset = load_from_config(job.dataset_config)
        for note in dataset.notes:
            warnings.warn(f"{dataset.name}: {note}", stacklevel=2)
    return train_job(job, dataset, random_state)


def train_job(job: Job, dataset: Dataset, random_state: int | None = None) -> TrainedModel:
    protocol = job.protocol
    config = replace(job.model_config, probabilities=True)
    for note in _notes(job, dataset):
        warnings.warn(f"{dataset.name}: {note}", stacklevel=3)
    rows = Rows.of(dataset, config.copies)
    if protocol.train_share < 1:
        grouped = rows.with_near_copies() if config.near_copies else rows
        rows = rows.take(training_share(grouped.splitter, protocol.train_share, [protocol.cv_seed]))
    model = TrainedModel(
        encoder=encoder_of(dataset),
        label_names=dataset.label_names,
        config=config,
        name=job.method.description,
        random_state=fold_seed(protocol.seed, 0, 0) if random_state is None else random_state,
    )
    return model.fit_rows(rows, dataset.name)


def _notes(job: Job, dataset: Dataset) -> list[str]:
    notes = []
    if gets_reduced_text(job.method.config, n_tfidf_columns(dataset)):
        notes.append(reduction_note(job.method.description))
    if job.protocol.copies == "together":
        n_with_copies = n_rows_with_copies(dataset.X)
        if note := copies_note(n_with_copies, len(dataset.Y), "together"):
            notes.append(note)
    return notes
