"""One model for new rows, from all the rows of a data set."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench.config.arguments import as_request, configs_in
from sence_bench.config.resolution import resolve_one
from sence_bench.data.checking import checked
from sence_bench.data.dataset import Dataset
from sence_bench.data.encoder import encoder_of
from sence_bench.data.loading import load_from_config
from sence_bench.experiment.datasets import n_tfidf_columns
from sence_bench.experiment.job import Job
from sence_bench.experiment.suitability import (
    gets_reduced_text,
    reduction_note,
    with_rule_for_unknown,
)
from sence_bench.model.fitting import fold_seed
from sence_bench.model.groups import copies_note, n_rows_with_copies
from sence_bench.model.rows import Rows
from sence_bench.model.trained import TrainedModel


def train(
    data: Any,
    algorithm: Any,
    *,
    settings: Mapping[str, Any] | None = None,
    thresholds: str | None = None,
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
    thresholds : None, "f1" or "micro_f1"
        Choose each label's threshold, or one for all, by the F1 of out-of-fold scores.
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
    config = resolve_one(as_request([data], [algorithm], settings, configs), configs)
    (job,) = config.jobs
    if config.given_data:  # which is checked already
        (dataset,) = config.given_data.values()
        return train_job(job, dataset, random_state)
    if isinstance(data, Dataset):  # a catalogue set, unchanged
        return train_job(job, checked(data), random_state)
    dataset = load_from_config(job.dataset_config)
    for note in dataset.notes:
        warnings.warn(f"{dataset.name}: {note}", stacklevel=2)
    return train_job(job, dataset, random_state)


def train_job(job: Job, dataset: Dataset, random_state: int | None = None) -> TrainedModel:
    job, copies = with_rule_for_unknown(job, dataset.known is not None), job.protocol.copies
    notes = [reduction_note(job) if gets_reduced_text(job, n_tfidf_columns(dataset)) else None]
    if copies == "together":
        notes.append(copies_note(n_rows_with_copies(dataset.X), len(dataset.Y), copies))
    for note in filter(None, notes):
        warnings.warn(f"{dataset.name}: {note}", stacklevel=3)
    model = TrainedModel(
        encoder=encoder_of(dataset),
        label_names=dataset.label_names,
        config=replace(job.model_config, probabilities=True),
        name=job.method.description,
        random_state=fold_seed(job.protocol.seed, 0, 0) if random_state is None else random_state,
    )
    return model.fit_rows(Rows.of(dataset, copies))
