"""Read anybody's table of scores: wide (data sets by methods) or long (one score a row)."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sence_bench.analysis.score_cells import Line, holds_remarks, is_score, parse_score, read_lines
from sence_bench.analysis.scores import Score, Scores, summarise
from sence_bench.analysis.trials import grouped
from sence_bench.analysis.wording import listed
from sence_bench.errors import InputError
from sence_bench.metric_table import METRICS, Metric

_ROLES = {
    "dataset": ("dataset", "datasets", "datasetname", "data", "problem", "task"),
    "method": (
        *("method", "methods", "algorithm", "algorithms", "comparingalgorithm", "approach"),
        *("classifier", "classifiername", "model", "estimator"),
    ),
    "metric": ("metric", "measure"),
    "score": ("score", "value", "mean", "result"),
    "std": ("std", "sd", "stdev", "stddev"),
    "fold": ("fold", "repeat", "run", "seed", "resample"),
}
_SUMMARY = re.compile(r"(average|avg|mean|median|total|overall)?(ranks?|ranking)?|wins?(tieloss)?")
_MOST_METHODS = 1000


@dataclass(frozen=True)
class _Record:
    line: int
    metric: str
    dataset: str
    method: str
    fold: tuple[str, ...]
    score: Score | None
    decimals: int


def read_scores(path: Path, lower_is_better: bool = False) -> Scores:
    header, *rows = read_lines(path)
    roles = [_role(name) for name in header.cells]
    if "formatversion" in map(_squashed, header.cells):
        raise InputError(f"{path} is a folds.csv; use `sence-bench report {path}`")
    notes: list[str] = []
    if "dataset" in roles and "method" in roles:
        records = _long(header, rows, roles)
    else:
        records, notes = _wide(header, rows, roles)
    datasets = list(dict.fromkeys(record.dataset for record in records))
    methods = list(dict.fromkeys(record.method for record in records))
    if not 2 <= len(methods) <= _MOST_METHODS:
        raise InputError(f"{path}: found {len(methods)} methods; compare 2 to {_MOST_METHODS}")
    titles = list(dict.fromkeys(record.metric for record in records))
    metrics = {title: _metric(title, lower_is_better, len(titles) == 1) for title in titles}
    cells, gaps = _cells(path, records, metrics)
    if not cells:
        raise InputError(f"{path} holds no score")
    decimals = min(4, max(record.decimals for record in records))
    size = max(abs(score.mean) for score in cells.values())
    decimals += int(-np.log10(size)) if 0 < size < 0.01 else 0
    distinct = list(dict.fromkeys(metrics.values()))
    if assumed := [m.title for m in distinct if m.higher_is_better and m.name not in METRICS]:
        notes.append(
            f"Higher is taken as better for {listed(assumed)}; if not, add --lower-is-better."
        )
    return Scores(distinct, datasets, methods, cells, gaps, notes=notes, decimals=decimals)


def _squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _role(name: str) -> str:
    return next((role for role, names in _ROLES.items() if _squashed(name) in names), "")


def _metric(title: str, lower_is_better: bool, alone: bool) -> Metric:
    """Our own metrics know their direction; the flag overrules that only for a lone metric."""
    for known in METRICS.values():
        if _squashed(title) == _squashed(known.name):
            higher = known.higher_is_better and not (alone and lower_is_better)
            return Metric(known.name, known.title, higher)
    return Metric(title, title, not (lower_is_better or "↓" in title))


def _long(header: Line, rows: list[Line], roles: list[str]) -> list[_Record]:
    columns = grouped(range(len(roles)), roles.__getitem__)
    for role in ("dataset", "method", "metric", "score", "std"):
        if len(columns.get(role, [])) > 1:
            names = listed(header.cells[i] for i in columns[role])
            raise header.error(f"{names} could each be the {role} column; keep one")
    for role in ("dataset", "method", "metric"):
        for i in columns.get(role, []):
            _check_spelling(rows, i)
    values = columns.get("score") or [
        i
        for i in columns.get("", [])
        if header.cells[i] and any(is_score(r.cells[i]) for r in rows)
    ]
    if not values or (len(values) > 1 and {"metric", "std"} & set(columns)):
        raise header.error("cannot tell which column holds the scores; name it 'score'")
    records = []
    for row in rows:
        named = {role: row.cells[indices[0]] for role, indices in columns.items()}
        if unnamed := [role for role in ("dataset", "method", "metric") if named.get(role) == ""]:
            raise row.error(f"the {unnamed[0]} has no name")
        fold = tuple(row.cells[i] for i in columns.get("fold", []))
        for i in values:
            score, decimals = parse_score(row, row.cells[i], named.get("std", ""))
            metric = named.get("metric", "Score" if "score" in columns else header.cells[i])
            records.append(
                _Record(
                    row.number, metric, named["dataset"], named["method"], fold, score, decimals
                )
            )
    return records


def _check_spelling(rows: list[Line], column: int) -> None:
    """One name typed in two ways would pass for two, each with scores missing."""
    spellings: dict[str, str] = {}
    for row in rows:
        name = row.cells[column]
        first = spellings.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
        if first != name:
            raise row.error(f"{name!a} is {first!a} above; spell them alike, or rename one")


def _wide(header: Line, rows: list[Line], roles: list[str]) -> tuple[list[_Record], list[str]]:
    """Rows are data sets, unless the column of names is headed 'method' or the like."""
    key = next((i for i, role in enumerate(roles) if role in ("dataset", "method")), 0)
    first_column = [row.cells[key] for row in rows]
    if not roles[key] and all(map(is_score, first_column)) and not "".join(first_column).isdigit():
        raise header.error("the first column holds scores; it must name the data sets")
    folds = [i for i, role in enumerate(roles) if role == "fold" and i != key]
    metric = roles.index("metric") if "metric" in roles[1:] else None
    # An unnamed column before the names is the index that pandas and R write.
    columns = [
        i
        for i, name in enumerate(header.cells)
        if i not in (key, metric, *folds) and (name or i > key)
    ]
    remarks = [i for i in columns if len(rows) > 1 and holds_remarks([r.cells[i] for r in rows])]
    columns = [i for i in columns if i not in remarks]
    records = []
    summaries: dict[str, None] = {}
    for row in rows:
        for i in columns:
            names = (row.cells[key], header.cells[i])
            if not all(names):
                raise row.error(f"the score in column {i + 1} has no row or column name")
            if found := [n for n in names if _squashed(n) and _SUMMARY.fullmatch(_squashed(n))]:
                summaries[found[0]] = None
                continue
            dataset, method = reversed(names) if roles[key] == "method" else names
            title = "Score" if metric is None else row.cells[metric]
            fold = tuple(row.cells[j] for j in folds)
            score = parse_score(row, row.cells[i])
            records.append(_Record(row.number, title, dataset, method, fold, *score))
    left_out = {"a summary": list(summaries), "remarks": [header.cells[i] for i in remarks]}
    notes = [f"Taken for {what} and left out: {listed(n)}." for what, n in left_out.items() if n]
    return records, notes


def _cells(
    path: Path, records: list[_Record], metrics: dict[str, Metric]
) -> tuple[dict[tuple[str, str, str], Score], dict[tuple[str, str], str]]:
    """Average over folds, where there are any, but never over fewer than another method has."""
    cells, gaps = {}, {}
    for (metric, dataset), block in grouped(
        records, lambda record: (metrics[record.metric].name, record.dataset)
    ).items():
        by_method = grouped(block, lambda record: record.method)
        n_folds = max(len(group) for group in by_method.values())
        for method, group in by_method.items():
            for copies in grouped(group, lambda record: record.fold).values():
                if len(copies) > 1:
                    raise InputError(
                        f"{path}, line {copies[1].line}: a second score for {method!r} on "
                        f"{dataset!r}; the first is on line {copies[0].line}"
                    )
            found = [record.score for record in group if record.score]
            if len(found) == n_folds:
                folds = summarise(np.array([score.mean for score in found]))
                score = Score(folds.mean, folds.std) if folds and n_folds > 1 else found[0]
                cells[metric, dataset, method] = score
            elif found:
                gaps[dataset, method] = f"{len(found)} of {n_folds} folds"
    return cells, gaps
