"""Judge the claims of both papers from results/*/folds.csv, and write results/claims.md."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from scripts import verdicts as checks
from scripts.searches import SEARCHED_SETS, search_table
from scripts.studies import PAPER_METRICS, compare_study
from scripts.verdicts import ALPHA, Claim, Evidence, Finding, UntestableError, judge
from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import listed
from sence_bench.analysis.published import PAPER_ALGORITHMS
from sence_bench.report.table import escape_markdown, to_markdown

COMPARABLE = (
    *("flags", "cal500", "emotions", "medical", "llog", "enron"),
    *("image", "scene", "yeast", "slashdot", "corel5k", "arts"),
)
LLRD_DATASETS = (
    *("flags", "cal500", "emotions", "birds", "genbase", "medical", "llog_raw"),
    *("enron", "image", "scene", "yeast", "slashdot_raw", "arts"),
)
LLRD_ALGORITHMS = ("llrd", "mlfe", "ml2", "reliab", "rakel", "clr", "lift")
_LLRD_RANKING = ("one_error", "coverage", "ranking_loss", "average_precision")
_LLRD_METRICS = (*_LLRD_RANKING, "macro_f1", "micro_f1")
_FRIEDMAN = "Friedman's test over the seven methods rejects equal ranks on all six metrics."
_DUNN = (
    "In every one of these cases Friedman's test over the seven methods rejects, and the lead in "
    "average rank is at least the Bonferroni–Dunn critical difference."
)
_FLAT = (
    "For Hamming loss and ranking loss, on each data set and at each {}, the means over {} span at "
    "most one standard deviation (that of the folds at ϖ = 0.4, r = 5)."
)


def _scopes(comparable: Sequence[str], stand_ins: Sequence[str]) -> dict[str, Sequence[str]]:
    every = (*comparable, *stand_ins)
    return {f"{len(comparable)} comparable sets": comparable, f"all {len(every)} sets": every}


_MAIN = (
    "sence_paper",
    _scopes(COMPARABLE, ("reference", "health", "entertainment", "business", "society")),
)
_ABLATIONS = (
    "sence_ablations",
    _scopes(("cal500", "emotions", "scene", "yeast", "arts"), ("reference", "health")),
)
_GRID: tuple[str, dict[str, Sequence[str]]] = (
    "sence_sensitivity",
    {"the paper's 3 sets": ("emotions", "image", "yeast")},
)
_LLRD: tuple[str, dict[str, Sequence[str]]] = ("llrd_paper", {"our 13 sets": LLRD_DATASETS})

SENCE_CLAIMS = [
    Claim(
        "The seven methods differ on every metric.",
        _FRIEDMAN,
        *(*_MAIN, PAPER_METRICS, PAPER_ALGORITHMS),
        checks.friedman_rejects(PAPER_ALGORITHMS),
    ),
    Claim(
        "SENCE has the best average rank on the five metrics other than macro AUC.",
        "On each of the five, none of the other six methods has a better average rank.",
        *(*_MAIN, PAPER_METRICS[:5], ["sence"]),
        checks.ranks_first(PAPER_ALGORITHMS, 5),
    ),
    Claim(
        "SENCE is significantly better than LPLC on all six metrics.",
        _DUNN,
        *(*_MAIN, PAPER_METRICS, ["sence", "lplc"]),
        checks.significantly_ahead(PAPER_ALGORITHMS, ["lplc"]),
    ),
    *(
        Claim(
            f"SENCE is significantly better than {rival.upper()} on ranking loss and coverage.",
            _DUNN,
            *(*_MAIN, ["ranking_loss", "coverage"], ["sence", rival]),
            checks.significantly_ahead(PAPER_ALGORITHMS, [rival]),
        )
        for rival in ("llsf", "mlsf", "wrap")
    ),
    *(
        Claim(
            f"SENCE is no worse than {rival.upper()} in {percent}% of cases.",
            f"SENCE wins or ties at least {percent}% of the paired t-tests, one for each data set "
            "and each of the six metrics.",
            *(*_MAIN, PAPER_METRICS, ["sence", rival]),
            checks.rarely_loses("sence", [rival], percent),
        )
        for rival, percent in (("lift", 97.2), ("liftace", 96.3))
    ),
    Claim(
        "SENCE never loses to its two ablations.",
        "SENCE loses no paired t-test to SENCE-G or SENCE-K, on any set or any of six metrics.",
        *(*_ABLATIONS, PAPER_METRICS, ["sence", "sence_g", "sence_k"]),
        checks.rarely_loses("sence", ["sence_g", "sence_k"], 100),
    ),
    Claim(
        "SENCE is stable as r grows.",
        _FLAT.format("ϖ", "r = 1, …, 10"),
        *(*_GRID, PAPER_METRICS[:2], ["sence"]),
        checks.flat_in("n_clusterings", least_ratio=0.1),
    ),
    Claim(
        "SENCE is stable beyond ϖ = 0.4.",
        _FLAT.format("r", "ϖ = 0.4, …, 1"),
        *(*_GRID, PAPER_METRICS[:2], ["sence"]),
        checks.flat_in("ratio", least_ratio=0.4),
    ),
]

LLRD_CLAIMS = [
    Claim(
        "The seven methods differ on every metric.",
        _FRIEDMAN,
        *(*_LLRD, _LLRD_METRICS, LLRD_ALGORITHMS),
        checks.friedman_rejects(LLRD_ALGORITHMS),
    ),
    *(
        Claim(
            f"LLRD is clearly better than {title} on one-error, coverage, ranking loss and average "
            "precision.",
            _DUNN,
            *(*_LLRD, _LLRD_RANKING, ["llrd", title.lower()]),
            checks.significantly_ahead(LLRD_ALGORITHMS, [title.lower()]),
        )
        for title in ("RELIAB", "RAkEL", "CLR")
    ),
    Claim(
        "LLRD has the best average rank on five of the six metrics.",
        "On five or more metrics, none of the other six methods has a better average rank.",
        *(*_LLRD, _LLRD_METRICS, ["llrd"]),
        checks.ranks_first(LLRD_ALGORITHMS, 5),
    ),
    Claim(
        "LLRD is first in 69% of the cases on regular-size sets and 36.1% on large ones.",
        "Which sets were large is lost, so the two shares (29 of 42 and 13 of 36) are pooled: LLRD "
        "is first, alone or tied, in at least 53.8% of the 78 cases.",
        *(*_LLRD, _LLRD_METRICS, ["llrd"]),
        checks.often_first(LLRD_ALGORITHMS, 53.8),
    ),
]


_PREFACE = f"""# What holds

`scripts/claims.py` computes these verdicts from each study's `folds.csv`, by criteria that were
chosen without sight of the results. Tests are two-sided, at {ALPHA}. "Does not hold" means that
our results do not meet the criterion; it does not show that the opposite is true. Where a claim
names a method that we had to reconstruct, such a result says still less about the authors' own
code, and is called \"not confirmed\"."""
_SENCE_PREFACE = """\
The paper has 18 data sets. Twelve of ours are comparable with its own, five more are
stand-ins, and nus_wide_c is public, but we lack it. With fewer sets the critical difference
is wider than the paper's 1.90, so the same lead in rank may no longer be significant."""
_LLRD_PREFACE = """\
The text available to us names none of the paper's 13 data sets, so the 13 here are our
choice. Ties are strict. The verdicts judge every method at its defaults; the last section
tries the paper's parameter searches."""


def claims_page(root: Path) -> str:
    parts = [_PREFACE]
    papers = (("SENCE", _SENCE_PREFACE, SENCE_CLAIMS), ("LLRD", _LLRD_PREFACE, LLRD_CLAIMS))
    for paper, introduction, claims in papers:
        findings = judge(claims, root)
        rows = ["| Claim | Verdict |", "|:--|:--|", *map(_summary, findings)]
        parts += [f"## The {paper} paper", introduction, "\n".join(rows)]
        parts += [paragraph for finding in findings for paragraph in _details(finding)]
    parts += ["### Do the paper's searches change the picture?", _searches(root / "llrd_paper")]
    return "\n\n".join(parts) + "\n"


def _searches(study: Path) -> str:
    if not (study / "folds.csv").exists():
        return "They have not been run."
    evidence = Evidence(compare_study(study, _LLRD_METRICS), SEARCHED_SETS, _LLRD_METRICS)
    try:
        return to_markdown(search_table(evidence, LLRD_ALGORITHMS)).rstrip()
    except UntestableError as reason:
        return escape_markdown(f"In {study.name}, {reason}.")


def _summary(finding: Finding) -> str:
    verdicts = ". ".join(f"On {scope}: **{v.outcome}**" for scope, v in finding.verdicts.items())
    return f"| {finding.claim.statement} {_caution(finding)}".rstrip() + f" | {verdicts} |"


def _details(finding: Finding) -> list[str]:
    claim = finding.claim
    verdicts = (
        f"- On {scope}: **{verdict.outcome}**. {escape_markdown(verdict.detail)}"
        for scope, verdict in finding.verdicts.items()
    )
    criterion = f"Criterion: {claim.criterion} {_caution(finding)}".rstrip()
    return [f"### {claim.statement}", criterion, "\n".join(verdicts)]


def _caution(finding: Finding) -> str:
    names = listed(finding.reconstructions)
    return f"*Judged on our reconstruction of {names}.*" if names else ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=Path("results"), help="holds the studies")
    root = parser.parse_args().results
    try:
        (root / "claims.md").write_bytes(claims_page(root).encode())
    except (InputError, OSError) as error:
        parser.exit(2, f"error: {error}\n")
    print(root / "claims.md")
