"""One model for new rows, from all the rows of a data set."""

import warnings
from collections.abc import Mapping
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench.api.trained_model import TrainedModel
from sence_bench.config.arguments import as_overrides, configs_in
from sence_bench.config.files import Configs
from sence_bench.config.overrides import Overrides
from sence_bench.config.resolution import RunConfig, resolve
from sence_bench.config.settings import GROUPS
from sence_bench.data.dataset import Dataset
from sence_bench.data.encoder import encoder_of
from sence_bench.data.loading import load_from_config
from sence_bench.experiment.fold.model import fold_seed
from sence_bench.experiment.importing import is_imported

_SETTINGS = (*GROUPS, "seed", "scaling", "output")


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
    config = resolve_one(as_overrides([data], [algorithm], settings), configs_in(config_dir))
    dataset = dataset_of(config)
    for note in () if isinstance(data, Dataset) else dataset.notes:
        warnings.warn(f"{dataset.name}: {note}", stacklevel=2)
    return train_job(config, dataset, thresholds, random_state)


def resolve_one(overrides: Overrides, configs: Configs) -> RunConfig:
    """The one job that the overrides describe. Keys that concern only a comparison are refused."""
    keys = [*overrides.sweep, *overrides.run, *overrides.hydra]
    for key in keys + ["experiment"] * bool(overrides.experiments):
        if key.partition(".")[0] not in _SETTINGS:
            raise InputError(f"{key} concerns a comparison, and has no effect on one model")
    config = resolve(overrides, configs)
    if len(config.jobs) > 1:
        raise InputError("a model has one data set, one method and one value for each setting")
    if missing := config.jobs[0].method.missing:
        raise InputError(missing)
    if is_imported(config.jobs[0].method.config):
        raise InputError("imported scores come without a model; choose another algorithm")
    return config


def dataset_of(config: RunConfig) -> Dataset:
    data = config.jobs[0].dataset_config
    return config.given_data[data["in_memory"]] if "in_memory" in data else load_from_config(data)


def train_job(
    config: RunConfig, dataset: Dataset, thresholds: str | None, random_state: int | None = None
) -> TrainedModel:
    (job,) = config.jobs
    model = TrainedModel(
        encoder=encoder_of(dataset),
        label_names=dataset.label_names,
        method=job.method,
        scaling=job.protocol.scaling,
        thresholds=thresholds,
        random_state=fold_seed(job.protocol.seed, 0, 0) if random_state is None else random_state,
    )
    return model._fit_encoded(dataset.X, dataset.Y)
