import numpy as np
import pytest

from sence_bench.analysis.curves import find_curves
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.study import compare_folds
from sence_bench.protocol import SETTINGS
from sence_bench.report.study_tables import protocol_table
from sence_bench.report.sweeps import find_sweeps, sweep_figure
from tests.synthetic_folds import as_read, run, sweep_runs


def comparison_of(*runs):
    return compare_folds(as_read(*runs), [], ReportOptions(metrics="hamming_loss"))


def panel(*runs):
    comparison = comparison_of(*runs)
    (sweep,) = find_sweeps(comparison.entries)
    return sweep_figure(comparison, sweep, comparison.metrics).axes[0]


@pytest.mark.parametrize(
    ("values", "places", "label", "line"),
    [
        ([0, 0.1, 0.3, 0.5], [0, 0.1, 0.3, 0.5], "c", "-"),
        ([0.01, 1, 10], [-2, 0, 1], "c (log scale)", "-"),
        ([False, True], [0, 1], "c", "None"),
        ([0.5, "auto"], [0, 1], "c", "None"),
    ],
)
def test_numbers_lie_on_a_true_axis_and_other_values_are_not_joined(values, places, label, line):
    axes = panel(*(run("a", "lift", params={"c": value}) for value in values))
    assert axes.lines[0].get_xdata().tolist() == axes.get_xticks().tolist() == places
    assert (axes.get_xlabel(), axes.lines[0].get_linestyle()) == (label, line)


def test_a_heat_map_has_true_axes_and_stars_the_best_point():
    axes = panel(
        *sweep_runs("a", lambda ratio, n: abs(ratio - 0.2) + 1 / n, [0.1, 0.2, 0.9], [1, 5])
    )
    assert (axes.get_xticks().tolist(), axes.get_yticks().tolist()) == ([0.1, 0.2, 0.9], [1, 5])
    assert axes.lines[0].get_xydata().tolist() == [[0.2, 5]]


def test_options_switched_off_in_turn_are_left_to_the_table():
    switches = [(True, True), (False, True), (True, False)]
    comparison = comparison_of(*(run("a", "lift", params={"x": x, "y": y}) for x, y in switches))
    assert (find_sweeps(comparison.entries), len(comparison.methods)) == ([], 3)


def test_a_swept_setting_is_drawn_with_a_line_for_each_method():
    sizes = [2, 5, 10]
    axes = panel(*(run("a", m, 1 / n, n_folds=n) for m in ("sence", "lift") for n in sizes))
    assert (axes.get_xlabel(), axes.get_xticks().tolist()) == ("cv.folds", sizes)
    means = [bars[0].get_ydata().astype(float) for bars in axes.containers]
    np.testing.assert_allclose(means, [[0.5, 0.2, 0.1]] * 2)


def test_seeds_are_no_axis():
    assert find_sweeps(comparison_of(*(run("a", "lift", seed=s) for s in range(3))).entries) == []


@pytest.mark.slow
def test_noise_levels_are_entries_an_axis_and_a_line_of_the_protocol():
    noise = [{"noise.kind": "missing", "noise.level": level} for level in (0, 0.1, 0.5)]
    runs = [run("a", "lift"), *(run("a", "lift", **own) for own in noise)]
    comparison = comparison_of(*runs)
    assert "LIFT (noise.kind=missing, noise.level=0.1)" in comparison.methods
    assert [list(curve.points) for curve in find_curves(comparison)] == [[0, 0.1, 0.5]]
    shown = {
        line.cells[0].text: line.cells[1].text
        for line in protocol_table(comparison).blocks[0].lines
    }
    assert list(shown) == [setting.key for setting in SETTINGS if setting.key != "cv.first_folds"]
    assert shown["noise.kind"] == "missing"
