"""The results that come with the package, and which of a user's folds may stand beside them."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from sence_bench._utils import resources
from sence_bench._utils.errors import InputError
from sence_bench.protocol import SETTINGS
from sence_bench.results.folds_file import FOLDS_FILE, Fold, read_rows

SUITES = ("core", "large")
SHIPPED = (*SUITES, "sence_paper")
# A method may have its own seed and scaling. The split's seed counts through the folds that it cut.
_MUST_AGREE = [s for s in SETTINGS if s.name not in ("seed", "scaling", "cv_seed")]


def shipped_directory(name: str) -> Path:
    if name not in SHIPPED:
        raise InputError(f"no shipped results {name!r}; choose from {', '.join(SHIPPED)}")
    if not (resources.RESULTS_DIR / name / FOLDS_FILE).is_file():
        raise InputError(
            f"this release has no results for {name} yet; to compare methods on it, fit them all "
            f"with `sence-bench run experiment={name} output=out`, then `sence-bench report out`"
        )
    return resources.RESULTS_DIR / name


def contributed_to(suite: Path) -> list[Path]:
    """The directories of the methods that others have sent in, one for each."""
    return sorted(path for path in suite.glob("contributed/*") if path.is_dir())


def set_beside(
    own: Sequence[Fold], shipped: Sequence[Fold], name: str
) -> tuple[list[Fold], list[str]]:
    """Both kinds of rows on the data sets that they share, and notes on what was left out.

    A method that ran on such a set only with other data, folds, tie rule or noise is refused.
    """
    if not own:
        return list(shipped), []
    samples = {row["dataset"]: row for row in shipped}
    samples_by_fold = {(row["dataset"], row["repeat"], row["fold"]): row for row in shipped}
    kept, unlike, foreign = [], {}, {}
    for row in own:
        if (dataset := row["dataset"]) not in samples:
            foreign[dataset] = row
            continue
        sample = samples_by_fold.get((dataset, row["repeat"], row["fold"]), samples[dataset])
        if difference := _difference(row, sample):
            unlike[row["algorithm"], dataset] = row, difference
        else:
            kept.append(row)
    alike = {(row["algorithm"], row["dataset"]) for row in kept}
    for place, (row, difference) in unlike.items():
        if place not in alike:
            raise InputError(
                f"{row['from']}: {' on '.join(place)} cannot stand beside the shipped {name} "
                f"results, as {difference}; {_how_to_rerun(row, name)}"
            )
    if not kept:
        raise InputError(
            f"{own[0]['from']} shares no data set with the shipped {name} results; "
            + (_other_suite(own, name) or _how_to_rerun(own[0], name))
        )
    shared, notes = {dataset for _, dataset in alike}, []
    if len(shared) < len(samples):
        notes.append(f"Your results cover {len(shared)} of the {len(samples)} data sets of {name}.")
    if foreign:
        notes.append(f"Left out, having no shipped {name} results: {', '.join(foreign)}.")
    if unlike:
        places = ", ".join(map(" on ".join, unlike))
        notes.append(f"Left out, not following the protocol of {name}: further runs of {places}.")
    return [*kept, *(row for row in shipped if row["dataset"] in shared)], notes


def _difference(row: Fold, sample: Fold) -> str:
    """Format 1 has no hash of the arrays or of the test rows, only of the files and the split."""
    data = "content_hash" if row["content_hash"] and sample["content_hash"] else "data_hash"
    if row[data] != sample[data]:
        return "its data are not the same"
    for setting in _MUST_AGREE:
        if (ours := row[setting.column]) != (theirs := sample[setting.column]):
            return f"it has {setting.key}={ours} where they have {theirs}"
    same_fold = (row["repeat"], row["fold"]) == (sample["repeat"], sample["fold"])
    cut = "fold_hash" if same_fold and row["fold_hash"] and sample["fold_hash"] else "split"
    return "" if row[cut] == sample[cut] else "its folds are not the same"


def _other_suite(own: Sequence[Fold], name: str) -> str:
    """Advice to choose the suite that these rows are of, if there is one."""
    for suite in SUITES:
        rows = read_rows(resources.RESULTS_DIR / suite / FOLDS_FILE) if suite != name else []
        samples = {row["dataset"]: row for row in rows}
        if any(r["dataset"] in samples and not _difference(r, samples[r["dataset"]]) for r in own):
            return f"its folds are those of {suite}, so use --suite {suite} or --shipped {suite}"
    return ""


def _how_to_rerun(row: Fold, name: str) -> str:
    words = ["sence-bench", "run", f"experiment={name}", f"algorithm={row['algorithm']}"]
    return (
        f"run `{shlex.join(words)}` into a new output, with your --config-dir if it needs one "
        "and with no other setting"
    )
