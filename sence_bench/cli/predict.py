"""``sence-bench predict``: fit one method on all rows of a data set, and label new rows."""

import csv
import io
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sence_bench._utils.errors import InputError, check_not_an_input
from sence_bench.cli.run import overrides_parser, take_keys

_OWN_KEYS = ("rows", "rows.sheet", "rows.encoding", "thresholds")
_HELP = """\
keys:
  rows=FILE         the new rows, without labels; read as the data set's file is,
                    unless rows.sheet or rows.encoding says otherwise
  thresholds=f1     give each label the threshold with the best out-of-fold F1
  output=DIR        gets predictions.csv (default: out)
  and those of `sence-bench run` that concern one model: dataset, algorithm,
  base_learner, their parameters, scaling and seed

example:
  sence-bench predict dataset=file dataset.path=my.csv dataset.labels=tags \\
      algorithm=loo_stack rows=new.csv output=out
"""


def main(argv: Sequence[str]) -> int:
    description = "Fit one method on all rows of a data set, and label new rows."
    arguments = overrides_parser("predict", description, _HELP).parse_intermixed_args(argv)
    own, words = take_keys(arguments.overrides, _OWN_KEYS)
    if not own.get("rows"):
        raise InputError("name the file of new rows, as rows=new.csv")

    from sence_bench.api.training import train_job
    from sence_bench.config.files import Configs
    from sence_bench.config.overrides import parse_overrides
    from sence_bench.config.resolution import resolve_one
    from sence_bench.data.encoder import encoder_of
    from sence_bench.data.loading import load_from_config
    from sence_bench.data.recipe import parse_recipe
    from sence_bench.experiment.datasets import files_of
    from sence_bench.results.files import write_atomically

    configs = Configs(arguments.config_dir)
    config = resolve_one(parse_overrides(words, False, configs), configs)
    (job,) = config.jobs
    dataset, rows = load_from_config(job.dataset_config), Path(own["rows"]).expanduser()
    file = config.output / "predictions.csv"
    check_not_an_input(file, [rows, *files_of(job.dataset_config)])
    reading = {key.removeprefix("rows."): own[key] for key in own if key.startswith("rows.")}
    parse_recipe(reading)  # checks the values
    new = encoder_of(dataset).read(rows, **reading)  # before the fit, which may take long
    for name, notes in ((dataset.name, dataset.notes), (rows, new.notes)):
        for note in notes:
            print(f"note: {name}: {note}", file=sys.stderr)
    if dataset.reading:
        print(f"{dataset.name}: {dataset.reading}")
    print(f"Fitting {job.method.description} on {len(dataset.Y):,} rows.", flush=True)
    with _failures_in_one_line():
        model = train_job(job, dataset, own.get("thresholds"))
        labels, probabilities = model.predict_encoded(new.X)
    write_atomically(file, _as_csv(new.identifiers, dataset.label_names, labels, probabilities))
    print(f"The labels and probabilities of {len(labels):,} rows are in {file}")
    return 0


@contextmanager
def _failures_in_one_line() -> Iterator[None]:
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


def _as_csv(identifiers: Any, names: list[str], labels: Any, probabilities: Any) -> bytes:
    """Each row's identifiers, or else its number; then its labels; then their probabilities."""
    from sence_bench.results.columns import as_text_cell

    keys: dict[str, Any] = {n: map(as_text_cell, column) for n, column in identifiers.items()}
    columns = keys or {"row": range(1, len(labels) + 1)}
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(as_text_cell, [*columns, *names, *(f"P({name})" for name in names)]))
    for *key, flags, chances in zip(*columns.values(), labels, probabilities, strict=True):
        writer.writerow([*key, *flags.tolist(), *(f"{chance:.6g}" for chance in chances.tolist())])
    return text.getvalue().encode()
