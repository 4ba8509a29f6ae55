"""The verdicts on both papers' claims, as one Markdown page."""

from pathlib import Path

from sence_bench.analysis.claims import ALPHA, Finding, judge
from sence_bench.analysis.paper_claims import LLRD_CLAIMS, SENCE_CLAIMS
from sence_bench.analysis.wording import listed
from sence_bench.report.plain_text import escape_markdown

_PREFACE = f"""# What holds

`scripts/claims.py` computes these verdicts from each study's `folds.csv`, by criteria that were
chosen without sight of the results. Tests are two-sided, at {ALPHA}. "Does not hold" means that
our results do not meet the criterion; it does not show that the opposite is true."""
_SENCE = """The paper has 18 data sets. Twelve of ours are comparable with its own, five more are
stand-ins, and nus_wide_c is not public. With fewer sets the critical difference is wider than the
paper's 1.90, so the same lead in rank may no longer be significant."""
_LLRD = """The text available to us names none of the paper's 13 data sets, so the 13 here are our
choice. Every method runs at its defaults, without the paper's parameter searches. Ties
follow `metrics.ties=matlab`, which flatters RAkEL's one-error; the study `llrd_ties` has the
strict rule."""


def claims_page(root: Path) -> str:
    parts = [_PREFACE]
    papers = (("SENCE", _SENCE, SENCE_CLAIMS), ("LLRD", _LLRD, LLRD_CLAIMS))
    for paper, introduction, claims in papers:
        findings = judge(claims, root)
        rows = ["| Claim | Verdict |", "|:--|:--|", *map(_summary, findings)]
        parts += [f"## The {paper} paper", introduction, "\n".join(rows)]
        parts += [paragraph for finding in findings for paragraph in _details(finding)]
    return "\n\n".join(parts) + "\n"


def _summary(finding: Finding) -> str:
    verdicts = "; ".join(f"**{v.outcome}** on {scope}" for scope, v in finding.verdicts.items())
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
