"""Answer the leaderboard's questions from the suites' folds, and write results/findings.md."""

import argparse

from sence_bench._utils.errors import InputError
from sence_bench._utils.resources import RESULTS_DIR
from sence_bench.api.leaderboard import load_leaderboard
from sence_bench.papers.findings import findings_page
from sence_bench.papers.noisy_labels import noise_section
from sence_bench.report.options import ReportOptions
from sence_bench.results.folds_file import read_folds
from sence_bench.results.shipped import SUITES

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args()
    suites = [suite for suite in SUITES if (RESULTS_DIR / suite).is_dir()] or SUITES
    try:
        page = findings_page([load_leaderboard([], suite, ReportOptions()) for suite in suites])
        if (RESULTS_DIR / "noise").is_dir():
            page += "\n" + noise_section(read_folds([RESULTS_DIR / "noise"]))
        (RESULTS_DIR / "findings.md").write_bytes(page.encode())
    except (InputError, OSError) as error:
        parser.exit(2, f"error: {error}\n")
    print(RESULTS_DIR / "findings.md")
