"""The results that come with the package, and which of a user's folds are comparable with them."""

import csv
import shlex
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import yaml

from sence_bench._utils import resources
from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import canonical_json
from sence_bench.protocol import SETTINGS
from sence_bench.results.columns import MEMORY, TIME
from sence_bench.results.folds_file import FOLDS_FILE, FoldRow, read_folds, read_rows
from sence_bench.results.migrations import with_hashes

SUITES = ("holdout", "core", "large")  # the first that has results is the default
SHIPPED = (*SUITES, "sence_paper")
OURS = ("loo_stack", "loo_stack_forest", "ensemble")
SHAPED_OURS = yaml.safe_load(Path(__file__).with_name("shaped_ours.yaml").read_bytes())
TUNED_TIME = "tuned time"  # beside TIME and MEMORY among a suite's limits
# Settings that a method may choose for itself. For cv.seed, the folds themselves are compared.
_MAY_DIFFER = ("seed", "scaling", "thresholds", "unknown", "cv.seed")
_MUST_AGREE = [setting for setting in SETTINGS if setting.key not in _MAY_DIFFER]


def shipped_directory(name: str) -> Path:
    if name not in SHIPPED:
        raise InputError(f"no shipped results {name!r}; choose from {', '.join(SHIPPED)}")
    if not (resources.RESULTS_DIR / name / FOLDS_FILE).is_file():
        raise InputError(
            f"this release has no results for {name} yet; to compare methods on it, fit them all "
            f"with `sence-bench run experiment={name} output=out`, then `sence-bench report out`"
        )
    return resources.RESULTS_DIR / name


def shipped_datasets(name: str) -> set[str]:
    """The names of the data sets in these shipped results; none if there are no results yet."""
    file = resources.RESULTS_DIR / name / FOLDS_FILE
    if not file.is_file():
        return set()
    with file.open(encoding="utf-8", newline="") as stream:
        return {row["dataset"] for row in csv.DictReader(stream)}


def find_suite(own: Sequence[FoldRow]) -> str:
    """The suite with results that has most of these rows' data sets."""
    names = {row["dataset"] for row in own}
    suites = {suite: shipped_datasets(suite) for suite in SUITES}
    shares = {suite: len(names & datasets) for suite, datasets in suites.items() if datasets}
    return max(shares, key=shares.__getitem__, default="core")


def contributed_to(suite: Path) -> list[Path]:
    """The directories of the methods that others have sent in, one for each."""
    return sorted(path for path in suite.glob("contributed/*") if path.is_dir())


def suite_limits(name: str | None) -> dict[str, float]:
    """The seconds and the GiB that one fold of a suite may take. Other results have no limits."""
    if name not in SUITES:
        return {}
    settings = _study(str(name))["settings"]
    return {
        TIME: settings["timeout"],
        TUNED_TIME: settings["tuned_timeout"],
        MEMORY: settings["memory_gib"],
    }


def suite_algorithms(name: str) -> list[str]:
    return _study(name)["blocks"][0]["algorithm"]


def _study(name: str) -> dict[str, Any]:
    return yaml.safe_load((resources.CONF_DIR / "experiment" / f"{name}.yaml").read_bytes())


def with_shipped(own: Sequence[FoldRow], name: str) -> tuple[list[FoldRow], list[str]]:
    """``set_beside`` for the shipped results of this name, the contributed ones included."""
    directory = shipped_directory(name)
    return set_beside(own, read_folds([directory, *contributed_to(directory)]), name)


def set_beside(
    own: Sequence[FoldRow], shipped: Sequence[FoldRow], name: str
) -> tuple[list[FoldRow], list[str]]:
    """The user's and the shipped rows on the data sets that they share, and notes on the rest.

    The user's rows get the flag ``is_own``, and ``is_new`` if no shipped method has their
    parameters. A method that ran on such a set only with other data, folds, tie rule or noise is
    refused.
    """
    if not own:
        return list(shipped), []
    datasets = {row["dataset"] for row in shipped}
    methods = {_method_of(row) for row in shipped}
    kept, unlike, foreign = [], {}, {}
    for row, difference in zip(own, _differences(own, shipped), strict=True):
        if row["dataset"] not in datasets:
            foreign[row["dataset"]] = row
        elif difference:
            unlike[row["algorithm"], row["dataset"]] = (row, difference)
        else:
            kept.append(row | {"is_own": True, "is_new": _method_of(row) not in methods})
    alike = {(row["algorithm"], row["dataset"]) for row in kept}
    for place, (row, difference) in unlike.items():
        if place not in alike:
            raise InputError(
                f"{row['from']}: {' on '.join(place)} cannot be compared with the shipped "
                f"{name} results, as {difference}; {_how_to_rerun(row, name)}"
            )
    if not kept:
        advice = _how_to_rerun(own[0], name)
        suite = find_suite(own)
        if "" in _differences(own, read_rows(resources.RESULTS_DIR / suite / FOLDS_FILE)):
            advice = f"its folds are those of {suite}, so use --suite {suite} or --shipped {suite}"
        raise InputError(
            f"{own[0]['from']} shares no data set with the shipped {name} results; {advice}"
        )
    shared = {dataset for _, dataset in alike}
    notes = []
    if foreign:
        notes.append(
            f"Left out, because {name} does not have these data sets: {', '.join(foreign)}."
        )
    if unlike:
        places = ", ".join(map(" on ".join, unlike))
        notes.append(
            f"Some runs of {places} do not follow the protocol of {name}, and are left out."
        )
    return [*kept, *(row for row in shipped if row["dataset"] in shared)], notes


def _method_of(row: FoldRow) -> tuple[Any, ...]:
    return row["algorithm"], row["base_learner"], canonical_json(row["params"]), row["seed"]


def _differences(own: Sequence[FoldRow], shipped: Sequence[FoldRow]) -> list[str]:
    """For each of the user's rows, why it is not comparable with the shipped ones, or nothing."""
    rows = with_hashes([*own, *shipped])
    place = itemgetter("dataset", "repeat", "fold")
    by_dataset = {row["dataset"]: row for row in rows[len(own) :]}
    by_fold = {place(row): row for row in rows[len(own) :]}

    def difference(row: FoldRow) -> str:
        sample = by_fold.get(place(row), by_dataset.get(row["dataset"]))
        if sample is None or row["content_hash"] != sample["content_hash"]:
            return "its data are not the same"
        for setting in _MUST_AGREE:
            ours, theirs = row[setting.column], sample[setting.column]
            if ours != theirs:
                return f"it has {setting.key}={ours} where they have {theirs}"
        cut = "fold_hash" if place(row) in by_fold else "split"
        return "" if row[cut] == sample[cut] else "its folds are not the same"

    return [difference(row) for row in rows[: len(own)]]


def _how_to_rerun(row: FoldRow, name: str) -> str:
    words = ["sence-bench", "run", f"experiment={name}", f"algorithm={row['algorithm']}"]
    return (
        f"run `{shlex.join(words)}` into a new output, with your --config-dir if it needs one "
        "and with no other setting"
    )
