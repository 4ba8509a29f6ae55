"""Refit some of the committed folds, and check that their numbers are still the same."""

import argparse
from pathlib import Path

from scripts.verification import verify
from sence_bench._utils.errors import InputError
from sence_bench.config.files import Configs

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithms", nargs="*", help="default: all")
    parser.add_argument(
        "--large", action="store_true", help="a fold of every set, not only small ones"
    )
    parser.add_argument("--results", type=Path, default=Path("results"), help="holds the studies")
    parser.add_argument("--config-dir", type=Path, action="append", default=[], metavar="DIR")
    options = parser.parse_args()
    try:
        configs = Configs(options.config_dir)
        faults = verify(options.results, configs, options.large, options.algorithms)
    except (InputError, OSError) as error:
        parser.exit(2, f"error: {error}\n")
    print(*faults or ["The committed results still describe the code."], sep="\n")
    raise SystemExit(bool(faults))
