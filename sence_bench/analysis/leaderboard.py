"""The leaderboard: every method ranked on the same data sets, and last where it passed a limit."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import listed
from sence_bench.analysis.caveats import gap_notes
from sence_bench.analysis.entries import Entry
from sence_bench.analysis.ranking import Ranking
from sence_bench.analysis.scoreboard import Scoreboard
from sence_bench.analysis.trials import Trial
from sence_bench.analysis.wording import in_sentence
from sence_bench.metrics import Metric
from sence_bench.results.limits import MEMORY, TIME


@dataclass(frozen=True)
class Suite:
    name: str
    sources: Sequence[str]  # what its shipped rows have under "from"
    seconds: float  # the limits of one fold
    gib: float
    algorithms: Sequence[str]


@dataclass(frozen=True)
class Contender:
    name: str
    algorithm: str
    variant: str
    is_own: bool  # the user's, as opposed to shipped
    chooses_settings: bool
    place: int
    mean_rank: float  # over the metrics
    wins: float  # the share of data sets and metrics on which it is the best
    limits: dict[str, str]  # time or memory, by data set
    seconds: float | None  # to train on one fold: the median over the data sets
    machine: str  # where that time was taken


@dataclass(frozen=True)
class Leaderboard:
    suite: Suite
    datasets: list[str]
    contenders: list[Contender]  # the best first
    rankings: list[Ranking]
    notes: list[str]

    @property
    def machines(self) -> list[str]:
        """Those with times. The first is the one that timed most of the shipped methods."""
        timed = [contender for contender in self.contenders if contender.seconds is not None]
        shipped = Counter(contender.machine for contender in timed if not contender.is_own)
        return sorted({contender.machine for contender in timed}, key=lambda m: (-shipped[m], m))


def is_behind_leader(ranking: Ranking, method: str) -> bool:
    """By Nemenyi's test, which allows for the leader being picked after the fact."""
    return ranking.rejects and ranking.beyond(ranking.leaders[0], method, ranking.nemenyi_cd) > 0


def make_leaderboard(board: Scoreboard, suite: Suite, alpha: float) -> Leaderboard:
    """On the sets of the user's most complete method, or else on all. Who lacks one is left out."""
    limits = {
        entry.name: {d: kind for d, trial in entry.trials.items() if (kind := _limit(trial, suite))}
        for entry in board.entries
    }
    decided = {
        entry.name: {d for d, trial in entry.trials.items() if not trial.gap}
        | {*limits[entry.name]}
        for entry in board.entries
    }
    own = [
        e.name
        for e in board.entries
        if any(t["from"] not in suite.sources for t in e.trials.values())
    ]
    widest = max((decided[name] for name in own or decided), key=len)
    datasets = [name for name in board.scores.datasets if name in widest]
    entries = [entry for entry in board.entries if widest <= decided[entry.name]]
    if not datasets:
        raise InputError(f"no method has finished a data set; run experiment={suite.name} again")
    limits = {
        e.name: {d: limits[e.name][d] for d in datasets if d in limits[e.name]} for e in entries
    }
    every = [_ranking(board, metric, alpha, datasets, limits) for metric in board.scores.metrics]
    if not (rankings := [ranking for ranking in every if ranking.datasets]):
        raise InputError("no data set has these metrics for every method")

    means = {name: round(fmean(r.average[name] for r in rankings), 9) for name in limits}
    contenders = [
        Contender(
            name=entry.name,
            algorithm=entry.algorithm,
            variant=entry.variant,
            is_own=entry.name in own,
            chooses_settings=any(map(_chooses_settings, entry.trials.values())),
            place=1 + sum(mean < means[entry.name] for mean in means.values()),
            mean_rank=means[entry.name],
            wins=float(wins),
            limits=limits[entry.name],
            seconds=seconds,
            machine=machine,
        )
        for entry, wins in zip(entries, _wins(rankings), strict=True)
        for seconds, machine in [_training_time(entry, datasets, limits[entry.name])]
    ]
    about_gaps = list(gap_notes(board.entries))
    notes = [note for note in board.scores.notes if note not in about_gaps]
    notes += _left_out_notes(board, suite, datasets, decided, every)
    notes += board.scores.mark_notes(" ".join(limits))
    return Leaderboard(suite, datasets, sorted(contenders, key=lambda c: c.place), rankings, notes)


def _chooses_settings(trial: Trial) -> bool:
    """Older rows lack the column, but still tell of a grid search."""
    return bool(trial.folds[0].get("chooses_settings") or trial["tuned"])


def _limit(trial: Trial, suite: Suite) -> str:
    """The suite's limit that the trial passed, whichever limits its own run had."""
    if row := trial.limit:
        allowed = {TIME: suite.seconds, MEMORY: suite.gib}.get(row["over_limit"], math.inf)
        return row["over_limit"] if row["allowed"] >= allowed else ""
    seconds = trial.values("fit_seconds") + trial.values("predict_seconds")
    return TIME if (seconds > suite.seconds).any() else ""


def _ranking(
    board: Scoreboard,
    metric: Metric,
    alpha: float,
    datasets: list[str],
    limits: dict[str, dict[str, str]],
) -> Ranking:
    """A method that passed a limit gets a score worse than any other on that data set."""
    rows = {}
    for dataset in datasets:
        within = [name for name in limits if dataset not in limits[name]]
        means = {name: s.mean for name in within if (s := board.scores.get(metric, dataset, name))}
        if means and len(means) == len(within):
            beyond = 1 + 2 * max(map(abs, means.values()))
            worst = -beyond if metric.higher_is_better else beyond
            rows[dataset] = [means.get(name, worst) for name in limits]
    return Ranking(metric, alpha, list(rows), list(limits), np.array(list(rows.values())))


def _wins(rankings: list[Ranking]) -> np.ndarray:
    """Each method's share of the first places. Those who tie for one divide it."""
    ranks = np.concatenate([ranking.ranks for ranking in rankings])
    firsts = ranks == ranks.min(axis=1, keepdims=True)
    return (firsts / firsts.sum(axis=1, keepdims=True)).mean(axis=0)


def _training_time(
    entry: Entry, datasets: list[str], limits: dict[str, str]
) -> tuple[float | None, str]:
    """A passed limit counts as slower than any time. Times of several machines give no median."""
    finished = [entry.trials[name] for name in datasets if name not in limits]
    machines = {fold["machine"] for trial in finished for fold in trial.folds}
    seconds = [trial.values("fit_seconds").mean() for trial in finished] + [math.inf] * len(limits)
    if len(machines) != 1 or "" in machines or not math.isfinite(median := np.median(seconds)):
        return None, ""
    return float(median), machines.pop()


def _left_out_notes(
    board: Scoreboard,
    suite: Suite,
    datasets: list[str],
    decided: dict[str, set[str]],
    rankings: list[Ranking],
) -> list[str]:
    notes = []
    if unfinished := [name for name in board.scores.datasets if name not in datasets]:
        notes.append(f"Left out, being unfinished: {listed(unfinished, 20)}.")
    counts = {name: len(own.intersection(datasets)) for name, own in decided.items()}
    if short := [
        f"{name} ({n} of {len(datasets)})" for name, n in counts.items() if n < len(datasets)
    ]:
        notes.append(f"Not ranked, having finished too few of the data sets: {listed(short, 40)}.")
    for ranking in rankings:
        if lacking := [name for name in datasets if name not in ranking.datasets]:
            notes.append(
                f"Left out of the ranks on {in_sentence(ranking.metric)}, as not every method has "
                f"a score there: {listed(lacking, 20)}."
            )
    present = {entry.algorithm for entry in board.entries}
    if absent := [name for name in suite.algorithms if name not in present]:
        notes.append(
            f"No results yet for {len(absent)} of the {len(suite.algorithms)} methods of "
            f"{suite.name}: {listed(absent)}."
        )
    return notes
