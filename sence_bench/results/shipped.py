"""The results that come with the package, and which of a user's folds are comparable with them.

Shipped results go by the name of their study. Several suites are pooled by a name with commas,
such as ``holdout,core``.
"""

import csv
import shlex
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, product
from operator import itemgetter
from pathlib import Path
from typing import Any

import yaml

from sence_bench._utils import resources
from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import canonical_json
from sence_bench._utils.wording import listed
from sence_bench.protocol import SETTINGS, Setting
from sence_bench.results.columns import MEMORY, TIME
from sence_bench.results.folds_file import (
    FOLDS_FILE,
    FoldRow,
    configuration_of,
    read_folds,
    read_rows,
)
from sence_bench.results.migrations import with_hashes

SUITES = ("applied", "holdout", "core", "large")  # the first that has results is the default
# These studies repeat the folds of core at several levels of some settings.
_SWEPT = {"noise": ("noise.kind", "noise.level"), "learning": ("cv.train_share",)}
_SWEPT_SUITE = "core"
SHIPPED = (*SUITES, "sence_paper", *_SWEPT)
OURS = ("loo_stack", "loo_stack_forest", "ensemble")
SHAPED_OURS = yaml.safe_load(Path(__file__).with_name("shaped_ours.yaml").read_bytes())
SHAPED_OURS |= dict.fromkeys(_SWEPT, SHAPED_OURS[_SWEPT_SUITE])
TUNED_TIME = "tuned time"  # beside TIME and MEMORY among a suite's limits
# Settings that a method may choose for itself. For cv.seed, the folds themselves are compared.
_MAY_DIFFER = ("seed", "scaling", "thresholds", "unknown", "cv.seed")
_MUST_AGREE = [setting for setting in SETTINGS if setting.key not in _MAY_DIFFER]


def studies_in(name: str) -> list[str]:
    """The one study of this name, or the suites that it pools."""
    studies = list(dict.fromkeys(part.strip() for part in name.split(",")))
    for study in studies:
        if study not in SHIPPED:
            raise InputError(f"no shipped results {study!r}; choose from {', '.join(SHIPPED)}")
        if study not in SUITES and len(studies) > 1:
            raise InputError(f"{study} cannot be pooled; only {listed(SUITES)} can")
    return studies


def shipped_datasets(name: str) -> set[str]:
    """The names of the data sets in these shipped results; none if there are no results yet."""
    datasets: set[str] = set()
    for study in studies_in(name):
        file = resources.RESULTS_DIR / study / FOLDS_FILE
        if file.is_file():
            with file.open(encoding="utf-8", newline="") as stream:
                datasets.update(row["dataset"] for row in csv.DictReader(stream))
    return datasets


def is_complete(suite: str) -> bool:
    """Whether each of the suite's methods has folds, or a passed limit, on each of its sets."""
    if not shipped_datasets(suite):
        return False
    block = _config(suite)["blocks"][0]
    present = {(row["dataset"], row["algorithm"]) for row in _read_shipped(suite)}
    return present >= set(product(block["dataset"], block["algorithm"]))


def find_suite(own: Sequence[FoldRow]) -> str:
    """The suite with results that has most of these rows' data sets."""
    names = {row["dataset"] for row in own}
    suites = {suite: shipped_datasets(suite) for suite in SUITES}
    shares = {suite: len(names & datasets) for suite, datasets in suites.items() if datasets}
    return max(shares, key=shares.__getitem__, default="core")


def contributed_to(suite: Path) -> list[Path]:
    """The directories of the methods that others have sent in, one for each."""
    return sorted(path for path in suite.glob("contributed/*") if path.is_dir())


def shaped_ours(name: str) -> str:
    """How the data of these results shaped this project's own methods."""
    studies = studies_in(name)
    if len(studies) == 1:
        return SHAPED_OURS.get(studies[0], "")
    return " ".join(
        f"On {study}: {SHAPED_OURS[study]}" for study in studies if study in SHAPED_OURS
    )


def suite_limits(name: str | None) -> dict[str, float]:
    """The seconds and the GiB that one fold of a suite may take. Other results have no limits."""
    if name is None:
        return {}
    first, *others = map(_limits, studies_in(name))
    if any(limits != first for limits in others):
        raise InputError(f"{name} cannot be pooled, as their limits of time or memory differ")
    return first


def _limits(study: str) -> dict[str, float]:
    suite = _SWEPT_SUITE if study in _SWEPT else study
    if suite not in SUITES:
        return {}
    settings = _config(suite)["settings"]
    return {
        TIME: settings["timeout"],
        TUNED_TIME: settings["tuned_timeout"],
        MEMORY: settings["memory_gib"],
    }


def suite_algorithms(name: str) -> list[str]:
    """The methods of a suite, or those that all the pooled suites have."""
    first, *others = (_config(suite)["blocks"][0]["algorithm"] for suite in studies_in(name))
    return [algorithm for algorithm in first if all(algorithm in own for own in others)]


def _config(study: str) -> dict[str, Any]:
    return yaml.safe_load((resources.CONF_DIR / "experiment" / f"{study}.yaml").read_bytes())


def refit_command(name: str, algorithms: Collection[str] = ()) -> str:
    """The command that fits these methods, or else all, on the folds of the shipped results."""
    studies = studies_in(name)
    words = ["sence-bench", "run", f"experiment={','.join(studies)}"]
    is_whole_suite = name in SUITES and set(algorithms) == set(suite_algorithms(name))
    if algorithms and not is_whole_suite:
        words.append(f"algorithm={','.join(algorithms)}")
    return shlex.join([*words, "output=refitted"])


def with_shipped(own: Sequence[FoldRow], name: str) -> tuple[list[FoldRow], list[str]]:
    """``set_beside`` for the shipped results of this name, the contributed ones included.

    Suites that share a data set are refused, since it would count twice. If they differ in
    protocol, the first note warns of that.
    """
    by_study = {study: _read_shipped(study) for study in studies_in(name)}
    _check_disjoint(by_study)
    shipped = [row for rows in by_study.values() for row in rows]
    rows, notes = set_beside(own, shipped, ",".join(by_study))
    return rows, _protocol_warnings(by_study, {row["dataset"] for row in rows}) + notes


def _read_shipped(study: str) -> list[FoldRow]:
    directory = resources.RESULTS_DIR / study
    if not (directory / FOLDS_FILE).is_file():
        raise InputError(
            f"this release has no results for {study} yet; to compare methods on it, fit them all "
            f"with `sence-bench run experiment={study} output=out`, then `sence-bench report out`"
        )
    return read_folds([directory, *contributed_to(directory)])


def _check_disjoint(by_suite: dict[str, list[FoldRow]]) -> None:
    for first, second in combinations(by_suite, 2):
        names = {row["dataset"] for row in by_suite[first]}
        contents = {row["content_hash"] for row in by_suite[first]} - {""}
        shared = {
            row["dataset"]
            for row in by_suite[second]
            if row["dataset"] in names or row["content_hash"] in contents
        }
        if shared:
            raise InputError(
                f"{first} and {second} cannot be pooled, as both have the data of "
                f"{listed(sorted(shared))}, which would count twice; take one at a time"
            )


def _protocol_warnings(by_suite: dict[str, list[FoldRow]], datasets: set[str]) -> list[str]:
    """One warning if the suites to which these data sets belong differ in a setting."""
    samples = {}
    for suite, rows in by_suite.items():
        if any(row["dataset"] in datasets for row in rows):
            samples[suite] = rows[0]
    differences = []
    for setting in _MUST_AGREE:
        values = {suite: row[setting.column] for suite, row in samples.items()}
        if len(set(values.values())) > 1:
            places = [f"{'unset' if v is None else v} in {suite}" for suite, v in values.items()]
            differences.append(f"{setting.key} is {listed(places)}")
    if not differences:
        return []
    return [
        f"Warning: the pooled suites differ in protocol: {'; '.join(differences)}. On any one data "
        "set, all methods follow the same."
    ]


def set_beside(
    own: Sequence[FoldRow], shipped: Sequence[FoldRow], name: str
) -> tuple[list[FoldRow], list[str]]:
    """The user's and the shipped rows on the data sets that they share, and notes on the rest.

    The user's rows get the flag ``is_own``, and ``is_new`` if no shipped method has their
    parameters. A method that ran on such a set only with other data, folds, tie rule or noise is
    refused. What the study itself sweeps may have any level.
    """
    if not own:
        return list(shipped), []
    own = _with_zero_noise_as_none(own)
    swept = [setting for setting in SETTINGS if setting.key in _SWEPT.get(name, ())]
    datasets = {row["dataset"] for row in shipped}
    methods = {_method_of(row) for row in shipped}
    kept = []
    unlike = {}
    foreign = {}
    for row, difference in zip(own, _differences(own, shipped, swept), strict=True):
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
    notes = _level_notes(kept, shipped, swept, name)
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


def _with_zero_noise_as_none(rows: Sequence[FoldRow]) -> list[FoldRow]:
    """A sweep's ``noise.level=0`` changes no label, so its rows stand for the clean run."""

    def identity(row: FoldRow) -> tuple[Any, ...]:
        return configuration_of(row), row["split"], row["repeat"], row["fold"], row["from"]

    def is_zero(row: FoldRow) -> bool:
        return row["noise.level"] == 0 and row["noise.kind"] != "single"  # that has no level

    kept = [row for row in rows if not is_zero(row)]
    present = set(map(identity, kept))
    for row in filter(is_zero, rows):
        clean = row | {"noise.kind": "none", "noise.level": None}
        if identity(clean) not in present:
            present.add(identity(clean))
            kept.append(clean)
    return kept


def _level_notes(
    own: Sequence[FoldRow], shipped: Sequence[FoldRow], swept: Sequence[Setting], name: str
) -> list[str]:
    """A note on the user's levels that the study lacks. If it has none of them, a refusal."""
    stored = _levels(shipped, swept)
    levels = _levels(own, swept)
    new = [text for level, text in levels.items() if level not in stored]
    if len(new) == len(levels):
        raise InputError(
            f"{own[0]['from']} has {listed(new)}, but the shipped {name} results have only "
            f"{listed(stored.values())}; {_how_to_rerun(own[0], name)}"
        )
    return [f"No shipped method ran with {listed(new)}."] if new else []


def _levels(rows: Iterable[FoldRow], swept: Sequence[Setting]) -> dict[tuple[Any, ...], str]:
    """Each combination of the swept settings' values, and how it is typed."""
    levels = dict.fromkeys(tuple(row[setting.column] for setting in swept) for row in rows)
    texts = {}
    for level in levels:
        pairs = zip(swept, level, strict=True)
        texts[level] = " ".join(f"{s.key}={value}" for s, value in pairs if value is not None)
    return texts


def _method_of(row: FoldRow) -> tuple[Any, ...]:
    return row["algorithm"], row["base_learner"], canonical_json(row["params"]), row["seed"]


def _differences(
    own: Sequence[FoldRow], shipped: Sequence[FoldRow], swept: Sequence[Setting] = ()
) -> list[str]:
    """For each of the user's rows, why it is not comparable with the shipped ones, or nothing."""
    rows = with_hashes([*own, *shipped])
    place = itemgetter("dataset", "repeat", "fold")
    by_dataset = {row["dataset"]: row for row in rows[len(own) :]}
    by_fold = {place(row): row for row in rows[len(own) :]}
    settings = [setting for setting in _MUST_AGREE if setting not in swept]

    def difference(row: FoldRow) -> str:
        sample = by_fold.get(place(row), by_dataset.get(row["dataset"]))
        if sample is None or row["content_hash"] != sample["content_hash"]:
            return "its data are not the same"
        for setting in settings:
            ours = row[setting.column]
            theirs = sample[setting.column]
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
