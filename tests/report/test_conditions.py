"""Ranks, tests and curves where the training data were changed."""

import numpy as np
import pytest
from scipy import stats

from sence_bench import load_results
from sence_bench._utils import resources
from sence_bench.analysis.curves import find_curves
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.study import compare_folds
from sence_bench.cli import main
from sence_bench.report.answer import answer
from sence_bench.report.curves import curve_figure
from sence_bench.results.folds_file import read_folds
from sence_bench.results.shipped import with_shipped
from tests.report.undrawn import undrawn  # noqa: F401
from tests.synthetic_folds import compared, run, write_folds


def missing(level):
    return {"noise.kind": "missing", "noise.level": level}


SWEEPS = {
    "noise": [{}, missing(0.3), missing(0.6)],
    "share": [{"cv.train_share": share} for share in (1, 0.3, 0.1)],
    "folds": [{"n_folds": n} for n in (4, 3, 2)],
    "split": [{"cv_seed": seed, "split": str(seed)} for seed in (0, 1)],
    "copies": [{"cv.copies": rule} for rule in ("apart", "together")],
}


def sweep(settings, datasets="abcdefgh", methods="xyz"):
    """Methods that are equal, but for a lead that passes round, and worse at each setting."""
    return [
        run(d, m, 0.2 * step + 0.1 + 1e-4 * ((i + j) % 3), **{"n_folds": 3} | own)
        for step, own in enumerate(settings)
        for i, d in enumerate(datasets)
        for j, m in enumerate(methods)
    ]


@pytest.mark.parametrize("name", SWEEPS)
def test_equal_methods_do_not_differ_however_much_the_setting_costs(tmp_path, name):
    comparison = compared(write_folds(tmp_path, *sweep(SWEEPS[name])), metrics="coverage")
    assert len(comparison.conditions) == len(SWEEPS[name])
    assert (comparison.rankings, comparison.tested_datasets) == ([], set())
    for part in comparison.conditions.values():
        (ranking,) = part.rankings
        assert (ranking.methods, ranking.rejects) == (["x", "y", "z"], False)
        assert {part.against_control(ranking.metric, d, "y").sign for d in part.datasets} == {0}
    assert answer(comparison).significance == "No lead is statistically significant."


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_the_report_and_python_rank_within_a_level(tmp_path, capsys):
    write_folds(tmp_path, *sweep(SWEEPS["noise"], "abcdef", "xy"))
    assert main(["report", str(tmp_path), "--control", "x", "--metrics", "coverage"]) == 0
    assert "It differs significantly from no other method under any" in capsys.readouterr().out
    tables = "".join(file.read_text("utf-8") for file in tmp_path.glob("report/tables/*.csv"))
    assert "noise.kind=missing, noise.level=0.6" in tables
    assert not {"•", "∘"} & set(tables)
    assert (tmp_path / "report/figures/sensitivity.pdf").exists()
    ranks = load_results(tmp_path).ranks(["coverage"])["coverage"]
    assert ranks.tolist() == pytest.approx([4 / 3, 5 / 3] * 3)
    assert ranks.index[-1] == "y (noise.kind=missing, noise.level=0.6)"


@pytest.mark.parametrize("setting", [missing(0.3), {"cv.train_share": 0.5}, {"n_folds": 2}])
def test_methods_that_share_no_setting_are_not_ranked(tmp_path, setting):
    write_folds(tmp_path, run("a", "x", 0.1), run("a", "y", 0.5, **setting))
    assert answer(compared(tmp_path)).headline.endswith("so nothing is ranked.")


def test_a_setting_that_goes_with_the_data_set_is_one_condition(tmp_path):
    write_folds(
        tmp_path, *(run(d, m, n_folds=n) for d, n in {"a": 2, "b": 3}.items() for m in "xy")
    )
    assert compared(tmp_path).rankings[0].datasets == ["a", "b"]


def test_no_noise_is_level_0_of_each_kind_and_counts_once(tmp_path):
    partial = {"noise.kind": "partial", "noise.level": 2}
    settings = [{}, missing(0), missing(0.3), partial, {"noise.kind": "single"}]
    comparison = compared(write_folds(tmp_path, *sweep(settings, "a", "xy")), metrics="coverage")
    assert len(comparison.conditions["noise.kind=none"].folds) == 2 * 3
    assert [(c.key, c.fixed, list(c.points)) for c in find_curves(comparison)] == [
        ("noise.level", "noise.kind=missing", [0, 0.3]),
        ("noise.level", "noise.kind=partial", [0, 2]),
        ("noise.kind", "", ["none", "single"]),
    ]


def test_a_curve_has_the_full_point_and_t_intervals(tmp_path):
    runs = sweep(SWEEPS["share"], "abc", "xy")
    comparison = compared(write_folds(tmp_path, *runs), metrics="coverage")
    (curve,) = find_curves(comparison)
    (metric,) = comparison.metrics
    axes = curve_figure(curve, [("a", metric, *curve.on_dataset(metric, "a"))]).axes[0]
    assert axes.get_xticks().tolist() == [0.1, 0.3, 1]
    np.testing.assert_allclose(axes.lines[0].get_ydata(), [0.5, 0.3, 0.1])
    full = stats.ttest_1samp([fold["coverage"] for fold in runs[0]], 0).confidence_interval()
    np.testing.assert_allclose(axes.collections[0].get_segments()[-1][:, 1], full)


def test_the_mean_curve_leaves_out_incomplete_sets_and_how_hard_the_sets_are(tmp_path):
    losses = {"a": (0.1, 0.2), "b": (0.5, 0.7), "c": (0.3, 0.6), "d": (0.9,)}
    runs = [
        run(d, "x", loss, n_folds=2, **setting)
        for d, own in losses.items()
        for loss, setting in zip(own, SWEEPS["noise"], strict=False)
    ]
    comparison = compared(write_folds(tmp_path, *runs), metrics="coverage")
    means, errors, n_datasets = find_curves(comparison)[0].overall(comparison.metrics[0])
    assert (means["x"].tolist(), n_datasets) == (pytest.approx([0.3, 0.5]), 3)
    # With two points, it is the interval of their paired difference, over √2.
    low, high = stats.ttest_1samp([0.1, 0.2, 0.3], 0).confidence_interval()
    np.testing.assert_allclose(errors["x"], (high - low) / 2 / np.sqrt(2))


def test_names_without_the_level_choose_rename_and_control_at_every_level(tmp_path):
    runs = [
        run("a", "lift", n_folds=2, params={"ratio": ratio}, **setting)
        for ratio in (0.1, 0.4)
        for setting in SWEEPS["noise"]
    ]
    options = {"control": "LIFT (ratio=0.4)", "rename": "LIFT (ratio=0.4)=Large"}
    parts = compared(write_folds(tmp_path, *runs), **options).conditions.values()
    assert [(p.control, p.methods) for p in parts] == [("Large", ["LIFT (ratio=0.1)", "Large"])] * 3


def test_beside_a_shipped_sweep_the_users_method_leads_the_curves_unmarked(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "RESULTS_DIR", tmp_path)
    write_folds(tmp_path / "learning", *sweep(SWEEPS["share"], "a", "x"))
    own = read_folds([write_folds(tmp_path / "out", *sweep(SWEEPS["share"], "a", "y"))])
    rows, _ = with_shipped(own, "learning")
    (curve,) = find_curves(compare_folds(rows, [], ReportOptions(shipped="learning")))
    assert (curve.methods, list(curve.points)) == (["y", "x"], [0.1, 0.3, 1])
