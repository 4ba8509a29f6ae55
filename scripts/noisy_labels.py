"""What wrong training labels cost each method, by metrics that were chosen before the runs."""

from collections.abc import Sequence
from itertools import groupby

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.ranking import Ranking
from sence_bench.analysis.study import compare_folds
from sence_bench.report.table import Block, Cell, Table, line, to_markdown
from sence_bench.results.folds_file import FoldRow

# The first judges only the order of a row's labels, and the second the threshold too.
_METRICS = ("average_precision", "micro_f1")


def noise_section(folds: Sequence[FoldRow]) -> str:
    """Markdown with a table for each metric: methods by settings of the noise."""
    settings = {name: list(own) for name, own in groupby(sorted(folds, key=_clean_first), _setting)}
    options = ReportOptions(metrics=_METRICS)
    columns = [compare_folds(own, [], options).rankings for own in settings.values()]
    covered = {(frozenset(r.methods), frozenset(r.datasets)) for own in columns for r in own}
    if len(covered) > 1:
        raise InputError(
            f"{folds[0]['from']} is unfinished: its settings of the noise do not cover the same "
            "methods and data sets"
        )
    blocks = [
        Block(
            rankings[0].metric.title,
            [line(name, *(_cell(r, name) for r in rankings)) for name in rankings[0].methods],
        )
        for rankings in zip(*columns, strict=True)
    ]
    caption = (
        f"The mean over {counted(len(columns[0][0].datasets), 'data set')} of core, and in "
        "parentheses the average rank, of which the best is bold. Only the training labels are "
        "changed."
    )
    table = Table("noise", caption, ["Method", *settings], blocks)
    return f"## Wrong training labels\n\n{to_markdown(table).rstrip()}\n"


def _clean_first(fold: FoldRow) -> tuple[bool, str, float]:
    return fold["noise.kind"] != "none", fold["noise.kind"], fold["noise.level"] or 0


def _setting(fold: FoldRow) -> str:
    is_noisy, kind, level = _clean_first(fold)
    return f"{kind} {level:g}" if is_noisy else "No noise"


def _cell(ranking: Ranking, method: str) -> Cell:
    mean = ranking.means[method].mean()
    return Cell(f"{mean:.3f} ({ranking.average[method]:.1f})", bold=method in ranking.leaders)
