"""``sence-bench train``: fit one method on all rows of a data set, and save the model."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sence_bench._utils.errors import InputError, check_not_an_input
from sence_bench.cli.run import overrides_parser, take_keys

if TYPE_CHECKING:
    from sence_bench.data.dataset import Dataset
    from sence_bench.experiment.job import Job
    from sence_bench.model.trained import TrainedModel

MODEL_KEYS = """\
  the keys of `sence-bench run` that concern one model: dataset, algorithm, base_learner,
  their parameters, scaling, seed, thresholds, unknown, cv.copies and cv.train_share"""
_HELP = f"""\
keys:
  model=FILE        gets the model; `sence-bench predict model=FILE` uses it
{MODEL_KEYS}

example:
  sence-bench train dataset=file dataset.path=my.csv dataset.labels=tags \\
      algorithm=loo_stack thresholds=f1 model=my.joblib
"""


def main(argv: Sequence[str]) -> int:
    description = "Fit one method on all rows of a data set, and save the model."
    arguments = overrides_parser("train", description, _HELP).parse_intermixed_args(argv)
    own, words = take_keys(arguments.overrides, ["model", "output"])
    if not own.get("model") or "output" in own:
        raise InputError("train writes one file: name it as model=my.joblib, and give no output")

    from sence_bench.api.saving import check_may_save_to, save_model
    from sence_bench.config.files import Configs
    from sence_bench.config.overrides import parse_overrides
    from sence_bench.config.resolution import resolve_one
    from sence_bench.data.loading import load_from_config
    from sence_bench.experiment.datasets import files_of
    from sence_bench.results.files import writing

    configs = Configs(arguments.config_dir)
    file = Path(own["model"]).expanduser()
    (job,) = resolve_one(parse_overrides(words, False, configs), configs).jobs
    dataset = load_from_config(job.dataset_config)
    check_not_an_input(file, files_of(job.dataset_config))
    with writing(file):  # before the fit, which may take long
        check_may_save_to(file)
    save_model(fit_aloud(job, dataset), file)
    print(f"The model is in {file}")
    return 0


def fit_aloud(job: "Job", dataset: "Dataset") -> "TrainedModel":
    """Fit the model, and say how the data was read."""
    from sence_bench.api.training import train_job

    for note in dataset.notes:
        print(f"note: {dataset.name}: {note}", file=sys.stderr)
    if dataset.reading:
        print(f"{dataset.name}: {dataset.reading}")
    print(f"Fitting {job.method.description} on {len(dataset.Y):,} rows.", flush=True)
    with failures_in_one_line():
        return train_job(job, dataset)


@contextmanager
def failures_in_one_line() -> Iterator[None]:
    """A method, which may be the user's, can warn of or raise anything."""
    with warnings.catch_warnings(record=True) as caught:
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"the method failed: {type(error).__name__}: {error}") from error
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        print(f"warning: {message}", file=sys.stderr)
