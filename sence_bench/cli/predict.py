"""``sence-bench predict``: label new rows, with a saved model or with one that it fits."""

import sys
from collections.abc import Sequence
from pathlib import Path

from sence_bench._utils.errors import InputError, check_not_an_input
from sence_bench.cli.run import overrides_parser, take_keys
from sence_bench.cli.train import MODEL_KEYS, failures_in_one_line, fit_aloud

_OWN_KEYS = ("rows", "rows.sheet", "rows.encoding", "rows.multiline", "model")
_HELP = f"""\
keys:
  rows=FILE         the new rows, without labels; read as the training file was,
                    unless rows.sheet, rows.encoding or rows.multiline says otherwise
  output=DIR        gets predictions.csv (default: out)
  model=FILE        from `sence-bench train`. Opening it runs code, so it must be one you trust.
  thresholds=RULE   as in train; with model=, it refits nothing
  dataset.embed=DIR with model=, where its model for embeddings is now, if that has moved
or, to fit a model first:
{MODEL_KEYS}

examples:
  sence-bench predict model=my.joblib rows=new.csv output=out
  sence-bench predict dataset=file dataset.path=my.csv dataset.labels=tags \\
      algorithm=loo_stack rows=new.csv output=out
"""


def main(argv: Sequence[str]) -> int:
    description = "Label new rows, with a saved model or with one that is fitted first."
    arguments = overrides_parser("predict", description, _HELP).parse_intermixed_args(argv)
    own, words = take_keys(arguments.overrides, _OWN_KEYS)
    if not own.get("rows"):
        raise InputError("name the file of new rows, as rows=new.csv")
    moved: dict[str, str] = {}
    if "model" in own:
        moved, words = take_keys(words, ["dataset.embed"])
    _, of_a_fit = take_keys(words, ["output", "thresholds"])
    if "model" in own and of_a_fit:
        raise InputError(f"a saved model is used as it is, so {of_a_fit[0]} does not go with it")

    from sence_bench.api.saving import load_model
    from sence_bench.cli.summary import thresholds_hint
    from sence_bench.config.files import Configs
    from sence_bench.config.overrides import parse_overrides
    from sence_bench.config.resolution import resolve_one
    from sence_bench.data.checking import encoder_of
    from sence_bench.data.loading import load_from_config
    from sence_bench.data.recipe import parse_recipe
    from sence_bench.experiment.datasets import files_of
    from sence_bench.model.rows import labels_per_row
    from sence_bench.results.predictions_file import check_may_write, write_predictions

    configs = Configs(arguments.config_dir)
    request = parse_overrides(words, False, configs)
    config = resolve_one(request, configs)
    (job,) = config.jobs
    rows = Path(own["rows"]).expanduser()
    file = config.output / "predictions.csv"
    keys = [key for key in own if key.startswith("rows.")]
    options: dict[str, str | bool] = {key.removeprefix("rows."): own[key] for key in keys}
    if options.get("multiline") in ("true", "false"):
        options["multiline"] = options["multiline"] == "true"
    parse_recipe(options)  # checks the values
    if "model" in own:
        saved = Path(own["model"]).expanduser()
        check_not_an_input(file, [rows, saved])
        check_may_write(file)
        with failures_in_one_line():
            model = load_model(saved)
            if "thresholds" in request.sweep:
                model.set_thresholds(job.protocol.thresholds)
        if moved:
            model.set_embedding_model(moved["dataset.embed"])
    else:
        dataset = load_from_config(job.dataset_config)
        check_not_an_input(file, [rows, *files_of(job.dataset_config)])
        check_may_write(file)
        encoder_of(dataset).read(rows, **options)  # refuse them before a fit that may take long
        model = fit_aloud(job, dataset)
    new = model.read(rows, **options)
    for note in new.notes:
        print(f"note: {rows}: {note}", file=sys.stderr)
    with failures_in_one_line():
        labels, probabilities = model.labels_and_probabilities(new)
    write_predictions(file, new.identifiers, model.label_names, labels, probabilities)
    print(f"The labels and probabilities of {len(labels):,} rows are in {file}")
    predicted = labels_per_row(labels)
    usual = model.labels_per_row_
    if usual is not None:
        print(f"Labels per row: {predicted:.2f} predicted, {usual:.2f} in the training data.")
        if hint := thresholds_hint(predicted, usual, model.config.thresholds):
            print(f"note: the model {hint}", file=sys.stderr)
    return 0
