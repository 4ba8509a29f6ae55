"""Whether the LLRD paper's own parameter searches change how its methods compare."""

from collections.abc import Sequence
from itertools import product
from statistics import fmean

from scripts.verdicts import Evidence
from sence_bench._utils.wording import listed
from sence_bench.analysis.comparison import win_tie_loss
from sence_bench.metrics import METRICS
from sence_bench.report.table import Table, line, untitled

SEARCHED_SETS = ("flags", "emotions")
SEARCHES = {name: f"{name}_tuned" for name in ("llrd", "mlfe", "ml2", "reliab")}
_SHOWN = (METRICS["average_precision"], METRICS["micro_f1"])


def search_table(evidence: Evidence, algorithms: Sequence[str]) -> Table:
    """Each algorithm at its defaults, and then with every search in use at once."""
    plain = [evidence.method(name) for name in algorithms]
    searched = [evidence.method(SEARCHES.get(name, name)) for name in algorithms]
    before = evidence.compare(plain)
    after = evidence.compare(searched)
    cases = list(product(before.metrics, evidence.datasets))
    lines = []
    for old, new in zip(plain, searched, strict=True):
        ranks = [
            fmean(ranking.average[name] for ranking in side.rankings)
            for side, name in ((before, old), (after, new))
        ]
        means = []
        for metric, dataset in product(_SHOWN, evidence.datasets):
            table = evidence.study.means[metric.name]
            names = dict.fromkeys([old, new])
            means.append(" → ".join(f"{table.at[dataset, name]:.3f}" for name in names))
        tests = ""
        if new != old:
            pair = evidence.compare([new, old])
            counts = win_tie_loss(pair.against_control(*case, old) for case in cases)
            tests = "/".join(map(str, counts))
        lines.append(line(old, *means, tests, "{:.2f} → {:.2f}".format(*ranks)))
    columns = [f"{metric.title}, {name}" for metric, name in product(_SHOWN, evidence.datasets)]
    caption = (
        f"At the defaults → with the paper's search, on {listed(evidence.datasets)}. The tests are "
        "the wins, ties and losses of the search against the defaults, in uncorrected paired "
        f"t-tests on {listed(metric.in_sentence for metric in before.metrics)}. The mean rank is "
        "over the same cases."
    )
    return Table("searches", caption, ["Method", *columns, "Tests", "Mean rank"], untitled(lines))
