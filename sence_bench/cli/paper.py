"""The command line of the scripts that write the SENCE paper's tables and figures."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from sence_bench._utils.errors import InputError


def write_items(purpose: str | None, items: Sequence[str]) -> int:
    """Write the named items, or all whose study is there. One that fails stops no other."""
    parser = argparse.ArgumentParser(description=purpose)
    parser.add_argument("items", nargs="*", help=f"any of {', '.join(items)} (default: all)")
    parser.add_argument("--results", type=Path, default=Path("results"), help="holds the studies")
    parser.add_argument("--output", type=Path, help="default: paper/ among the studies")
    options = parser.parse_args()
    if unknown := [item for item in options.items if item not in items]:
        parser.error(f"no item {unknown[0]!r}; choose from {', '.join(items)}")

    from sence_bench.papers.sence_items import paper_files, study_of
    from sence_bench.report.files import write_files

    output, status = options.output or options.results / "paper", 0
    present = [item for item in items if (options.results / study_of(item)).is_dir()]
    chosen = options.items or present or items
    for item in () if options.items else sorted(set(items) - set(chosen)):
        print(f"note: no {item}, since {study_of(item)} has not been run", file=sys.stderr)
    for item in chosen:
        try:
            files = paper_files(options.results, item)
            write_files(output, files)
            print(*(output / name for name in files))
        except (InputError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            status = 2
    return status
