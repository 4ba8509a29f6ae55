"""``sence-bench export``: data sets with their folds, for a method in another language."""

import sys
from collections.abc import Sequence

from sence_bench._utils.errors import InputError
from sence_bench.cli.run import overrides_parser, take_keys

_LAYOUT = """\
X is rows by features. It is not scaled, and a gap is NaN. Y is 0/1, rows by labels.
fold counts from 1: fold k tests the rows with fold == k. A row with fold 0 is never tested.
Fold k trains on all other rows or, if the file has a mask train, on those in its column k."""
_HELP = f"""\
keys:
  format=mat        or npz, csv
  output=DIR        gets one file for each data set (default: out)
  and those of `sence-bench run` that choose data and folds: experiment, dataset, seed, cv.*

{_LAYOUT}

example:
  sence-bench export experiment=core output=folds
  sence-bench run experiment=core algorithm=imported algorithm.path=scores output=out
"""


def main(argv: Sequence[str]) -> int:
    description = "Write each data set with its folds, for a method in another language."
    arguments = overrides_parser("export", description, _HELP).parse_intermixed_args(argv)
    own, words = take_keys(arguments.overrides, ["format"])
    format = own.get("format", "mat")

    from sence_bench.config.files import Configs
    from sence_bench.config.imported import IMPORTED
    from sence_bench.config.overrides import parse_overrides
    from sence_bench.config.resolution import resolve
    from sence_bench.experiment.datasets import Datasets
    from sence_bench.experiment.exporting import FORMATS, plan_exports
    from sence_bench.experiment.plan import make_plan
    from sence_bench.results.records import Store

    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    configs = Configs(arguments.config_dir)
    request = parse_overrides(words, arguments.multirun, configs)
    if odd := [key for key in request.sweep if key.startswith(("algorithm", "base_learner"))]:
        raise InputError(f"export fits nothing, so it takes no {odd[0]}")
    # The folds and the scaling are those that the scores will be imported under.
    request.sweep |= {"algorithm": [IMPORTED], "algorithm.path": ["."]}
    config = resolve(request, configs)
    datasets = Datasets(Store(config.store), {}, read_only=True)
    plan = make_plan(config.jobs, datasets)
    exports = plan_exports(plan.tasks, datasets, config.output, format)
    for note in plan.notes + [f"{name} is left out: {why}" for name, why in plan.skipped.items()]:
        print(f"note: {note}", file=sys.stderr)
    for export in exports:
        if not config.dry_run:
            export.write()
        (rows, features), labels = export.dataset.X.shape, export.dataset.Y.shape[1]
        print(
            f"{export.file}: {rows} rows, {features} features, {labels} labels; "
            f"the methods here get scaling={export.scaling}"
        )
    print(_LAYOUT)
    print("Save scores, fold and predictions under the same file names, for algorithm=imported.")
    return 0
