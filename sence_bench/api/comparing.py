"""A whole comparison from Python."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench.api.given_data import describe_all
from sence_bench.api.results import Results
from sence_bench.api.running import Runner
from sence_bench.config.arguments import as_list, as_request, configs_in
from sence_bench.config.resolution import resolve
from sence_bench.data.dataset import Dataset
from sence_bench.results.folds_file import STABILITY_FILE, read_rows


def benchmark(
    datasets: Any = None,
    algorithms: Any = None,
    *,
    experiment: str | None = None,
    settings: Mapping[str, Any] | None = None,
    output: str | os.PathLike[str] | None = None,
    config_dir: Any = None,
) -> Results:
    """Cross-validate methods on data sets, exactly as ``sence-bench run`` does.

    Finished folds are stored, so a second call fits only what has changed. The results hold the
    folds of this call alone; ``load_results(output)`` has all that the directory holds. If some
    folds fail, a warning says so and ``Results.failures`` has the causes.

    Parameters
    ----------
    datasets : list of names, paths or Datasets
    algorithms : list or dict of config names or estimators
        A dictionary's keys name the methods in the results. An estimator's class may be defined
        in a notebook or a script. It is cloned for each fold.
    experiment : str, optional
        A study, such as ``"core"``. ``datasets`` and ``algorithms`` take the place of its own.
    settings : dict, optional
        Any keys of the command line, such as ``{"cv.folds": 5, "n_jobs": 2}``.
    output : path, default "out"
        The directory for ``folds.csv`` and the folds' records.
    config_dir : path or list of paths, optional
        Your own YAML files, as with ``--config-dir``.
    """
    named = {"experiment": experiment, "output": output}
    given = {key: value for key, value in named.items() if value is not None}
    configs = configs_in(config_dir)
    in_memory: dict[str, Dataset] = {}
    if datasets is not None:
        datasets, in_memory = describe_all(as_list(datasets))
    request = as_request(datasets, algorithms, {**(settings or {}), **given}, configs)
    config = resolve(request, configs)
    runner = Runner(config, configs, in_memory)
    if config.dry_run:
        print(f"{runner.n_stored} folds are finished, {len(runner.remaining)} remain to fit.")
    else:
        runner.finish()
    run = runner.run
    home = config.output.resolve()
    folds = [{**row, "from": str(home)} for row in run.rows_with_limits()]
    failures = {
        task.description: run.failures[task.key]
        for tasks in run.jobs
        for task in tasks
        if task.key in run.failures
    }
    if failures:
        first = ": ".join(next(iter(failures.items())))
        if not any(map(run.rows, run.jobs)):
            raise InputError(f"no fold finished. {first}")
        warnings.warn(f"{len(failures)} folds did not finish, such as {first}", stacklevel=2)
    indexes = {key: data.index for key, data in in_memory.items() if data.index is not None}
    return Results(folds, read_rows(home / STABILITY_FILE), [home], failures, indexes=indexes)
