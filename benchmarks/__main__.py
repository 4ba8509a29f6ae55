import argparse
import sys

from benchmarks.ensemble import ensemble, ensemble_speed
from benchmarks.growth import features, rows
from benchmarks.loading import loading
from benchmarks.loo_ablation import loo_ablation
from benchmarks.loo_stack import loo_rows, loo_speed
from benchmarks.many_labels import many_labels, most_labels
from benchmarks.metrics import metrics_cost
from benchmarks.mirrored import mirrored
from benchmarks.near_copies import near_copies
from benchmarks.pages import leaderboard_page
from benchmarks.reports import reports
from benchmarks.sence_bound import sence_bound
from benchmarks.speed import literal, methods, speed, threads
from benchmarks.targets import targets
from benchmarks.using import predicting, start_up, tagging
from sence_bench._utils.errors import InputError

_PARTS = {
    part.__name__: part
    for part in (
        *(speed, sence_bound, threads, literal, features, methods, rows, loading),
        *(ensemble, ensemble_speed, many_labels, most_labels),
        *(loo_speed, loo_rows, loo_ablation, near_copies),
        *(start_up, predicting, tagging, targets, metrics_cost, mirrored),
        *(reports, leaderboard_page),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description="Time and peak memory on one thread, as Markdown tables. Use an idle machine.",
    )
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(_PARTS)}; by default all")
    names = parser.parse_args().parts or list(_PARTS)
    unknown = [name for name in names if name not in _PARTS]
    if unknown:
        parser.error(f"no part {unknown[0]!r}; choose from {', '.join(_PARTS)}")
    for name in names:
        print(f"\n{_PARTS[name].__doc__}:\n")
        try:
            _PARTS[name]()
        except InputError as error:
            sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
