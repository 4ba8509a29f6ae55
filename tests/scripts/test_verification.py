import pytest

from scripts.verification import verify
from sence_bench.config.files import Configs
from sence_bench.results.folds_file import rewrite


@pytest.fixture
def faults(workspace):
    """Commits a study's results, and returns the check."""
    study = "settings: {cv.folds: 3}\nblocks: [{dataset: toy, algorithm: [toy, mlknn]}]"
    workspace.write("conf/experiment/mine.yaml", study)
    workspace.run("-cd", "conf", "experiment=mine", "output=results/mine", defaults=())

    def check():
        workspace.forget_modules()
        return verify(workspace.path / "results", Configs([workspace.path / "conf"]))

    return check


@pytest.mark.slow
def test_an_edit_that_moves_no_number_passes_by_a_real_refit(workspace, faults):
    workspace.edit("toy_solver.py", "X.T @ T", "np.dot(X.T, T)")
    assert (faults(), len(workspace.fit_pids())) == ([], 3 + 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("toy_solver.py", "alpha * np", "2 * alpha * np", "over 1 fold"),
        ("toy_solver.py", "X.T @ T", "1 / 0", "ZeroDivisionError"),
        ("conf/algorithm/toy.yaml", "1.0", "2.0", "its config does not describe toy on toy"),
    ],
)
def test_the_check_fails_when_a_methods_numbers_change(workspace, faults, file, old, new, message):
    workspace.edit(file, old, new)
    (fault,) = faults()
    assert message in fault


@pytest.mark.slow
def test_a_given_split_is_verified_and_a_slow_fold_only_on_request(workspace):
    workspace.write_data("test.arff", seed=1)
    study = "blocks: [{dataset: toy, dataset.test_path: test.arff, algorithm: [toy, mlknn]}]"
    workspace.write("conf/experiment/mine.yaml", study)
    workspace.run("-cd", "conf", "experiment=mine", "output=results/mine", defaults=())
    wrong = {"toy": {"coverage": 0.0, "fit_seconds": 100.0}, "mlknn": {}}
    results, configs = workspace.path / "results", Configs([workspace.path / "conf"])
    rewrite(results / "mine/folds.csv", lambda rows: [r | wrong[r["algorithm"]] for r in rows])
    assert verify(results, configs) == []
    (fault,) = verify(results, configs, large=True)
    assert "coverage was 0.0000000" in fault


@pytest.mark.slow
def test_lplc_is_verified_after_a_pca_only_where_it_has_no_jitter(workspace):
    block = "dataset: toy, dataset.pca_variance: 0.9, algorithm: lplc"
    study = f"blocks: [{{{block}, algorithm.variant: [main, block], cv.folds: 3}}]"
    workspace.write("conf/experiment/mine.yaml", study)
    workspace.run("-cd", "conf", "experiment=mine", "output=results/mine", defaults=())
    results = workspace.path / "results"
    rewrite(results / "mine/folds.csv", lambda rows: [row | {"coverage": 0.0} for row in rows])
    (fault,) = verify(results, Configs([workspace.path / "conf"]))
    assert "variant=block" in fault


@pytest.mark.slow
def test_the_check_fails_when_the_data_change(workspace, faults):
    workspace.write_data("toy.arff", seed=1)
    assert ["not the same (data_hash)" in fault for fault in faults()] == [True, True]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("machine", "shift", "passes"),
    [
        ("same", 0.001, False),
        ("other", 0.001, True),
        ("other", 0.009, True),
        ("other", 0.03, False),
    ],
)
def test_another_processor_may_move_a_fold_but_hardly_the_mean(
    workspace, faults, machine, shift, passes
):
    def moved(rows):
        rows[-3]["coverage"] += shift
        return [row if machine == "same" else {**row, "machine": machine} for row in rows]

    rewrite(workspace.path / "results/mine/folds.csv", moved)
    assert (faults() == []) == passes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("machine", "moved_folds", "passes"),
    [
        ("same", [2], False),
        ("other", [0, 1], True),
        ("other", [2], True),
        ("other", [1, 2], False),
    ],
)
def test_a_network_is_judged_by_its_shortest_training_or_else_by_its_median_fold(
    workspace, faults, machine, moved_folds, passes
):
    def moved(rows):
        for fold, row in enumerate(rows[-3:]):
            row["diagnostics"] = {"best_epoch": 30 - 10 * fold}
            row["coverage"] += 0.1 * (fold in moved_folds)
        return [row if machine == "same" else {**row, "machine": machine} for row in rows]

    rewrite(workspace.path / "results/mine/folds.csv", moved)
    assert (faults() == []) == passes
