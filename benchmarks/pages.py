"""How quickly the leaderboard's page answers its reader."""

import io
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median

from benchmarks.measuring import print_row
from sence_bench.analysis.options import ReportOptions
from sence_bench.api.leaderboard import draw_leaderboard
from sence_bench.results.shipped import SUITES
from tests.report.browser import chromium, find_chromium

# Each data set is ticked off and on again. A time ends when the next frame has been painted.
_TICKS = """
const painted = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
const seconds = [];
for (const box of boxes.flatMap(box => [box, box])) {
    const started = performance.now();
    box.click();
    await painted();
    seconds.push((performance.now() - started) / 1000);
}
return [data.methods.length, boxes.length, seconds];
"""


def leaderboard_page() -> None:
    """From ticking a data set on the leaderboard to the redrawn page, in Chromium at 1,920 px"""
    if not find_chromium():
        print("Not measured, as Chromium is not installed.")
        return
    print_row("Suite", "Methods", "Data sets", "Median", "Slowest", header=True)
    for suite in (SUITES[0], ",".join(SUITES[:2])):
        with tempfile.TemporaryDirectory() as directory, chromium() as browser:
            with redirect_stdout(io.StringIO()):
                draw_leaderboard([], suite, ReportOptions(output=Path(directory)), with_tuned=True)
            browser.open(Path(directory, "leaderboard.html"))
            n_methods, n_datasets, seconds = browser.run(_TICKS)
        print_row(suite, n_methods, n_datasets, f"{median(seconds):.3f} s", f"{max(seconds):.3f} s")
