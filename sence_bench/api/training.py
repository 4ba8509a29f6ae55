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
from sence_bench.experiment.job import Job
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
    thresholds : None or "f1"
        With "f1", each label's threshold is the one with the best F1 on out-of-fold scores.
        By default, ``predict`` gives the method's own predictions.
    random_state : int, optional
        By default that of a benchmark's first fold. A fold's record holds its own.
    config_dir : path or list of paths, optional
        Your own YAML files, as with ``--config-dir``.
    """
    if "output" in (settings or {}):
        raise InputError("train writes no file; save its model as any other, with joblib.dump")
    configs = configs_in(config_dir)
    (job,) = resolve_one(as_request([data], [algorithm], settings, configs), configs).jobs
    if isinstance(data, Dataset):
        return train_job(job, checked(data), thresholds, random_state)
    dataset = load_from_config(job.dataset_config)
    for note in dataset.notes:
        warnings.warn(f"{dataset.name}: {note}", stacklevel=2)
    return train_job(job, dataset, thresholds, random_state)


def train_job(
    job: Job, dataset: Dataset, thresholds: str | None, random_state: int | None = None
) -> TrainedModel:
    if thresholds not in (None, "f1"):
        raise InputError(f"thresholds must be 'f1' or left out, not {thresholds!r}")
    note = copies_note(n_rows_with_copies(dataset.X), len(dataset.Y), job.protocol.copies)
    if note and job.protocol.copies == "together":
        warnings.warn(f"{dataset.name}: {note}", stacklevel=3)
    model = TrainedModel(
        encoder=encoder_of(dataset),
        label_names=dataset.label_names,
        config=replace(job.model_config, thresholds=thresholds, probabilities=True),
        name=job.method.description,
        random_state=fold_seed(job.protocol.seed, 0, 0) if random_state is None else random_state,
    )
    return model.fit_rows(Rows.of(dataset, job.protocol.copies))
