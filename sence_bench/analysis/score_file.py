"""Read anybody's table of scores, and say how it was understood."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted, listed
from sence_bench.analysis import score_names as names
from sence_bench.analysis.score_cells import Line, parse_score, read_lines
from sence_bench.analysis.score_direction import ASSUMED, direction, known_metric
from sence_bench.analysis.score_layout import AXES, Choices, Layout, find_layout, matches, quoted
from sence_bench.analysis.scores import Score, Scores, summarise
from sence_bench.analysis.trials import grouped
from sence_bench.metrics import Metric

_MOST_METHODS = 1000


@dataclass(frozen=True)
class ReadScores(Scores):
    reading: list[str] = field(default_factory=list)  # how the table was understood, in words


@dataclass
class _Entry:
    """One cell of the table, with its name on each axis."""

    row: Line
    column: int
    at: dict[str, str]
    score: Score | None = None
    decimals: int = 0


def read_scores(
    path: Path,
    choices: Choices | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
) -> ReadScores:
    choices = choices or Choices()
    captions, (header, *rows) = read_lines(path, encoding, sheet)
    if "formatversion" in map(names.squashed, header.cells):
        raise InputError(f"{path} is a folds.csv; use `sence-bench report {path}`")
    layout = find_layout(header, rows, choices)
    entries, notes = _screen(header, _entries(header, rows, layout), layout, choices)
    for entry in entries:
        texts, spread = entry.row.cells, layout.deviations.get(entry.column)
        std = "" if spread is None else texts[spread]
        entry.score, entry.decimals = parse_score(entry.row, texts[entry.column], std)
    datasets, methods = _names(entries, "dataset"), _names(entries, "method")
    if not 2 <= len(methods) <= _MOST_METHODS:
        raise InputError(
            f"{path}: found {counted(len(methods), 'method')}; compare 2 to {_MOST_METHODS}. "
            "--method-column or --columns-are says where they are"
        )
    cells, gaps = _cells(entries)
    if not cells:
        raise InputError(f"{path} holds no score")
    corner = [] if 0 in layout.unused + layout.scores else header.cells[:1]
    hints = [text for text in captions + corner if names.says_lower_is_better(text)]
    hints += filter(names.mentions_error, (path.name, sheet or ""))
    hints += [found[0] for found in (methods, datasets) if all(map(names.suggests_loss, found))]
    metrics = _metrics(path, entries, choices, hints[0] if hints else "")
    _check_scales(entries, layout, choices, list(metrics))
    if assumed := [metric.title for metric, why in metrics.items() if why == ASSUMED]:
        option = "--lower-is-better" if len(metrics) == 1 else "--minimize NAME"
        notes.append(f"Higher is taken as better for {listed(assumed)}; if not, add {option}.")
    decimals = min(4, max(entry.decimals for entry in entries))
    size = max(abs(score.mean) for score in cells.values())
    decimals += int(-np.log10(size)) if 0 < size < 0.01 else 0
    reading = _reading(header, entries, layout, metrics)
    return ReadScores(
        list(metrics),
        datasets,
        methods,
        cells,
        gaps,
        notes=notes,
        decimals=decimals,
        reading=reading,
    )


def _entries(header: Line, rows: list[Line], layout: Layout) -> list[_Entry]:
    entries = []
    for row in rows:
        # Rows with no names at all are data sets; else a table without any is about one.
        dataset = header.path.stem if layout.keys else f"line {row.number}"
        at = {"dataset": dataset, "metric": "Score", "fold": ""}
        for axis, columns in layout.keys.items():
            at[axis] = " ".join(row.cells[i] for i in columns).strip()
        for i in layout.scores:
            here = dict(at)
            if layout.across:
                fold = at["fold"] if layout.across == "fold" else ""
                here[layout.across] = f"{fold} {header.cells[i]}".strip()
            if unnamed := [axis for axis in ("dataset", "method", "metric") if not here[axis]]:
                raise row.error(
                    f"the {AXES[unnamed[0]]} of the score in column {i + 1} has no name"
                )
            entries.append(_Entry(row, i, here))
    return entries


def _names(entries: list[_Entry], axis: str) -> list[str]:
    return list(dict.fromkeys(entry.at[axis] for entry in entries))


def _screen(
    header: Line, entries: list[_Entry], layout: Layout, choices: Choices
) -> tuple[list[_Entry], list[str]]:
    """Leave out summaries and what the user ignores; refuse names that seem out of place."""
    known = [*header.cells, *(name for axis in AXES for name in _names(entries, axis))]
    for option, given in (("--ignore", choices.ignore), ("--keep", choices.keep)):
        if absent := [p for p in given if not any(matches(name, [p]) for name in known)]:
            raise InputError(f"{header.path}: {option} names {absent[0]!r}, which is not there")
    summaries = []
    axes = [axis for axis in AXES if axis in (layout.across, *layout.keys)]
    for axis in axes:
        found = [name for name in _names(entries, axis) if not matches(name, choices.ignore)]
        extra = [name for name in names.extras(found) if not choices.keeps(name)]
        if len(extra) == len(found) or (layout.is_long and axis == "method"):
            extra = []
        summaries += extra
        kept = set(found) - set(extra)
        entries = [entry for entry in entries if entry.at[axis] in kept]
    _check_repeats(header, entries, layout)
    for axis in axes:
        _check_names(header, entries, axis, layout, choices)
    _check_orientation(header, entries, layout, choices)
    note = f"Taken for a summary and left out: {listed(summaries)}. --keep NAME keeps one."
    return entries, [note] * bool(summaries)


def _check_repeats(header: Line, entries: list[_Entry], layout: Layout) -> None:
    seen: dict[tuple[str, ...], _Entry] = {}
    for entry in entries:
        at = entry.at
        first = seen.setdefault(
            (at["method"], at["dataset"], _metric_name(entry), at["fold"]), entry
        )
        if first is entry:
            continue
        suspects = layout.unused + (layout.scores if layout.across == "metric" else [])
        differing = [header.cells[i] for i in suspects if first.row.cells[i] != entry.row.cells[i]]
        name = next((quoted(title) for title in differing if not names.is_metric(title)), "NAME")
        raise entry.row.error(
            f"a second score for {at['method']!r} on {at['dataset']!r}; the first is on line "
            f"{first.row.number}. Add --fold-column {name} to average over that column, or give "
            "it to --method-column, --dataset-column or --metric-column to keep the rows apart"
        )


def _check_names(
    header: Line, entries: list[_Entry], axis: str, layout: Layout, choices: Choices
) -> None:
    first = {entry.at[axis]: entry.row for entry in reversed(entries)}
    lines = {n: header if axis == layout.across else first[n] for n in reversed(first)}
    if axis != "metric" and axis in layout.keys and len(layout.keys) > 1:
        _check_spelling(lines)
    if layout.is_long and axis in ("dataset", "method"):
        return
    subjects = {names.subject(name) for name in lines}
    said = axis in (choices.columns_are, "metric", "fold") or choices.name_columns.get(axis)
    # SVM_acc, SVM_f1, kNN_acc, kNN_f1 are not four methods.
    measures = {names.metric_words(name) for name in lines}
    if not said and len(measures) > 1 and all(measures) and not any(map(names.is_metric, lines)):
        raise header.error(
            f"{listed(lines, 4)} seem to be on different metrics; choose those of one with "
            f"--columns, or add --{axis}-column or --columns-are {axis}s"
        )
    for name, line in lines.items():
        if choices.keeps(name):
            continue
        if looks := names.doubt(name, axis, subjects):
            raise _out_of_place(line, name, axis, f"it looks like {looks}")
        in_series = name == "F1" and "F2" in lines  # test functions are numbered so
        if not (said or in_series) and (names.is_metric(name) or "↓" in name):
            option = "--columns-are metrics"
            if axis != layout.across:
                option = f"--metric-column {layout.keys[axis][0] + 1}"
            reason = f"it looks like a metric (if all are, add {option})"
            raise _out_of_place(line, name, axis, reason)


def _out_of_place(line: Line, name: str, axis: str, reason: str) -> InputError:
    return line.error(
        f"{name!r} may not be a {AXES[axis]}: {reason}; "
        f"add --ignore {quoted(name)}, or --keep {quoted(name)} if it is one"
    )


def _check_spelling(lines: dict[str, Line]) -> None:
    """One name typed in two ways would pass for two, each with scores missing."""
    spellings: dict[str, str] = {}
    for name, line in lines.items():
        plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".,;")
        first = spellings.setdefault(plain, name)
        if first != name:
            raise line.error(f"{name!a} is {first!a} above; spell them alike, or rename one")


def _check_orientation(
    header: Line, entries: list[_Entry], layout: Layout, choices: Choices
) -> None:
    """A table whose corner does not say what the rows are may have the methods there."""
    headed = any(names.role(title) in ("dataset", "method") for title in header.cells)
    if headed or choices.columns_are or any(choices.name_columns.values()):
        return
    methods, datasets = _names(entries, "method"), _names(entries, "dataset")
    misplaced = names.famous(methods, "dataset")
    misplaced += names.famous(datasets, "method") if "dataset" in layout.keys else []
    if misplaced and not names.famous(methods, "method"):
        raise header.error(
            f"{listed(misplaced, 3)} would not be where the methods and data sets belong; "
            "say what the columns are with --columns-are datasets, methods or metrics"
        )


def _metric_name(entry: _Entry) -> str:
    known = known_metric(entry.at["metric"])
    return known.name if known else entry.at["metric"]


def _values(entries: list[_Entry]) -> list[float]:
    return [entry.score.mean for entry in entries if entry.score]


def _metrics(path: Path, entries: list[_Entry], choices: Choices, hint: str) -> dict[Metric, str]:
    """Each metric, with what says which way is better."""
    titles = _names(entries, "metric")
    for pattern in (*choices.minimize, *choices.maximize):
        if not any(matches(title, [pattern]) for title in titles):
            raise InputError(f"{path}: no metric is named {pattern!r}; there are {listed(titles)}")
    blocks = grouped(entries, _metric_name)
    metrics = {}
    for name, block in blocks.items():
        title, alone = block[0].at["metric"], len(blocks) == 1
        try:
            higher, why = direction(title, _values(block), choices, alone, hint * alone)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        known = known_metric(title)
        metrics[Metric(name, known.title if known else title, higher)] = why
    return metrics


def _check_scales(
    entries: list[_Entry], layout: Layout, choices: Choices, metrics: list[Metric]
) -> None:
    """Counts, and percentages among fractions, would win whatever they are called."""
    entries = [entry for entry in entries if entry.score]
    if layout.across in ("dataset", "metric"):
        _check_counts(entries, layout.across, choices)
    blocks = grouped(entries, _metric_name)
    for metric in metrics:
        block = blocks.get(metric.name, [])
        if not layout.is_long:
            _check_counts(block, "method", choices)
        # A cost such as a time may well differ a hundredfold between methods.
        if not (metric.higher_is_better or known_metric(metric.name)):
            continue
        for group in grouped(block, lambda entry: entry.at["dataset"]).values():
            small = [value for value in _values(group) if value <= 1]
            large = [entry for entry in group if _values([entry])[0] > 1]
            if not (small and large and max(small) > 0):
                continue
            if 20 < min(_values(large)) / max(small) < 500 and max(_values(large)) <= 100:
                for entry in (e for e in large if not choices.keeps(e.at["method"])):
                    raise entry.row.error(
                        f"{entry.at['method']!r} has {entry.row.cells[entry.column]} beside "
                        f"{max(small):g}, like a percentage beside a fraction; use one scale, or "
                        f"add --keep {quoted(entry.at['method'])}"
                    )


def _check_counts(entries: list[_Entry], axis: str, choices: Choices) -> None:
    groups = grouped(entries, lambda entry: entry.at[axis])
    whole = [name for name, group in groups.items() if all(v.is_integer() for v in _values(group))]
    others = [abs(v) for name in set(groups) - set(whole) for v in _values(groups[name])]
    if not others:
        return
    limit = 1 if max(others) <= 1 else max(100, 2 * max(others))
    for name in whole:
        if max(_values(groups[name])) > limit and not (
            choices.keeps(name) or names.is_metric(name)
        ):
            reason = "it has large whole numbers, like a count"
            raise _out_of_place(groups[name][0].row, name, axis, reason)


def _cells(
    entries: list[_Entry],
) -> tuple[dict[tuple[str, str, str], Score], dict[tuple[str, str], str]]:
    """Average over folds, where there are any, but never over fewer than another method has."""
    cells, gaps = {}, {}
    blocks = grouped(entries, lambda entry: (_metric_name(entry), entry.at["dataset"]))
    for (metric, dataset), block in blocks.items():
        by_method = grouped(block, lambda entry: entry.at["method"])
        n_folds = max(len(group) for group in by_method.values())
        for method, group in by_method.items():
            found = [entry.score for entry in group if entry.score]
            if len(found) == n_folds:
                folds = summarise(np.array([score.mean for score in found]))
                score = Score(folds.mean, folds.std) if folds and n_folds > 1 else found[0]
                cells[metric, dataset, method] = score
            elif found:
                gaps[dataset, method] = f"{len(found)} of {n_folds} folds"
    return cells, gaps


def _reading(
    header: Line, entries: list[_Entry], layout: Layout, metrics: dict[Metric, str]
) -> list[str]:
    def columns(indices: Iterable[int]) -> str:
        return listed((repr(header.cells[i] or i + 1) for i in indices), 20)

    lines = []
    for axis, noun in AXES.items():
        places = [f"column {columns(layout.keys[axis])}"] if axis in layout.keys else []
        places += ["the headings"] * (axis == layout.across)
        found = _names(entries, axis)
        if places:
            averaged = ", averaged" * (axis == "fold")
            shown = listed(found, 25 if axis == "method" else 8)
            lines.append(f"{counted(len(found), noun)}{averaged}, from {listed(places)}: {shown}")
        elif axis == "dataset":
            lines.append(counted(len(found), noun) + ", as no column names any")
    if not layout.across:
        lines.append(f"Scores from column {columns(layout.scores)}")
    if layout.deviations:
        lines.append(f"Standard deviations from column {columns(layout.deviations.values())}")
    if layout.unused:
        lines.append(f"Not used: column {columns(layout.unused)}")
    return lines + [
        f"{metric.title}: {'higher' if metric.higher_is_better else 'lower'} is better ({why})"
        for metric, why in metrics.items()
    ]
