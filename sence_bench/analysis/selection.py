"""Which methods, data sets and metrics the author wants shown, in what order and by what name."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import listed
from sence_bench.analysis.entries import Entry, find_entries, name_entries
from sence_bench.analysis.trials import Trial
from sence_bench.metrics import METRICS, USUAL_METRICS, Metric


@dataclass(frozen=True)
class Selection:
    """Where nothing is listed, everything is shown; of the metrics, the usual ones."""

    methods: Sequence[str] = ()
    datasets: Sequence[str] = ()
    metrics: Sequence[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict)

    def pick_trials(self, trials: list[Trial]) -> list[Trial]:
        known = sorted({trial.dataset for trial in trials})
        if absent := [name for name in self.datasets if name not in known]:
            raise InputError(f"no data set {absent[0]!r} to show; there are {listed(known, 25)}")
        return [trial for trial in trials if trial.dataset in (self.datasets or known)]

    def pick_entries(self, entries: list[Entry]) -> list[Entry]:
        if not self.methods:
            return entries
        picked = {
            e.name: e for name in self.methods for e in find_entries(name, entries, "to show")
        }
        algorithms = {entry.algorithm for entry in picked.values()}
        name_entries([entry for entry in entries if entry.algorithm in algorithms])
        return list(picked.values())

    def pick_metrics(self, trials: list[Trial], known: Mapping[str, Metric]) -> list[Metric]:
        if absent := [name for name in self.metrics if name not in known]:
            raise InputError(f"no metric {absent[0]!r}; choose from {', '.join(known)}")
        stored = [name for name in METRICS if any(name in trial.folds[0] for trial in trials)]
        usual = [name for name in stored if name in USUAL_METRICS] or stored or USUAL_METRICS
        names = dict.fromkeys(self.metrics or usual)
        return [replace(known[n], title=self.rename.get(n, known[n].title)) for n in names]

    def rename_entries(self, entries: list[Entry], others: Collection[str]) -> None:
        """An algorithm's entries get a new title, and a single entry a whole new name.

        ``others`` holds the names of the data sets and the metrics.
        """
        families = [
            (find_entries(old, entries, "to rename, nor such a data set or metric"), new)
            for old, new in self.rename.items()
            if old not in others
        ]
        for family, new in families:
            for entry in family:
                entry.set_title(new.removesuffix("‡").removesuffix("*"))
                if len(family) == 1:
                    entry.details, entry.suffix = {}, ""
        for entry in entries:
            own = (replace(t, dataset=self.rename.get(d, d)) for d, t in entry.trials.items())
            entry.trials = {trial.dataset: trial for trial in own}


def check_distinct(names: list[str]) -> None:
    if twice := [name for name, n in Counter(names).items() if n > 1]:
        raise InputError(f"after renaming, two would be called {twice[0]!r}")
