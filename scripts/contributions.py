"""What a method that was sent in for the leaderboard must satisfy, before any fold is refitted.

It lies in ``results/<suite>/contributed/<name>``: a folds.csv, and all that a ``--config-dir``
needs to run ``algorithm=<name>``.
"""

from collections.abc import Sequence
from pathlib import Path

from sence_bench._utils.errors import InputError
from sence_bench.analysis.ranking import HAS_RESULT
from sence_bench.analysis.trials import fold_frame
from sence_bench.config.files import Configs
from sence_bench.config.request import Request
from sence_bench.config.resolution import resolve
from sence_bench.experiment.job import Job
from sence_bench.results.folds_file import FoldRow, read_folds
from sence_bench.results.shipped import set_beside

_NOT_THE_METHODS = ("config.yaml", "dataset", "experiment")


def contributed_jobs(directory: Path, others: Sequence[Path], configs: Configs) -> list[Job]:
    """The jobs that a contribution's rows must come from. ``others`` are all contributions."""
    name = directory.name
    suite = directory.parents[1]
    if name in configs.names("algorithm"):
        raise InputError(f"there is a method {name} already; choose another name")
    if found := [part for part in _NOT_THE_METHODS if (directory / part).exists()]:
        raise InputError(f"remove its {found[0]}, which could change the suite")
    for module in directory.glob("*.py"):  # one process imports them all
        for twin in (other / module.name for other in others):
            if twin.exists() and twin.read_bytes() != module.read_bytes():
                raise InputError(f"{twin} is another module of that name; rename {module.name}")
    _check_whole(read_folds([directory]), suite)
    request = Request({"algorithm": [name]}, experiments=[suite.name])
    return resolve(request, Configs([directory, *configs.directories])).jobs


def _check_whole(rows: list[FoldRow], suite: Path) -> None:
    """Every fold of every set, with the data and the split of the suite's own rows."""
    shipped = read_folds([suite])
    _, notes = set_beside(rows, shipped, suite.name)
    n_own, n_all = (len({row["dataset"] for row in own}) for own in (rows, shipped))
    if n_own < n_all:
        notes.insert(0, f"Your results cover {n_own} of the {n_all} data sets of {suite.name}.")
    trials = fold_frame(rows, limits={}).drop_duplicates("trial")
    unfinished = trials[~trials["status"].isin(HAS_RESULT)]
    notes += [f"{t.dataset} is unfinished: {t.status}." for t in unfinished.itertuples()]
    if notes:
        raise InputError(" ".join(notes))
