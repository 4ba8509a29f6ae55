"""Judge the claims of both papers from results/*/folds.csv, and write results/claims.md."""

import argparse
from pathlib import Path

from sence_bench._utils.errors import InputError
from sence_bench.papers.claims import claims_page

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=Path("results"), help="holds the studies")
    root = parser.parse_args().results
    try:
        (root / "claims.md").write_bytes(claims_page(root).encode())
    except (InputError, OSError) as error:
        parser.exit(2, f"error: {error}\n")
    print(root / "claims.md")
